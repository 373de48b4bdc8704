#pragma once

#include "air/air_cells.h"
#include "air/blocks.h"

namespace lt {

/// What one thread has cut. It is numbered from 0 until the map takes its cells.
struct CutBatch {
    PlaneTrees trees;
    std::vector<int> roots;  ///< by block
    std::vector<AirCell> cells;
    std::vector<AirLink> links;
    std::vector<vec3> corners;
    std::vector<std::pair<uint, float>> besideSolid;  ///< a cell, and the area that it shares with a solid one
    /// The nearest to the point that was measured last.
    uint lastWall = 0;
    uint lastProp = 0;
};

/// Cuts some of the blocks into cells, and links the cells within each.
CutBatch cutBlocks(const Walls& walls, const std::vector<Splitter>& splitters, const Blocks& blocks,
                   std::span<const Blocks::Block> some);

/// Adds the links from the cells of a block, whose tree begins at `root`, to those beyond its three lower faces. They
/// have the map's numbers. The map's first `divisions` nodes are those of the blocks' own tree.
void linkToLowerBlocks(const Walls& walls, const AirCells& air, const Blocks& blocks, int divisions,
                       const Blocks::Block& block, int root, CutBatch& batch);

}  // namespace lt
