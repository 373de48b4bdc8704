#pragma once

#include "base/random.h"
#include "geometry/geometry.h"

namespace lt {

/// The same for a point wherever it comes in the file, so that a re-export gives the same result.
inline uint seedAt(vec3 point) {
    const uvec3 cube{ivec3{floor(point * 997.0f + 0.37f)}};
    return hashBits(cube.x + hashBits(cube.y + hashBits(cube.z)));
}

inline vec3 randomDirection(Random& random) {
    const float y = random.between(-1, 1);
    const float angle = 2 * kPi * random.unit();
    return {std::sqrt(1 - y * y) * std::cos(angle), y, std::sqrt(1 - y * y) * std::sin(angle)};
}

/// Spread by the cosine to `normal`.
inline vec3 randomDirection(vec3 normal, Random& random) {
    return normalize(normal + 0.999f * randomDirection(random));
}

}  // namespace lt
