#pragma once

#include "bake/cells/host_cells.h"

namespace lt {

/// Blends each noisy cell with its neighbours of the same grid, so never with another area's. `reports` has each cell's
/// last, or zeros if it got no lines.
CellColors denoise(const CellPlan& plan, std::span<const uint> facePushes, CellColors colors,
                   std::span<const CellReport> reports);

}  // namespace lt
