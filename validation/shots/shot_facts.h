#pragma once

#include <map>
#include <string>

namespace lt {

/// What another engine's pictures have let the check judge.
struct ShotFacts {
    std::string folder;
    size_t shots = 0;
    size_t rooms = 0;   ///< of which they show a square metre or more
    float surface = 0;  ///< in square metres
    std::map<std::string, float> gains;
};

}  // namespace lt
