#pragma once

#include <cstdint>

namespace lt {

using uint = uint32_t;

#define SHARED inline
#include "base/random.glsl"
#undef SHARED

/// The same numbers from the same seed on every platform, which the standard distributions do not promise.
class Random {
public:
    explicit Random(uint seed, uint stream = 0) : state_{uint64_t{hashBits(seed)} << 32 | hashBits(stream)} {}

    uint bits() {
        state_ = state_ * 6364136223846793005u + 1442695040888963407u;
        return hashBits(uint(state_ >> 32));
    }
    float unit() { return unitFloat(bits()); }
    float between(float low, float high) { return low + (high - low) * unit(); }

private:
    uint64_t state_;
};

}  // namespace lt
