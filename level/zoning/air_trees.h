#pragma once

#include <memory>

#include "geometry/plane_tree.h"

namespace lt {

/// How a level's two trees of the air were written: in branches, each from one branch of the map's tree of cells.
struct AirBranches {
    struct Nodes {
        int first = 0;
        int count = 0;
        int root = 0;  ///< a link, or PlaneTreeWriter::kAny
    };
    struct Branch {
        int firstCell = 0;  ///< all its cells lie from this one to the last
        int lastCell = 0;
        std::array<Nodes, 2> nodes;  ///< in the whole tree, and in the one without solids
    };

    mat3 axes{1};  ///< the trees' upper planes are square to these
    std::vector<Branch> list;
    /// After an edit, the branches that it took some from, and by branch whether it did.
    std::weak_ptr<const AirBranches> keptFrom;
    std::vector<uint8_t> isKept;
};

/// Each gives a point's area, or kHiddenAir.
struct AirTrees {
    PlaneTree whole;          ///< it also gives kSolidAir
    PlaneTree withoutSolids;  ///< nobody asks whose a solid is, and without their faces the tree is far smaller
    AirBranches branches;
};

/// Trees that were written from the same cells.
struct EarlierAir {
    std::array<const PlaneTree*, 2> trees;
    std::shared_ptr<const AirBranches> branches;
    std::span<const uint> laterAreas;  ///< by its areas, their numbers now
    /// Whether the cells from the first to the last have the numbers that they had, but for that.
    std::function<bool(int, int)> areAsBefore;
};

/// The tree of `cells` with `numberOf(cell)` in place of each leaf, and without the nodes that then tell nothing. Both
/// functions are called from many threads. The `earlier` trees save time, and change nothing.
AirTrees writeAirTrees(const PlaneTree& cells, const mat3& axes, const std::function<int(int)>& numberOf,
                       const EarlierAir* earlier = nullptr);

}  // namespace lt
