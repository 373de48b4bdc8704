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
        ivec3 floors{-1};  ///< by axis, the node in whose plane its lower face lies; -1 at the edge of the map
    };

    /// The plane that faces along an axis.
    vec4 planeAt(int axis, float at) const { return {axes[axis], -at}; }
    /// The box's section in that plane, wound to face the same way.
    Face sectionOf(const Box& box, int axis, float at) const;

    mat3 axes{1};
    Box bounds;                 ///< along the axes, with open air all round the level
    PlaneTree tree;             ///< it gives a point's block
    std::vector<Block> blocks;  ///< those that follow each other lie together

private:
    void findFloors(int link, ivec3 floors);
};

}  // namespace lt
