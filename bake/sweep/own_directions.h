#pragma once

#include "bake/cells/cell_plan.h"
#include "bake/lines.h"
#include "level/trace/aims.h"

namespace lt {

/// The directions in which some cells see their rooms' portals. Each of the sweep's directions serves all of a pass's
/// cells, so it cannot aim for one. But in the end a pass has only dark rooms, and can take their directions.
class OwnDirections {
public:
    OwnDirections(const Aims& aims, const CellPlan& plan, std::span<const uint> cells);

    /// Moves evenly spread lines towards those directions, and weights them so that they give the same light.
    std::vector<Line> applyTo(std::vector<Line> lines) const;

private:
    /// The upper half of the sphere is cut into rings by y, and those by the angle. All pieces are equally large.
    static constexpr int kRings = 16;
    static constexpr int kSectors = 32;

    /// The share of the lines that each piece gets, and each ring.
    std::array<std::array<float, kSectors>, kRings> shares_{};
    std::array<float, kRings> ringShares_{};
};

}  // namespace lt
