#include "scene/tags/tags.h"

#include <fnmatch.h>

namespace lt {

std::string withoutCopySuffix(const std::string& name) {
    const size_t dot = name.find_last_not_of("0123456789");
    const bool isCopy = dot != std::string::npos && dot > 0 && name[dot] == '.' && name.size() - dot > 3;
    return isCopy ? name.substr(0, dot) : name;
}

bool matchesPattern(const std::string& name, const std::string& pattern) {
    return fnmatch(pattern.c_str(), withoutCopySuffix(name).c_str(), FNM_CASEFOLD) == 0 ||
           fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
}

}  // namespace lt
