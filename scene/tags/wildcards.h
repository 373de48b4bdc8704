#pragma once

#include <string_view>

namespace lt {

/// As a POSIX shell matches a name, byte by byte and without regard to ASCII's case: * ? [a-z] [!a] [[:digit:]], and a
/// backslash before what is to stand for itself.
bool matchesWildcards(std::string_view name, std::string_view pattern);

}  // namespace lt
