#include "scene/tags/tags.h"

#include "scene/tags/wildcards.h"

namespace lt {

std::string withoutCopySuffix(const std::string& name) {
    const size_t dot = name.find_last_not_of("0123456789");
    const bool isCopy = dot != std::string::npos && dot > 0 && name[dot] == '.' && name.size() - dot > 3;
    return isCopy ? name.substr(0, dot) : name;
}

bool matchesPattern(const std::string& name, const std::string& pattern) {
    return matchesWildcards(withoutCopySuffix(name), pattern) || matchesWildcards(name, pattern);
}

}  // namespace lt
