#include "base/files.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <random>

#include "base/error.h"
#include "base/platform/file_system.h"
#include "base/platform/process.h"
#include "base/text.h"

namespace lt {
namespace {

[[noreturn]] void throwWriteError(const std::filesystem::path& path, std::error_code error) {
    const std::string reason = fmt::format("cannot write it ({})", error.message());
    if (error == std::errc::no_space_on_device || error == std::errc::file_too_large)
        throw MachineError{fmt::format("{}: {}; free some disk space", path.string(), reason)};
    throw InputError{path, reason + "; choose another path"};
}

}  // namespace

std::string readFile(const std::filesystem::path& path) {
    const platform::File file = platform::openToRead(path);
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
    const fs::path target = platform::realPath(path, error);  // write through a link, not over it
    if (!error) fs::create_directories(target.parent_path(), error);
    if (error) throwWriteError(path, error);

    // Processes in two containers may have one process ID, so the name is drawn by lot, and must be new.
    std::random_device lot;
    const std::string partial = fmt::format("{}.{:08x}{:08x}.partial", target.string(), lot(), lot());
    error = platform::replaceFile(target, partial, bytes);
    if (error) throwWriteError(path, error);
}

bool isSameFile(const std::filesystem::path& a, const std::filesystem::path& b) {
    if (a.empty() || b.empty()) return false;
    std::error_code missing;
    if (equivalent(a, b, missing)) return true;
    const std::filesystem::path whole = platform::realPath(a, missing);
    return !whole.empty() && whole == platform::realPath(b, missing);
}

void checkOutput(const std::filesystem::path& output, std::span<const std::filesystem::path> inputs) {
    for (const std::filesystem::path& input : inputs)
        if (isSameFile(output, input))
            throw InputError{
                output,
                fmt::format("writing it would replace '{}', which is an input; choose another name", input.string())};
}

void checkExtension(const std::filesystem::path& output, std::string_view what) {
    constexpr std::array kOthers{".gltf", ".glb", ".json", ".png",  ".jpg", ".jpeg", ".webp", ".ktx2",
                                 ".exr",  ".hdr", ".tga",  ".bmp",  ".gif", ".tif",  ".tiff", ".dds",
                                 ".mp4",  ".mkv", ".mov",  ".webm", ".avi", ".xml",  ".html", ".txt",
                                 ".csv",  ".pdf", ".zip",  ".fbx",  ".obj", ".usd",  ".usdz", ".blend"};
    const std::string extension = lowerCase(output.extension().string());
    if (std::error_code missing; std::ranges::count(kOthers, extension) > 0 && !is_directory(output, missing))
        throw InputError{output,
                         fmt::format("its name says {}, but it would be {}; choose another name", extension, what)};
}

FileLock::FileLock(const std::filesystem::path& path) try {
    std::error_code missing;
    const std::filesystem::path folder = platform::realPath(path, missing).parent_path();
    create_directories(folder, missing);
    folder_ = platform::lockFolder(folder);
} catch (const std::system_error& error) {
    throw MachineError{fmt::format(
        "{}: cannot lock it ({}), and another program's changes could be lost; keep it on a file system with locks",
        path.string(), error.code().message())};
}

FileLock::~FileLock() {
    platform::unlockFolder(folder_);
}

std::filesystem::path assetPath(std::string_view name) {
    const std::filesystem::path folder = platform::programPath().parent_path();
    const std::filesystem::path built = folder / "assets";
    return (exists(built / "shrine") ? built : (folder / LIGHTTIGHT_DATA_FROM_BIN).lexically_normal()) / name;
}

}  // namespace lt
