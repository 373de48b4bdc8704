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

/// The number of a brick's entries in CellLayout::splits.
size_t countSplitEntries(const BrickParts& parts);
/// `firstCopy` is the layout's brick that holds its second parts.
void writeSplitEntries(const BrickParts& parts, uint firstCopy, std::span<LsaoBrick> entries);

/// Sets the `parts` to those of one of the layout's bricks, and says whether it has any.
bool findStoredParts(const CellLayout& layout, uint brick, BrickParts& parts);

/// The sites of one grid of a layout that are being described.
struct NewSites {
    const CellLayout& layout;
    const LsaoGrid& grid;
    std::vector<uint64_t> masks;  ///< by brick, their cells
    std::span<CellSite> all;      ///< by the layout's cells
};

/// Gives the sites the parts of their neighbours that their own air reaches.
void findNeighbours(const Lattice& lattice, const NewSites& sites);

}  // namespace lt
