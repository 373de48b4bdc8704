#pragma once

#include "bake/cells/cell_plan.h"

namespace lt {

/// For each cell, two bits a face: from how many cells ahead that face takes its light. It is 0 but at thin walls.
std::vector<uint> findFacePushes(const Level& level, const Tracer& tracer, const CellPlan& plan);

}  // namespace lt
