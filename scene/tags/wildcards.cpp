#include "scene/tags/wildcards.h"

#include <cctype>
#include <cwctype>
#include <optional>
#include <string>

namespace lt {
namespace {

int foldedByte(char c) {
    return std::tolower(static_cast<unsigned char>(c));
}

/// Takes one byte off the pattern, and the backslash before it.
int takeLiteral(std::string_view& pattern) {
    if (pattern.size() > 1 && pattern[0] == '\\') pattern.remove_prefix(1);
    const int literal = foldedByte(pattern[0]);
    pattern.remove_prefix(1);
    return literal;
}

/// Takes a set in brackets off the pattern, and says whether it holds the byte. Takes nothing if it is never closed.
std::optional<bool> takeSet(std::string_view& pattern, char c) {
    std::string_view rest = pattern.substr(1);
    const bool isNegated = rest.starts_with('!') || rest.starts_with('^');
    if (isNegated) rest.remove_prefix(1);
    bool holds = false;
    for (bool isFirst = true; !rest.empty(); isFirst = false) {
        if (rest[0] == ']' && !isFirst) {
            pattern = rest.substr(1);
            return holds != isNegated;
        }
        if (const size_t end = rest.find(":]", 2); rest.starts_with("[:") && end != std::string_view::npos) {
            const std::wctype_t kind = std::wctype(std::string{rest.substr(2, end - 2)}.c_str());
            holds |= static_cast<unsigned char>(c) < 0x80 && std::iswctype(c, kind) != 0;
            rest.remove_prefix(end + 2);
            continue;
        }
        const int first = takeLiteral(rest);
        int last = first;
        if (rest.size() > 1 && rest[0] == '-' && rest[1] != ']') {
            rest.remove_prefix(1);
            last = takeLiteral(rest);
        }
        holds |= first <= foldedByte(c) && foldedByte(c) <= last;
    }
    return {};
}

/// Takes what stands for one byte off the pattern, and says whether it fits this one.
bool takeOne(std::string_view& pattern, char c) {
    if (pattern[0] == '?') {
        pattern.remove_prefix(1);
        return true;
    }
    if (pattern[0] == '[')
        if (const std::optional<bool> holds = takeSet(pattern, c)) return *holds;
    return pattern != "\\" && takeLiteral(pattern) == foldedByte(c);
}

}  // namespace

// On a mismatch only the latest star takes one more byte, since it can stand for whatever an earlier one could.
bool matchesWildcards(std::string_view name, std::string_view pattern) {
    std::optional<std::string_view> afterStar;
    size_t starEnd = 0;
    for (size_t at = 0; at < name.size();) {
        if (pattern.starts_with('*')) {
            pattern.remove_prefix(1);
            afterStar = pattern;
            starEnd = at;
        } else if (!pattern.empty() && takeOne(pattern, name[at])) {
            ++at;
        } else if (afterStar) {
            pattern = *afterStar;
            at = ++starEnd;
        } else {
            return false;
        }
    }
    return pattern.find_first_not_of('*') == std::string_view::npos;
}

}  // namespace lt
