#pragma once

#include <memory>
#include <vector>

#include "geometry/geometry.h"

namespace lt {

/// Finds which of many boxes overlap a given one. It is a bounding volume hierarchy that tests four boxes at once.
class BoxTree {
public:
    BoxTree() = default;
    /// Empty boxes are never found.
    explicit BoxTree(const std::vector<Box>& boxes);

    /// Calls `test(index)` for overlapping boxes until it returns true, and says whether it did.
    bool any(const Box& query, const auto& test) const {
        return search([&](const Node& node) { return node.overlaps(query); }, test);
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

    /// Visits the boxes that the segment meets or nearly meets. For a long one, those are far fewer than overlap its
    /// bounds.
    void forEachAlong(const Segment& segment, const auto& visit) const {
        constexpr float kSlack = 0.01f;  // more than the rounding, 10 km from the origin
        const Box bounds{min(segment.from, segment.to), max(segment.from, segment.to)};
        const vec3 inverse = clamp(1.0f / (segment.to - segment.from), -1e20f, 1e20f);
        const auto isMet = [&](const Node& node) {
            Floats enter = Floats{} + 0.0f;
            Floats leave = Floats{} + 1.0f;
            for (int axis = 0; axis < 3; ++axis) {
                const Floats low = (node.min[axis] - kSlack - segment.from[axis]) * inverse[axis];
                const Floats high = (node.max[axis] + kSlack - segment.from[axis]) * inverse[axis];
                const Floats near = low < high ? low : high;
                const Floats far = low < high ? high : low;
                enter = near > enter ? near : enter;
                leave = far < leave ? far : leave;
            }
            return node.overlaps(bounds) & (enter <= leave);
        };
        search(isMet, [&](uint item) {
            visit(item);
            return false;
        });
    }

    /// Calls `visit(index)` for the boxes that lie nearer to the point than the root of `square`, the nearer ones
    /// first. It may lower `square`.
    void forEachNear(vec3 point, const float& square, const auto& visit) const {
        if (nodes_.empty()) return;
        struct Entry {
            float square;
            uint child;
        };
        std::array<Entry, 3 * kMaxDepth + 4> stack;
        stack[0] = {0, 0};
        for (size_t size = 1; size > 0;) {
            const Entry next = stack[--size];
            if (next.square >= square) continue;
            if (next.child >= kItemBit) {
                visit(next.child - kItemBit);
                continue;
            }
            const Node& node = nodes_[next.child];
            Floats squares{};
            for (int axis = 0; axis < 3; ++axis) {
                const Floats low = node.min[axis] - point[axis];
                const Floats high = point[axis] - node.max[axis];
                const Floats outside = low > high ? low : high;
                const Floats away = outside < 0 ? Floats{} : outside;
                squares += away * away;
            }
            const size_t first = size;
            for (int i = 0; i < 4; ++i) {
                if (!(squares[i] < square)) continue;
                size_t place = size++;
                for (; place > first && stack[place - 1].square < squares[i]; --place) stack[place] = stack[place - 1];
                stack[place] = {squares[i], node.children[i]};
            }
        }
    }

private:
    class Builder;
    using Floats [[gnu::vector_size(16)]] = float;
    using Flags [[gnu::vector_size(16)]] = int;

    static constexpr uint kItemBit = 1u << 31;
    static constexpr size_t kMaxDepth = 40;

    /// The boxes of up to four children. Those of missing ones are NaN, which overlaps nothing.
    struct Node {
        Floats min[3];
        Floats max[3];
        std::array<uint, 4> children;  ///< a node, or with kItemBit an item

        Flags overlaps(const Box& box) const {
            return (min[0] <= box.max.x) & (min[1] <= box.max.y) & (min[2] <= box.max.z) & (max[0] >= box.min.x) &
                   (max[1] >= box.min.y) & (max[2] >= box.min.z);
        }
    };

    bool search(const auto& isReached, const auto& test) const {
        if (nodes_.empty()) return false;
        std::array<uint, 3 * kMaxDepth + 4> stack;
        stack[0] = 0;
        for (size_t size = 1; size > 0;) {
            const uint next = stack[--size];
            if (next >= kItemBit) {
                if (test(next - kItemBit)) return true;
                continue;
            }
            const Node& node = nodes_[next];
            const Flags reached = isReached(node);
            for (int i = 3; i >= 0; --i) {  // with no branch to mispredict
                stack[size] = node.children[i];
                size += size_t(reached[i] & 1);
            }
        }
        return false;
    }

    std::vector<Node> nodes_;  ///< the root first
};

/// How far along the segment it crosses the triangle, from 0 to 1.
inline std::optional<float> fractionTo(const Triangle& triangle, vec3 from, vec3 to) {
    const float fraction = triangle.intersect(from, to - from).value_or(-1);
    return fraction >= 0 && fraction <= 1 ? std::optional{fraction} : std::nullopt;
}

/// Triangles that can be asked what a segment crosses. A copy costs nothing.
class TriangleSet {
public:
    struct Hit {
        float fraction;  ///< of the way along the segment
        uint triangle;
    };

    TriangleSet() : TriangleSet{std::vector<Triangle>{}} {}
    explicit TriangleSet(std::vector<Triangle> triangles);

    const std::vector<Triangle>& triangles() const { return shared_->triangles; }
    const BoxTree& tree() const { return shared_->tree; }
    /// Of two that are equally near, the later triangle.
    std::optional<Hit> firstHit(vec3 from, vec3 to) const;
    /// Fastest for a short segment.
    bool blocks(vec3 from, vec3 to) const;
    /// The nearest point of any triangle, if one is within `reach`.
    std::optional<vec3> nearest(vec3 point, float reach) const;
    /// How far that point is, or `reach`. The triangle `likely` is tried first, and then becomes the nearest. That
    /// saves time for points that lie close together.
    float distanceFrom(vec3 point, float reach, uint& likely) const;

private:
    struct Shared {
        std::vector<Triangle> triangles;
        BoxTree tree;
    };

    std::shared_ptr<const Shared> shared_;
};

}  // namespace lt
