#include "base/files.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "base/error.h"

namespace lt {
namespace {

struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

[[noreturn]] void throwWriteError(const std::filesystem::path& path, int code) {
    const std::string reason = fmt::format("cannot write it ({})", std::strerror(code));
    if (code == ENOSPC || code == EDQUOT || code == EFBIG)
        throw MachineError{fmt::format("{}: {}; free some disk space", path.string(), reason)};
    throw InputError{path, reason + "; choose another path"};
}

}  // namespace

std::string readFile(const std::filesystem::path& path) {
    const File file{std::fopen(path.c_str(), "rb")};
    std::string bytes;
    std::error_code unknown;
    if (const size_t size = std::filesystem::file_size(path, unknown); !unknown) bytes.reserve(size);
    std::array<char, 65536> block{};
    while (file && !std::feof(file.get()) && !std::ferror(file.get()))
        bytes.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (!file || std::ferror(file.get()))
        throw InputError{path, fmt::format("cannot read it ({}); check the path", std::strerror(errno))};
    return bytes;
}

void writeFileAtomically(const std::filesystem::path& path, std::string_view bytes) {
    namespace fs = std::filesystem;
    std::error_code error;
    if (fs::exists(path, error) && !fs::is_regular_file(path, error))
        throw InputError{path, "cannot write it, as it is not a plain file; choose another path"};
    const fs::path target = fs::weakly_canonical(fs::absolute(path), error);  // write through a link, not over it
    if (!error) fs::create_directories(target.parent_path(), error);
    if (error) throwWriteError(path, error.value());

    const std::string partial = fmt::format("{}.{}.partial", target.string(), getpid());
    const File file{std::fopen(partial.c_str(), "wb")};
    if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
        std::fflush(file.get()) != 0 || fsync(fileno(file.get())) != 0 ||
        std::rename(partial.c_str(), target.c_str()) != 0) {
        const int code = errno;
        std::remove(partial.c_str());
        throwWriteError(path, code);
    }
}

std::filesystem::path assetPath(std::string_view name) {
    const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    const std::filesystem::path built = folder / "assets";
    return (exists(built / "shrine") ? built : folder / LIGHTTIGHT_DATA_FROM_BIN).lexically_normal() / name;
}

}  // namespace lt
