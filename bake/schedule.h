#pragma once

#include "bake/generator.h"

namespace lt {

struct ScheduleTotals {
    int bounces = 0;
    double lines = 0;
    double convergenceSeconds = 0;
};

/// Runs a whole bake's passes: first until the bounces converge, then more lines where the cells are still noisy.
/// A GPU can afford more of those.
ScheduleTotals runSchedule(Generator& generator, const CellPlan& plan, std::vector<uint> cells,
                           const BakeSettings& settings, bool onGpu, const Progress& progress,
                           const std::function<void()>& afterPass);

/// The cells that may have air of their own area, and are not kept.
std::vector<uint> cellsWorthLines(const CellPlan& plan, const KeptCells& kept = {});

}  // namespace lt
