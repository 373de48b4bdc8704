#include "bake/lines.h"

#include "base/random.h"

namespace lt {
namespace {

/// Owen's scramble: each bit is flipped by a hash of the bits above it, which keeps every stratum.
float scrambled(uint bits, uint seed) {
    uint flips = 0;
    for (int bit = 31; bit >= 8; --bit)
        flips |= (hashBits(seed + hashBits((bits >> bit >> 1) | 1u << (31 - bit))) & 1u) << bit;
    return unitFloat(bits ^ flips);
}

/// The first two dimensions of Sobol's sequence.
uvec2 sobol(uint index) {
    uvec2 point{0};
    for (uvec2 column{1u << 31}; index != 0; index >>= 1, column = {column.x >> 1, column.y ^ column.y >> 1})
        if (index & 1) point ^= column;
    return point;
}

}  // namespace

vec3 directionAt(float y, float turn) {
    const float across = std::sqrt(1 - y * y);
    return {across * std::cos(2 * kPi * turn), y, across * std::sin(2 * kPi * turn)};
}

std::vector<Line> spreadLines(uint first, uint count, uint seed) {
    std::vector<Line> lines;
    for (uint index = first; index < first + count; ++index) {
        const uvec2 point = sobol(index);
        Random random{seed, index};
        lines.push_back({directionAt(scrambled(point.x, hashBits(seed)), scrambled(point.y, hashBits(~seed))),
                         vec3{random.unit(), random.unit(), random.unit()} - 0.5f,
                         {random.unit(), random.unit()},
                         random.bits()});
    }
    return lines;
}

}  // namespace lt
