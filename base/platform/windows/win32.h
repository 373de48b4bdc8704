#pragma once

// No other folder includes this: its macros take common names, such as `near` and `far`.
#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include <memory>
#include <string>
#include <system_error>

namespace lt::platform {

struct HandleCloser {
    void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, HandleCloser>;

/// Null if it cannot be opened.
inline Handle openHandle(const wchar_t* path, DWORD access, DWORD sharing, DWORD disposition, DWORD flags) {
    const HANDLE handle = CreateFileW(path, access, sharing, nullptr, disposition, flags, nullptr);
    return Handle{handle == INVALID_HANDLE_VALUE ? nullptr : handle};
}

inline std::error_code lastError() {
    return {int(GetLastError()), std::system_category()};
}

/// What is not UTF-8 becomes the replacement character.
inline std::wstring toUtf16(const std::string& text) {
    std::wstring wide(text.size(), 0);
    wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), int(text.size()), wide.data(), int(wide.size())));
    return wide;
}

inline std::string toUtf8(const std::wstring& wide) {
    std::string text(3 * wide.size(), 0);
    text.resize(WideCharToMultiByte(CP_UTF8, 0, wide.data(), int(wide.size()), text.data(), int(text.size()), nullptr,
                                    nullptr));
    return text;
}

/// Calls a function that fills a buffer with a path, and gives the path's length. Empty if it fails.
std::wstring readPath(const auto& fill) {
    constexpr DWORD kLongestPath = 32768;
    std::wstring text(kLongestPath, 0);
    const DWORD length = fill(text.data(), kLongestPath);
    return text.substr(0, length < kLongestPath ? length : 0);
}

inline std::wstring variable(const wchar_t* name) {
    return readPath([&](wchar_t* text, DWORD size) { return GetEnvironmentVariableW(name, text, size); });
}

}  // namespace lt::platform
