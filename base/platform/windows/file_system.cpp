#include "base/platform/file_system.h"

#include <fcntl.h>
#include <io.h>

#include <algorithm>
#include <chrono>

#include "base/platform/windows/win32.h"

namespace lt::platform {
namespace {

namespace fs = std::filesystem;

constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
constexpr DWORD kPauseMilliseconds = 20;
/// A file cannot be replaced or made anew while any program has it open, and virus scanners open each new one.
constexpr int kMaxPauses = 150;

/// Windows says either of a file that is open elsewhere, and the first also of one that may not be touched at all.
bool mayBeInUse() {
    return GetLastError() == ERROR_ACCESS_DENIED || GetLastError() == ERROR_SHARING_VIOLATION;
}

std::error_code writeThrough(HANDLE file, std::string_view bytes) {
    constexpr size_t kMaxWrite = 1 << 24;  // network drives refuse much more
    for (DWORD written = 0; !bytes.empty(); bytes.remove_prefix(written))
        if (!WriteFile(file, bytes.data(), DWORD(std::min(bytes.size(), kMaxWrite)), &written, nullptr))
            return lastError();
    return FlushFileBuffers(file) ? std::error_code{} : lastError();
}

std::error_code moveOver(const fs::path& from, const fs::path& to) {
    for (int pauses = 0; !MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH);) {
        if (!mayBeInUse() || ++pauses > kMaxPauses) return lastError();
        Sleep(kPauseMilliseconds);
    }
    return {};
}

/// Of a file or folder that exists, or else empty.
fs::path finalPath(const fs::path& path) {
    const Handle file = openHandle(path.c_str(), 0, kShareAll, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    if (!file) return {};
    const std::wstring name =
        readPath([&](wchar_t* text, DWORD size) { return GetFinalPathNameByHandleW(file.get(), text, size, 0); });
    if (name.starts_with(LR"(\\?\UNC\)")) return LR"(\\)" + name.substr(8);
    // Some drivers of virtual drives cannot tell.
    return name.starts_with(LR"(\\?\)") ? fs::path{name.substr(4)} : path;
}

}  // namespace

File openToRead(const fs::path& path) {
    return File{_wfopen(path.c_str(), L"rbN")};
}

// The C library's would be in the drive's root, where a user may not write.
File temporaryFile() {
    const std::wstring folder = readPath([](wchar_t* text, DWORD size) { return GetTempPathW(size, text); });
    wchar_t name[MAX_PATH];
    if (GetTempFileNameW(folder.c_str(), L"lt", 0, name) == 0) return {};
    return File{_wfopen(name, L"w+bTDN")};
}

bool readAt(std::FILE* file, size_t offset, std::span<std::byte> bytes) {
    OVERLAPPED place{};
    place.Offset = DWORD(offset);
    place.OffsetHigh = DWORD(offset >> 32);
    DWORD count = 0;
    return ReadFile(HANDLE(_get_osfhandle(_fileno(file))), bytes.data(), DWORD(bytes.size()), &count, &place) &&
           count == bytes.size();
}

std::error_code replaceFile(const fs::path& target, const fs::path& partial, std::string_view bytes) {
    Handle file = openHandle(partial.c_str(), GENERIC_WRITE, 0, CREATE_NEW, FILE_ATTRIBUTE_NORMAL);
    if (!file) return lastError();
    std::error_code error = writeThrough(file.get(), bytes);
    file.reset();
    if (!error) error = moveOver(partial, target);
    if (error) DeleteFileW(partial.c_str());
    return error;
}

// libstdc++ sees neither links nor junctions here, and takes a server's name for a folder.
fs::path realPath(const fs::path& path, std::error_code& error) {
    const fs::path whole =
        readPath([&](wchar_t* text, DWORD size) { return GetFullPathNameW(path.c_str(), size, text, nullptr); });
    error = whole.empty() ? lastError() : std::error_code{};
    fs::path rest;
    for (fs::path head = whole;; head = head.parent_path()) {
        if (const fs::path found = finalPath(head); !found.empty()) return rest.empty() ? found : found / rest;
        if (!head.has_relative_path()) return whole;
        rest = rest.empty() ? head.filename() : head.filename() / rest;
    }
}

// libstdc++ gives whole seconds here.
fs::file_time_type changeTime(const fs::path& path) {
    using namespace std::chrono;
    const Handle file = openHandle(path.c_str(), 0, kShareAll, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    FILETIME time;
    if (!file || !GetFileTime(file.get(), nullptr, nullptr, &time)) return fs::file_time_type::min();
    const duration<int64_t, std::ratio<1, 10'000'000>> ticks{int64_t{time.dwHighDateTime} << 32 | time.dwLowDateTime};
    return file_clock::from_sys(sys_days{1601y / January / 1} + ticks);
}

// The lock is a hidden file that is shared with no one. The system deletes it when its holder lets go, or dies.
int lockFolder(const fs::path& folder) {
    const fs::path file = folder / ".lighttight.lock";
    for (int refusals = 0;; Sleep(kPauseMilliseconds)) {
        Handle lock = openHandle(file.c_str(), GENERIC_WRITE | DELETE, 0, OPEN_ALWAYS,
                                 FILE_ATTRIBUTE_HIDDEN | FILE_FLAG_DELETE_ON_CLOSE);
        if (lock) return _open_osfhandle(intptr_t(lock.release()), _O_NOINHERIT);
        // It is refused for a moment while it is being deleted.
        if (GetLastError() == ERROR_SHARING_VIOLATION)
            refusals = 0;
        else if (GetLastError() != ERROR_ACCESS_DENIED || ++refusals > kMaxPauses)
            throw std::system_error{lastError()};
    }
}

void unlockFolder(int descriptor) {
    _close(descriptor);
}

// All that is under a user's profile is private.
void makePrivateFolder(const fs::path& folder) {
    std::error_code showsLater;
    create_directories(folder, showsLater);
}

// XDG's variable is heeded here too, so that a CI job is the same on both systems.
fs::path cacheFolder() {
    const fs::path chosen = variable(L"XDG_CACHE_HOME");
    return (chosen.is_absolute() ? chosen : fs::path{variable(L"LOCALAPPDATA")}) / "lighttight";
}

fs::path preferencesFolder() {
    return fs::path{variable(L"APPDATA")} / "lighttight";
}

}  // namespace lt::platform
