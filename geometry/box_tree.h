#pragma once

#include <vector>

#include "geometry/geometry.h"

namespace lt {

/// Finds which of many boxes overlap a given one.
class BoxTree {
public:
    BoxTree() = default;
    explicit BoxTree(const std::vector<Box>& boxes);

    /// Calls `test(index)` for overlapping boxes until it returns true, and says whether it did.
    bool any(const Box& query, const auto& test) const {
        for (size_t i = 0; i < nodes_.size();) {
            const Node& node = nodes_[i];
            if (!node.bounds.overlaps(query)) {
                i = node.after;
                continue;
            }
            if (node.after == ++i && test(node.item)) return true;
        }
        return false;
    }

    bool any(const Box& query) const {
        return any(query, [](uint) { return true; });
    }

    void forEach(const Box& query, const auto& visit) const {
        any(query, [&](uint item) {
            visit(item);
            return false;
        });
    }

private:
    /// In depth-first order. A leaf is a node whose `after` is the very next.
    struct Node {
        Box bounds;
        uint after;
        uint item;
    };

    /// Fills the 2n - 1 nodes from `index` on.
    void build(const std::vector<Box>& boxes, std::span<uint> items, size_t index);

    std::vector<Node> nodes_;
};

/// Triangles that can be asked what a short segment crosses.
class TriangleSet {
public:
    struct Hit {
        float fraction;  ///< of the way along the segment
        uint triangle;
    };

    TriangleSet() = default;
    explicit TriangleSet(std::vector<Triangle> triangles);

    const std::vector<Triangle>& triangles() const { return triangles_; }
    const BoxTree& tree() const { return tree_; }
    std::optional<Hit> firstHit(vec3 from, vec3 to) const;
    bool blocks(vec3 from, vec3 to) const;

private:
    std::vector<Triangle> triangles_;
    BoxTree tree_;
};

}  // namespace lt
