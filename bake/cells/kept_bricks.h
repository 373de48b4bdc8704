#pragma once

#include "bake/parts/cell_parts.h"
#include "level/zoning/zoning_change.h"

namespace lt {

/// The cells that another zoning of the same geometry got, with the same settings.
struct EarlierPlan {
    EarlierPlan(const CellPlan& cells, const Level& earlier, const Level& level);

    /// A room's earlier grid, if it would get just the same cells again at the same size; or null.
    const LsaoGrid* unchangedGridOf(AreaId room) const;

    const CellPlan& plan;
    ZoningChange change;
    std::vector<bool> isReached;  ///< by area: its surfaces, volumes or portals may have changed
};

/// The bricks of one grid that are as they were in an earlier plan. Their parts and sites are copied from there.
class KeptBricks {
public:
    /// None.
    KeptBricks() = default;
    /// `grid` is an area's number, or the one after those for the coarse cells. `masks` are its bricks' cells.
    KeptBricks(const EarlierPlan& earlier, uint grid, const GridFrame& frame, ivec3 bricks,
               std::span<const uint64_t> masks, const Screens& screens);

    bool has(size_t brick) const { return !isKept_.empty() && isKept_[brick] != 0; }
    bool hasAll() const { return !isKept_.empty() && std::ranges::count(isKept_, 0) == 0; }
    /// The cells that a lattice needs for the other bricks: their own, and those of the bricks round them.
    std::vector<uint64_t> neededOf(std::vector<uint64_t> masks) const;
    /// Of the masks, those of the other bricks.
    std::vector<uint64_t> othersOf(std::vector<uint64_t> masks) const;

    /// Puts the kept bricks' parts among those that such a lattice gave.
    void restoreParts(std::vector<BrickParts>& parts) const;
    void restoreSites(const CellLayout& layout, uint grid, uint area, std::span<CellSite> sites) const;

private:
    const CellPlan* earlier_ = nullptr;
    const LsaoGrid* earlierGrid_ = nullptr;
    std::vector<uint8_t> isKept_;    ///< by brick; empty if none is
    std::vector<uint8_t> isNeeded_;  ///< likewise
};

}  // namespace lt
