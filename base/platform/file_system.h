#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

/// What the standard library lacks, or gets wrong on one system. A path's text is UTF-8 on all of them.
namespace lt::platform {

struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

/// Null, with errno set, if it cannot be opened.
File openToRead(const std::filesystem::path& path);
/// For reading and writing. It is gone once it is closed, also by a crash. Null if it cannot be made.
File temporaryFile();
/// Says whether all the bytes were there. Many threads may read at once. Flush what was written, and write no more.
bool readAt(std::FILE* file, size_t offset, std::span<std::byte> bytes);

/// Writes the new file `partial` through to the disk, and puts it in the place of `target` in one step. It keeps the
/// mode and owner of the file that it replaces, where files have those. A failure leaves no `partial`.
std::error_code replaceFile(const std::filesystem::path& target, const std::filesystem::path& partial,
                            std::string_view bytes);

/// The absolute path with its links followed, as far as it exists. It fails as std::filesystem::weakly_canonical does.
std::filesystem::path realPath(const std::filesystem::path& path, std::error_code& error);
inline std::filesystem::path realPath(const std::filesystem::path& path) {
    std::error_code error;
    std::filesystem::path real = realPath(path, error);
    if (error) throw std::filesystem::filesystem_error{"cannot follow the path", path, error};
    return real;
}

/// When a file was last written, as finely as the system knows. The earliest of all times if it is not there.
std::filesystem::file_time_type changeTime(const std::filesystem::path& path);

/// Waits until no one else holds the folder, and gives a descriptor for unlockFolder(). Throws std::system_error.
int lockFolder(const std::filesystem::path& folder);
void unlockFolder(int descriptor);

/// Makes the folder and those above it that are missing, for this user alone. A failure shows when it is written to.
void makePrivateFolder(const std::filesystem::path& folder);

/// Lighttight's own. They are relative if the user has no home.
std::filesystem::path cacheFolder();
std::filesystem::path preferencesFolder();

}  // namespace lt::platform
