#pragma once

#include "bake/generator.h"

namespace lt {

/// How many lines a bake spends. Each count is for one cell, but for the budget.
struct LineBudget {
    uint bouncing;  ///< in a pass
    uint refining;  ///< in the first passes; later ones have more
    uint least;     ///< that a noisy cell gets whatever the total
    uint most;
    double total;  ///< over all cells, for refining
    float noise;   ///< the relative standard error at which a brick is done; with 0, all get the most
    /// By brick, the other light that hides this light's noise; empty for none.
    std::vector<float> floors;
    bool startsShort = false;  ///< with a few short passes, so that a picture comes soon

    /// With a `part`th of the lines.
    LineBudget dividedBy(uint part) const;
};

/// A GPU can afford more lines. The trace generator needs fewer, as it also aims rays at the portals.
enum class LineSpeed { Gpu, Cpu, Aimed };

/// The ambient's.
LineBudget lineBudgetFor(const CellPlan& plan, const BakeSettings& settings, LineSpeed speed);

/// That of the ambient's door terms.
LineBudget lineBudgetFor(const TermPlan& terms, const BakeSettings& settings, LineSpeed speed);

struct ScheduleTotals {
    int bounces = 0;
    double lines = 0;
    double convergenceSeconds = 0;
};

struct ScheduleHooks {
    Progress progress;
    std::function<void(std::span<const CellReport>)> afterPass;
};

/// Runs a whole bake's passes: first until the bounces converge, or for as many as are given, and then more lines where
/// the cells are still noisy.
ScheduleTotals runSchedule(Generator& generator, const CellPlan& plan, std::vector<uint> cells,
                           const LineBudget& budget, int bounces, uint seed, const ScheduleHooks& hooks);

/// Paces snapshots of a bake: a few a second, and taking at most a tenth of the time.
class SnapshotPacer {
public:
    explicit SnapshotPacer(int passesBeforeFirst) : passesLeft_{passesBeforeFirst} {}

    /// Call it after each pass. It calls `take` if one is due.
    void afterPass(const std::function<void()>& take) {
        if (--passesLeft_ > 0 || clock_.seconds() < next_) return;
        const Stopwatch cost;
        take();
        next_ = clock_.seconds() + std::max(0.1, 10 * cost.seconds());
    }

private:
    Stopwatch clock_;
    int passesLeft_;
    double next_ = 0;
};

/// The cells that may have air of their own area, and are not kept.
std::vector<uint> cellsWorthLines(const CellPlan& plan, const KeptCells& kept = {});

}  // namespace lt
