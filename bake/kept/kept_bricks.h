#pragma once

#include "bake/cells/cell_set.h"
#include "bake/parts/cell_parts.h"
#include "level/zoning/zoning_change.h"

namespace lt {

/// The cells that another zoning of the same geometry got, with the same settings.
struct EarlierPlan {
    EarlierPlan(const CellPlan& cells, const Level& earlier, const Level& level);

    /// A room's earlier grid, if it would get just the same cells again at the same size; or null.
    const LsaoGrid* unchangedGridOf(AreaId room) const;

    const CellPlan& plan;
    std::shared_ptr<const ZoningChange> change;
    std::vector<bool> isReached;  ///< by area: its surfaces, volumes or portals may have changed
};

/// The bricks of one grid that are as they were in an earlier plan. Their parts and sites are copied from there.
class KeptBricks {
public:
    /// None.
    KeptBricks() = default;
    /// `grid` is an area's number, or the one after those for the coarse cells.
    KeptBricks(const EarlierPlan& earlier, uint grid, const CellSet& cells, const Screens& screens);

    bool has(size_t brick) const { return !isKept_.empty() && isKept_[brick] != 0; }
    bool hasAll() const { return !isKept_.empty() && others_.empty(); }
    /// Whether none comes from another grid than this.
    bool areAllFrom(const LsaoGrid& grid) const { return isKept_.empty() || earlierGrid_ == &grid; }
    /// Of the grid's masks, those that a lattice needs for the other bricks: their own, and those round them.
    std::vector<uint64_t> neededOf(std::span<const uint64_t> masks) const { return only(needed_, masks); }
    /// Those of the other bricks.
    std::vector<uint64_t> othersOf(std::span<const uint64_t> masks) const { return only(others_, masks); }

    /// As findStoredParts(), for a kept brick.
    bool findParts(uint brick, BrickParts& parts) const {
        return findStoredParts(*earlier_->layout, earlierGrid_->bricks.w + brick, parts);
    }
    void restoreSites(const CellLayout& layout, uint grid, uint area, std::span<CellSite> sites) const;

private:
    std::vector<uint64_t> only(std::span<const uint> bricks, std::span<const uint64_t> masks) const;

    const CellPlan* earlier_ = nullptr;
    const LsaoGrid* earlierGrid_ = nullptr;
    std::vector<uint8_t> isKept_;  ///< by brick; empty if none is
    std::vector<uint> others_;     ///< the bricks that are not
    std::vector<uint> needed_;     ///< with repeats
};

}  // namespace lt
