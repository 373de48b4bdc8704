#pragma once

#include "air/face.h"
#include "air/splitters.h"
#include "geometry/plane_tree.h"

namespace lt {

/// Space in boxes that each hold few splitters, by a k-d tree that is turned with the level's walls.
struct Blocks {
    explicit Blocks(const std::vector<Splitter>& splitters);

    struct Block {
        Box box;  ///< along the axes
        std::vector<uint> splitters;
    };
    /// Where a node of the tree divides its box.
    struct Division {
        Box box;
        int axis;
        float at;
    };

    /// The plane that faces along an axis.
    vec4 planeAt(int axis, float at) const { return {axes[axis], -at}; }
    /// The box's section in that plane, wound to face the same way.
    Face sectionOf(const Box& box, int axis, float at) const;

    mat3 axes{1};
    Box bounds;                       ///< along the axes, with open air all round the level
    PlaneTree tree;                   ///< it gives a point's block
    std::vector<Division> divisions;  ///< by node
    std::vector<Block> blocks;
};

}  // namespace lt
