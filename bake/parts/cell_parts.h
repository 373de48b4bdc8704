#pragma once

#include "bake/cells/cell_plan.h"
#include "bake/cells/lattice.h"

namespace lt {

/// How one brick's cells stop at walls.
struct BrickParts {
    uint brick = 0;                ///< among its grid's
    std::vector<uint64_t> copies;  ///< the cells that have a second part, those that have a third, and so on
    uint64_t withTrees = 0;        ///< the cells that are the first of eight between which a wall stands
    /// For each of those, what gives a point its lsaoPartsAt().
    std::vector<std::vector<PlaneTree::Node>> trees;
    std::span<const LsaoBrick> storedTrees;  ///< in their place, as another layout has them
};

/// For the bricks that need any, in their order.
std::vector<BrickParts> splitAtWalls(const Lattice& lattice);

/// The number of a cell's parts that hold air, or 1 if it has none. Any further parts are those of a ledge's edge.
uint countAirParts(const Lattice& lattice, ivec3 cell);

/// Appends a brick's entries to CellLayout::splits. `firstCopy` is the
/// index of the brick that holds its second parts.
void addSplitEntries(const BrickParts& parts, uint firstCopy, std::vector<LsaoBrick>& splits);

/// Gives the sites of a grid the parts of their neighbours that their own air reaches.
void findNeighbours(const Lattice& lattice, const LsaoGrid& grid, CellPlan& plan);

}  // namespace lt
