#pragma once

#include "bake/cells/cell_plan.h"
#include "level/zoning/grid_frame.h"

namespace lt {

/// Which of a cell's 27 thirds are air of its own area, as CellSite::ownAir holds it. `frame` is its grid's.
uint findOwnAir(const Level& level, const CellSite& site, const GridFrame& frame);

/// The air under the level's lowest surface looks up at that surface's underside. No floor should read that, or open
/// ground on a sheet or a thin slab would not be 1. This is that underside, in one column of the exterior's bricks.
class Ground {
public:
    /// `corner` is the first cell of any of those bricks.
    Ground(const Level& level, const Tracer& tracer, const GridFrame& frame, ivec3 corner);

    /// Its height in a cell, or kNoGround.
    float heightIn(ivec3 cell, const CellSite& site) const;

private:
    static constexpr int kSide = 2 * kLsaoBrickSide + 1;

    std::array<std::array<float, kSide>, kSide> heights_{};  ///< half a cell apart: under centres and corners
};

}  // namespace lt
