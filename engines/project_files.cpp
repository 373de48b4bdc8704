#include "engines/project_files.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/files.h"
#include "base/json.h"

namespace lt {
namespace {

namespace fs = std::filesystem;

std::string fingerprintOf(std::string_view bytes) {
    return fmt::format("{:016x}", XXH64(bytes.data(), bytes.size(), 0));
}

/// Each file's fingerprint, by its path.
Json readProjectRecord(const fs::path& folder) {
    const fs::path file = folder / kProjectRecord;
    if (std::error_code unreadable; !exists(file, unreadable)) return Json::object();
    const Json record = Json::parse(readFile(file), nullptr, false);
    if (!record.is_object() || !record.value("files", Json{}).is_object())
        throw InputError{file, "it is no list of exported files; delete it, and export again"};
    return record["files"];
}

fs::path unusedNameBeside(const fs::path& file) {
    fs::path name = file.string() + ".edited";
    for (int number = 2; exists(name); ++number) name = fmt::format("{}.edited-{}", file.string(), number);
    return name;
}

}  // namespace

bool wasExported(const fs::path& folder, const std::string& path) {
    return readProjectRecord(folder).contains(path);
}

std::vector<std::string> writeProject(const fs::path& folder, const std::vector<ProjectFile>& files) {
    Json record = readProjectRecord(folder);
    std::vector<std::string> warnings;
    for (const ProjectFile& file : files) {
        const fs::path path = folder / file.path;
        std::error_code unreadable;
        const std::optional<std::string> found =
            exists(path, unreadable) ? std::optional{readFile(path)} : std::nullopt;
        if (found && found != file.bytes && record.value(file.path, Json{}) != fingerprintOf(*found)) {
            if (file.owner == ProjectFile::Owner::User) continue;
            const fs::path copy = unusedNameBeside(path);
            writeFileAtomically(copy, *found);
            warnings.push_back(fmt::format("{}: it was not as Lighttight wrote it, and what it held is now in {}",
                                           path.string(), copy.filename().string()));
        }
        if (found != file.bytes) writeFileAtomically(path, file.bytes);
        // After each file, so that an export that stops half way does not take its own files for the user's.
        record[file.path] = fingerprintOf(file.bytes);
        writeFileAtomically(folder / kProjectRecord, formatJson({{"version", 1}, {"files", record}}));
    }
    return warnings;
}

}  // namespace lt
