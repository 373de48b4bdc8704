#pragma once

#include "bake/cells/cell_plan.h"
#include "level/zoning/map_change.h"

namespace lt {

/// For each of a plan's cells, the cell of an earlier layout that lies just where it does.
class Twins {
public:
    /// The plan and the layout must outlive it.
    Twins(const CellPlan& plan, const CellLayout& earlier, const MapChange& change);

    /// The earlier brick that has the twins of one of the plan's, in their order, and no other cells. Most have one.
    std::optional<uint> ofBrick(size_t brick) const {
        return bricks_[brick] == kLsaoNoCell ? std::nullopt : std::optional{bricks_[brick]};
    }
    /// Of a brick's cell, counted from its first; or kLsaoNoCell.
    uint ofCell(size_t brick, uint cell) const {
        return bricks_[brick] != kLsaoNoCell ? earlier_.bricks[bricks_[brick]].firstCell + cell
                                             : cells_[layout_.bricks[brick].firstCell + cell];
    }

private:
    void findIn(const LsaoGrid& grid, const LsaoGrid* old);
    /// Says whether the two have the same cells and parts.
    bool pair(uint brick, uint old);

    const CellLayout& layout_;
    const CellLayout& earlier_;
    Table<uint> bricks_;
    Table<uint> cells_;  ///< only those of the bricks that have no twin have values
};

}  // namespace lt
