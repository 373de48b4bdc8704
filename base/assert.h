#pragma once

#include <stdexcept>
#include <string>

namespace lt {

[[noreturn]] inline void failAssertion(const char* condition, const char* file, int line) {
    const std::string path = file;
    throw std::logic_error{path.substr(path.rfind('/') + 1) + ":" + std::to_string(line) + ": expected " + condition};
}

}  // namespace lt

/// States an invariant of our own, never a rule for input. It is checked in every build, as a wrong verdict is worse
/// than none. It throws, so that the viewer keeps the user's edits.
#define LT_ASSERT(condition) ((condition) ? void() : ::lt::failAssertion(#condition, __FILE__, __LINE__))
