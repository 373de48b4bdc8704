#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <numeric>
#include <vector>

namespace lt {

/// Disjoint sets of the numbers from 0 up, with path halving. Each set goes by one of its members, its root.
class UnionFind {
public:
    explicit UnionFind(size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

    uint32_t rootOf(size_t member) {
        for (auto own = uint32_t(member);;) {
            const uint32_t parent = parentOf(own).load(std::memory_order_relaxed);
            if (parent == own) return own;
            const uint32_t next = parentOf(parent).load(std::memory_order_relaxed);
            if (next != parent) parentOf(own).store(next, std::memory_order_relaxed);
            own = next;
        }
    }
    /// The joined set keeps the root of `kept`.
    void join(size_t kept, size_t other) {
        const uint32_t root = rootOf(kept);
        parents_[rootOf(other)] = root;
    }
    /// The joined set keeps the lower root, so that the order of joins does not matter. Many threads may do it at once.
    void joinUnderLower(size_t a, size_t b) {
        for (;;) {
            auto [lower, higher] = std::minmax({rootOf(a), rootOf(b)});
            if (lower == higher || parentOf(higher).compare_exchange_weak(higher, lower)) return;
        }
    }
    /// Makes it a set of its own again. All the other members of its set must be isolated too, or no longer be used.
    void isolate(size_t member) { parents_[member] = uint32_t(member); }

private:
    std::atomic_ref<uint32_t> parentOf(uint32_t member) { return std::atomic_ref{parents_[member]}; }

    std::vector<uint32_t> parents_;
};

}  // namespace lt
