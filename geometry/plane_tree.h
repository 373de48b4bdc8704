#pragma once

#include <functional>
#include <vector>

#include "geometry/geometry.h"

namespace lt {

/// Binary space partitions, which give a point a number in a few steps that a shader or a script can take. They may
/// share nodes. A link is the index of a node, or else -1 less the number of a leaf.
struct PlaneTrees {
    struct Node {
        vec4 plane;
        int above;
        int below;

        bool operator==(const Node&) const = default;
    };
    std::vector<Node> nodes;

    static constexpr int leaf(int number) { return -1 - number; }

    /// Gives the links and the nodes of a tree the numbers that they get as a part of a larger one.
    struct Graft {
        int firstNode = 0;
        int firstLeaf = 0;

        int operator()(int link) const { return link < 0 ? link - firstLeaf : link + firstNode; }
        Node operator()(const Node& node) const { return {node.plane, (*this)(node.above), (*this)(node.below)}; }
    };
    /// Adds another tree's nodes, whose leaves are then numbered from `firstLeaf`.
    Graft append(std::span<const Node> others, int firstLeaf = 0);

    int numberAt(int link, vec3 point) const {
        while (link >= 0) link = heightAbove(nodes[link].plane, point) > 0 ? nodes[link].above : nodes[link].below;
        return -1 - link;
    }
};

/// One such partition.
struct PlaneTree : PlaneTrees {
    int root = leaf(0);

    int at(vec3 point) const { return numberAt(root, point); }
    /// Calls `test(number)` for the leaves that the box may reach until it returns true, and says whether it did.
    bool any(const Box& box, const auto& test) const { return any(root, box.centre(), box.size(), test); }
    /// The link to the least branch that holds all of the box.
    int branchOver(const Box& box) const;

private:
    /// The least and the greatest height of a box above the plane.
    static vec2 heightsOf(vec3 centre, vec3 size, vec4 plane) {
        const float reach = dot(abs(vec3{plane}), size) / 2;
        return heightAbove(plane, centre) + vec2{-reach, reach};
    }

    bool any(int link, vec3 centre, vec3 size, const auto& test) const {
        while (link >= 0) {
            const Node& node = nodes[link];
            const vec2 heights = heightsOf(centre, size, node.plane);
            if (heights.x <= 0 && heights.y > 0 && any(node.above, centre, size, test)) return true;
            link = heights.x > 0 ? node.above : node.below;
        }
        return test(-1 - link);
    }
};

/// Adds nodes from the leaves up, so a node only links to earlier ones. It leaves out those that tell nothing.
class PlaneTreeWriter {
public:
    /// In place of a link: any number will do here.
    static constexpr int kAny = std::numeric_limits<int>::min();

    explicit PlaneTreeWriter(PlaneTrees& trees) : trees_{trees} {}

    int fork(vec4 plane, int above, int below);
    /// Copies a tree, with `replace(number)` as the link for each of its leaves.
    int copy(const PlaneTree& tree, const std::function<int(int)>& replace);

private:
    /// The place in `known_` that has the node, or else the free one where it belongs.
    int& placeOf(const PlaneTrees::Node& node);

    PlaneTrees& trees_;
    std::vector<int> known_;  ///< a hash table of the nodes' indices, with -1 where it is free
    size_t knownCount_ = 0;
};

}  // namespace lt
