#pragma once

#include "bake/cells/cell_plan.h"
#include "bake/cells/cell_set.h"

namespace lt {

/// The cells that each area gets, before any is split at a wall.
struct ChosenCells {
    std::vector<CellSet> sets;
    /// As in CellPlan.
    std::vector<double> surfaceAreas;
    std::shared_ptr<const OpenGround> openGround;
};

/// `sources` are findSourcePoints(). With an `earlier` plan it looks only at the surfaces round the change.
ChosenCells chooseCells(const Level& level, const Tracer& tracer, const BakeSettings& settings,
                        const std::vector<std::vector<vec3>>& sources, const EarlierPlan* earlier);

}  // namespace lt
