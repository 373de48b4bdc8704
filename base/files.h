#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace lt {

std::string readFile(const std::filesystem::path& path);

/// Writes beside `path`, then renames over it, so a crash or a full disk leaves the earlier file whole.
/// Makes the folders that are missing, and keeps the earlier file's mode.
void writeFileAtomically(const std::filesystem::path& path, std::string_view bytes);

/// Also through links, and if neither exists yet.
bool isSameFile(const std::filesystem::path& a, const std::filesystem::path& b);

/// Throws InputError if writing the output would replace one of the inputs.
void checkOutput(const std::filesystem::path& output, std::span<const std::filesystem::path> inputs);

/// For an output that may have any name: throws InputError if its extension is that of a well-known format.
/// `what` is such as "a bake".
void checkExtension(const std::filesystem::path& output, std::string_view what);

/// Holds other Lighttight processes off a file while it is read, changed and written. The lock is on the file's folder,
/// as writing replaces the file itself. Throws MachineError if no lock can be had.
class FileLock {
public:
    explicit FileLock(const std::filesystem::path& path);
    ~FileLock();
    FileLock(const FileLock&) = delete;
    FileLock& operator=(const FileLock&) = delete;

private:
    int folder_ = -1;
};

/// A file that ships with the program, such as "townhouse/townhouse.glb".
std::filesystem::path assetPath(std::string_view name);

/// The text of a shader or a template, which is compiled into the program under its path from the project's root.
std::string_view embeddedFile(std::string_view path);

}  // namespace lt
