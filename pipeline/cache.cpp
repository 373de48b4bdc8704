#include "pipeline/cache.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>

#include "base/files.h"
#include "base/platform/file_system.h"
#include "base/platform/process.h"

namespace lt {
namespace {

constexpr size_t kDigestSize = 32;

/// A version's number would not tell two builds of it apart, and its date changes whenever CI links it again.
const std::string& programStamp() {
    static const std::string kStamp = digestOf(readFile(platform::programPath()));
    return kStamp;
}

}  // namespace

std::string digestOf(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

Cache::Cache(const CacheSettings& settings) : maxBytes_{size_t(settings.size) * 1'000'000} {
    const char* choice = std::getenv("LIGHTTIGHT_CACHE");
    const std::filesystem::path folder = platform::cacheFolder();
    if (settings.enabled && folder.is_absolute() && (choice == nullptr || std::string_view{choice} != "off"))
        folder_ = folder;
}

std::filesystem::path Cache::fileFor(std::string_view key) const {
    return folder_ / digestOf(programStamp() + std::string{key});
}

std::optional<std::string> Cache::read(std::string_view key) const try {
    if (!isOn()) return {};
    const std::filesystem::path file = fileFor(key);
    std::string bytes = readFile(file);
    if (bytes.size() < kDigestSize || !bytes.starts_with(digestOf(std::string_view{bytes}.substr(kDigestSize))))
        return {};
    std::error_code readOnly;
    last_write_time(file, std::filesystem::file_time_type::clock::now(), readOnly);
    return bytes.erase(0, kDigestSize);
} catch (const std::runtime_error&) {
    return {};
}

void Cache::write(std::string_view key, std::string_view bytes) const try {
    if (!isOn() || kDigestSize + bytes.size() > maxBytes_) return;
    platform::makePrivateFolder(folder_);  // it holds the user's levels
    writeFileAtomically(fileFor(key), digestOf(bytes).append(bytes));
    trim();
} catch (const std::runtime_error&) {
    return;
}

// Another run may be removing the same files.
void Cache::trim() const {
    std::vector<std::tuple<std::filesystem::file_time_type, size_t, std::filesystem::path>> entries;
    for (const auto& entry : std::filesystem::directory_iterator{folder_}) {
        std::error_code gone;
        const auto time = entry.last_write_time(gone);
        const size_t size = entry.file_size(gone);
        const bool isOurs = entry.path().filename().string().find_first_not_of("0123456789abcdef") >= kDigestSize;
        if (!gone && isOurs && entry.path().filename().string().size() >= kDigestSize)
            entries.emplace_back(time, size, entry.path());
    }
    std::ranges::sort(entries, std::greater{});
    size_t total = 0;
    for (const auto& [time, size, path] : entries) {
        total += size;
        if (std::error_code gone; total > maxBytes_) remove(path, gone);
    }
}

}  // namespace lt
