#pragma once

#include "bake/cell_plan.h"

namespace lt {

/// Which of a cell's 27 parts are air of its own area, as CellSite::ownAir holds it. `axes` are its grid's.
uint findOwnAir(const AreaMap& map, const CellSite& site, const mat3& axes);

/// The air under the level's lowest surface looks up at that surface's underside. No floor should read that, or open
/// ground on a sheet or a thin slab would not be 1. Gives that surface's height in the cell, or kNoGround.
float findGround(const Tracer& tracer, const CellSite& site);

}  // namespace lt
