#include "base/platform/file_system.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <tuple>

namespace lt::platform {
namespace {

namespace fs = std::filesystem;

/// Under one of XDG's folders, whose default is `underHome`.
fs::path userFolder(const char* variable, const char* underHome) {
    const auto valueOf = [](const char* name) {
        const char* value = std::getenv(name);
        return fs::path{value ? value : ""};
    };
    return (valueOf(variable).is_absolute() ? valueOf(variable) : valueOf("HOME") / underHome) / "lighttight";
}

/// -1, with errno set, if it cannot be opened or locked.
int openLocked(const fs::path& path, int flags) {
    const int descriptor = open(path.c_str(), flags | O_CLOEXEC, DEFFILEMODE);
    while (descriptor >= 0 && flock(descriptor, LOCK_EX) != 0) {
        const int code = errno;
        if (code == EINTR) continue;
        close(descriptor);
        errno = code;
        return -1;
    }
    return descriptor;
}

}  // namespace

File openToRead(const fs::path& path) {
    return File{std::fopen(path.c_str(), "rb")};
}

File temporaryFile() {
    return File{std::tmpfile()};
}

bool readAt(std::FILE* file, size_t offset, std::span<std::byte> bytes) {
    return pread(fileno(file), bytes.data(), bytes.size(), off_t(offset)) == std::ssize(bytes);
}

std::error_code replaceFile(const fs::path& target, const fs::path& partial, std::string_view bytes) {
    const File file{std::fopen(partial.c_str(), "wbx")};
    if (!file) return {errno, std::generic_category()};
    if (struct stat old{}; stat(target.c_str(), &old) == 0) {
        // Either may be refused, as on FAT or for another user's file. That is no reason to lose the write.
        std::ignore = fchown(fileno(file.get()), geteuid() == 0 ? old.st_uid : uid_t(-1), old.st_gid);
        fchmod(fileno(file.get()), old.st_mode & ACCESSPERMS);
    }
    if (std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() && std::fflush(file.get()) == 0 &&
        fsync(fileno(file.get())) == 0 && std::rename(partial.c_str(), target.c_str()) == 0)
        return {};
    // The standard library has no name for a full quota.
    const int code = errno == EDQUOT ? ENOSPC : errno;
    std::remove(partial.c_str());
    return {code, std::generic_category()};
}

fs::path realPath(const fs::path& path, std::error_code& error) {
    const fs::path whole = absolute(path, error);
    return error ? whole : weakly_canonical(whole, error);
}

fs::file_time_type changeTime(const fs::path& path) {
    std::error_code missing;
    return last_write_time(path, missing);
}

int lockFolder(const fs::path& folder) {
    int descriptor = openLocked(folder, O_RDONLY | O_DIRECTORY);
    // NFS locks only what is open for writing, which a folder cannot be.
    if (descriptor < 0) descriptor = openLocked(folder / ".lighttight.lock", O_RDWR | O_CREAT);
    if (descriptor < 0) throw std::system_error{errno, std::generic_category()};
    return descriptor;
}

void unlockFolder(int descriptor) {
    close(descriptor);
}

void makePrivateFolder(const fs::path& folder) {
    if (std::error_code missing; folder.has_relative_path() && !exists(folder.parent_path(), missing))
        makePrivateFolder(folder.parent_path());
    if (mkdir(folder.c_str(), S_IRWXU) != 0 && errno == EEXIST && is_directory(folder)) chmod(folder.c_str(), S_IRWXU);
}

fs::path cacheFolder() {
    return userFolder("XDG_CACHE_HOME", ".cache");
}

fs::path preferencesFolder() {
    return userFolder("XDG_CONFIG_HOME", ".config");
}

}  // namespace lt::platform
