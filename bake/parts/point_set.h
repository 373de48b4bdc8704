#pragma once

#include <bit>
#include <functional>

#include "geometry/geometry.h"

namespace lt {

/// Of a cell among the 4 x 4 x 4 of its brick, or of a point of the lattice among those of its cell.
inline uint64_t bitInBrick(ivec3 at) {
    return uint64_t{1} << ((at.x & 3) | (at.y & 3) << 2 | (at.z & 3) << 4);
}

/// Some of 8 x 8 x 8 points, as bits. A word is one z, and a byte of it one y.
struct PointSet {
    std::array<uint64_t, 8> words{};

    /// From `first` to `last` along each axis.
    static PointSet cube(int first, int last) {
        PointSet set;
        for (int z = first; z <= last; ++z)
            for (int y = first; y <= last; ++y) set.words[z] |= uint64_t((2u << last) - (1u << first)) << 8 * y;
        return set;
    }

    bool operator==(const PointSet&) const = default;
    bool empty() const { return *this == PointSet{}; }
    bool has(ivec3 p) const { return (words[p.z] >> (p.x + 8 * p.y) & 1) != 0; }
    void add(ivec3 p) { words[p.z] |= uint64_t{1} << (p.x + 8 * p.y); }
    int count() const {
        int sum = 0;
        for (const uint64_t word : words) sum += std::popcount(word);
        return sum;
    }
    /// Its first point alone.
    PointSet first() const {
        PointSet one;
        for (size_t z = 0; z < 8 && one.empty(); ++z) one.words[z] = words[z] & -words[z];
        return one;
    }
    void forEach(const auto& visit) const {
        for (int z = 0; z < 8; ++z)
            for (uint64_t left = words[z]; left != 0; left &= left - 1)
                visit(ivec3{std::countr_zero(left) & 7, std::countr_zero(left) >> 3, z});
    }

    PointSet with(const PointSet& other, const auto& operation) const {
        PointSet result;
        for (size_t z = 0; z < 8; ++z) result.words[z] = operation(words[z], other.words[z]);
        return result;
    }
    PointSet operator|(const PointSet& other) const { return with(other, std::bit_or{}); }
    PointSet operator&(const PointSet& other) const { return with(other, std::bit_and{}); }
    PointSet operator-(const PointSet& other) const {
        return with(other, [](uint64_t own, uint64_t taken) { return own & ~taken; });
    }

    /// The bits of a word that stay in their rows when it moves so far along x.
    static constexpr uint64_t keptAlongX(int by) {
        constexpr uint64_t kEachRow = 0x0101010101010101;
        return kEachRow * (by >= 0 ? 0xffu >> by : 0xffu << -by & 0xffu);
    }

    /// By under 8 each way. What leaves the cube is lost.
    PointSet moved(ivec3 by) const {
        const uint64_t kept = keptAlongX(by.x);
        PointSet result;
        for (int z = std::max(by.z, 0); z < std::min(8 + by.z, 8); ++z) {
            const uint64_t word = words[z - by.z] & kept;
            const uint64_t across = by.x >= 0 ? word << by.x : word >> -by.x;
            result.words[z] = by.y >= 0 ? across << 8 * by.y : across >> -8 * by.y;
        }
        return result;
    }
};

}  // namespace lt
