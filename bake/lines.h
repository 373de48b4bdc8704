#pragma once

#include <vector>

#include "geometry/geometry.h"

namespace lt {

/// One line through every cell. It is followed both ways, so directions need cover only half the sphere.
struct Line {
    vec3 direction;
    vec3 jitter;  ///< where in its cell a sample lies, each part from -0.5 to 0.5
    vec2 shift;   ///< of the sweep's pixel grid, in pixels
    uint random;
    float weight = 1;  ///< less where the lines lie more densely than evenly spread ones
};

/// In the upper half of the sphere. `turn` is the angle round the vertical, from 0 to 1.
vec3 directionAt(float y, float turn);

/// Lines `first` to `first + count` of an endless, evenly spread sequence. Each run of 2^n lines that starts at a
/// multiple of 2^n is evenly spread in itself.
std::vector<Line> spreadLines(uint first, uint count, uint seed);

}  // namespace lt
