#pragma once

#include "bake/cells/cell_set.h"
#include "bake/kept/kept_bricks.h"

namespace lt {

/// What one grid of a layout gets.
struct GridCells {
    CellSet cells;
    KeptBricks kept;
    std::vector<BrickParts> parts;  ///< in their order; those of kept bricks are not used
};

/// The grids, the bricks and the splits. `order` is that of the grids' bricks in their table. It frees the parts.
CellLayout writeLayout(std::span<GridCells> grids, std::span<const uint> order);

/// Whether that would give these very bricks and splits again. It looks only at the bricks that are not kept.
bool areAsIn(const CellLayout& earlier, std::span<const GridCells> grids);

}  // namespace lt
