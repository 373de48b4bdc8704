#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace lt {

/// Disjoint sets of the numbers from 0 up, with path halving. Each set goes by one of its members, its root.
class UnionFind {
public:
    explicit UnionFind(size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

    uint32_t rootOf(size_t member) {
        while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
        return uint32_t(member);
    }
    /// The joined set keeps the root of `kept`.
    void join(size_t kept, size_t other) {
        const uint32_t root = rootOf(kept);
        parents_[rootOf(other)] = root;
    }
    /// The joined set keeps the lower root, so that the order of joins does not matter.
    void joinUnderLower(size_t a, size_t b) { rootOf(a) < rootOf(b) ? join(a, b) : join(b, a); }

private:
    std::vector<uint32_t> parents_;
};

}  // namespace lt
