// GCC 12's std::filesystem::path gives its text as UTF-8, but takes text through mbrtowc(), to which MinGW's C library
// cannot teach UTF-8. The linker's --wrap sends those calls here.
#include <algorithm>
#include <array>
#include <bit>
#include <cwchar>
#include <utility>

#include "base/platform/windows/win32.h"

extern "C" size_t __wrap_mbrtowc(wchar_t* unit, const char* text, size_t size, std::mbstate_t* state) {
    // A letter of two UTF-16 units takes two calls: the first reads all its bytes but the last.
    if (*state != 0) {
        *unit = wchar_t(std::exchange(*state, 0));
        return 1;
    }
    const int length = std::min(std::max(std::countl_one(uint8_t(text[0])), 1), int(std::min<size_t>(size, 4)));
    std::array<wchar_t, 2> units{};
    const int count = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, length, units.data(), units.size());
    *unit = count > 0 ? units[0] : L'\xfffd';
    *state = count == 2 ? units[1] : 0;
    return count == 0 ? 1 : count == 2 ? length - 1 : length;
}
