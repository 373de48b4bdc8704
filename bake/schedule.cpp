// Decides how many lines go through which cells. The schedule is ours; Cole's articles give none.
//
// A pass lights the cells from surfaces that the pass before has lit, so each pass adds one bounce. A bake has two
// stages:
//   1. Bouncing. Short passes go through all cells until no area still grows brighter. They are noisy, which does not
//      matter yet: the light rule is linear, so noise that is passed on adds no bias. The trace generator
//      traces only the first few, and then lights their rays again.
//   2. Refining. The totals start afresh, and further passes are averaged. Each brick drops out once its standard
//      error is small, so a dark room behind a small opening gets many more lines than open ground.
#include "bake/schedule.h"

#include <bit>

#include "bake/convergence.h"
#include "base/assert.h"
#include "base/parallel.h"
#include "base/random.h"

namespace lt {
namespace {

constexpr size_t kBlock = 16384;            ///< cells that a thread takes at a time
constexpr int kMinRefiningPasses = 4;       ///< fewer say too little about the variance
constexpr uint kLinesToFindAir = 128;       ///< a cell that has met no air after these is filled, and gets no more
constexpr float kBouncingFraction = 0.35f;  ///< of the progress bar

/// After these, rooms are worth looking at.
constexpr int kShortPasses = 3;
constexpr uint kShortPassLines = 32;

/// Lines over all cells that refining may take with bake.lines=auto: a few seconds of either kind of machine.
constexpr double kGpuLineBudget = 2e9;
constexpr double kCpuLineBudget = 3e7;
/// Lines through one cell with bake.lines=auto: a noisy cell gets the first whatever the budget, and never over the
/// second.
constexpr uint kMinAutoLines = 2048;
constexpr uint kMaxAutoLines = 65536;
/// With aimed rays, this part of the budget and of the fewest lines gives the same error.
constexpr uint kAimedPart = 4;

class Schedule {
public:
    Schedule(Generator& generator, const CellPlan& plan, std::vector<uint> cells, const LineBudget& budget, uint seed,
             const ScheduleHooks& hooks)
        : generator_{generator}, plan_{plan}, budget_{budget}, seed_{seed}, hooks_{hooks}, withAir_{std::move(cells)} {}

    /// Each pass is lit by the one before, noise and all. The light rule is linear, so the mean of the passes after the
    /// bounces have converged is the answer, and they go on bouncing at full speed meanwhile.
    ScheduleTotals bounceUntilConverged() {
        const Stopwatch clock;
        Convergence convergence{plan_.layout->grids.size()};
        const auto next = [&](uint lines) {
            const auto done = [](int bounces) { return kBouncingFraction * (1 - std::pow(0.85f, float(bounces))); };
            ++totals_.bounces;
            return bounce(lines, done(totals_.bounces - 1), done(totals_.bounces));
        };
        // These are too noisy to tell whether the light still grows.
        while (budget_.startsShort && budget_.bouncing > kShortPassLines && totals_.bounces < kShortPasses)
            next(kShortPassLines);
        for (bool converged = false; !converged && totals_.bounces < kMaxBounces;)
            converged = convergence.add(next(budget_.bouncing));
        totals_.convergenceSeconds = clock.seconds();
        refine(true, 1, {kBouncingFraction, 1});
        return totals_;
    }

    /// Each bounce is lit by the finished one before. The last few, which show the most, are refined.
    ScheduleTotals bounceExactly(int bounces) {
        constexpr int kRefined = 3;
        const int rough = std::max(bounces + 1 - kRefined, 0);
        const float roughFraction = rough > 0 ? kBouncingFraction : 0;
        for (int i = 0; i < rough; ++i)
            bounce(budget_.bouncing, roughFraction * float(i) / float(rough),
                   roughFraction * float(i + 1) / float(rough));
        const auto done = [&](int level) {
            return glm::mix(roughFraction, 1.0f, float(level - rough) / float(bounces + 1 - rough));
        };
        for (int level = rough; level <= bounces; ++level) {
            refine(false, level == bounces ? 1 : 4, {done(level), done(level + 1)});
            if (level < bounces) generator_.feedBack(kAllPasses);
        }
        return {bounces, totals_.lines};
    }

private:
    std::span<const CellReport> run(const std::vector<uint>& cells, std::vector<Line> lines, float keep, bool isRough,
                                    vec2 span) {
        LT_ASSERT(lines.size() % 8 == 0);
        totals_.lines += double(cells.size()) * double(lines.size());
        const auto tick = [&](float done) {
            report(hooks_.progress, isRough ? "bouncing" : "refining",
                   shown_ = std::max(shown_, glm::mix(span.x, span.y, done)));
        };
        std::span<const CellReport> reports;
        if (!cells.empty()) reports = generator_.run({++passes_, cells, std::move(lines), keep, isRough}, tick);
        if (hooks_.afterPass) hooks_.afterPass(reports);
        return reports;
    }

    /// One pass through all cells, which then lights the next. Gives each area's mean.
    std::vector<double> bounce(uint lines, float from, float to) {
        constexpr float kKept =
            0.6f;  // of the earlier passes, so that early pictures are both smooth and nearly up to date
        const auto reports =
            run(withAir_, spreadLines(passes_ * budget_.bouncing, lines, seed_), kKept, true, {from, to});
        generator_.feedBack(passes_);
        std::vector<double> means = areaMeans(reports);
        // Once each cell has had enough lines to meet its air, those that are wholly in walls drop out.
        const uint before = std::exchange(bouncedLines_, bouncedLines_ + lines);
        if (before < kLinesToFindAir && bouncedLines_ >= kLinesToFindAir && passes_ <= kDistinctRoughPasses)
            withAir_ = cellsWithAir(withAir_, reports);
        return means;
    }

    static std::vector<uint> cellsWithAir(const std::vector<uint>& cells, std::span<const CellReport> reports) {
        return parallelCollect<uint>(reports.size(), kBlock, [&](size_t i, std::vector<uint>& some) {
            if (reports[i].totalAir > 0) some.push_back(cells[i]);
        });
    }

    std::vector<double> areaMeans(std::span<const CellReport> reports) const {
        struct Run {
            uint grid;
            double light = 0;
            double air = 0;
        };
        std::vector<double> light(plan_.layout->grids.size());
        std::vector<double> air(light.size());
        const auto add = [&](size_t i, std::vector<Run>& runs) {
            const uint grid = plan_.sites[withAir_[i]].grid;
            if (runs.empty() || runs.back().grid != grid) runs.push_back({grid});
            runs.back().light += reports[i].mean * reports[i].air;
            runs.back().air += reports[i].air;
        };
        for (const Run& run : parallelCollect<Run>(reports.size(), kBlock, add)) {
            light[run.grid] += run.light;
            air[run.grid] += run.air;
        }
        for (size_t area = 0; area < light.size(); ++area) light[area] /= std::max(air[area], 1e-20);
        return light;
    }

    /// The cells of the bricks that are still noisy. A brick is judged whole: one cell's few passes say too little.
    std::vector<uint> noisyCells(const std::vector<uint>& cells, std::span<const CellReport> reports) const {
        constexpr size_t kBricks = 1024;
        const Table<LsaoBrick>& bricks = plan_.layout->bricks;
        return parallelCollect<uint>(
            (bricks.size() + kBricks - 1) / kBricks, 1, [&](size_t block, std::vector<uint>& noisy) {
                size_t last = std::ranges::lower_bound(cells, bricks[block * kBricks].firstCell) - cells.begin();
                for (size_t b = block * kBricks; b < std::min((block + 1) * kBricks, bricks.size()); ++b) {
                    const uint end = b + 1 < bricks.size() ? bricks[b + 1].firstCell : plan_.layout->cellCount;
                    const size_t first = last;
                    // The mean of its cells' variances, each weighted by the air that it has.
                    float variance = 0;
                    float air = 0;
                    float light = 0;
                    for (; last < cells.size() && cells[last] < end; ++last) {
                        variance += reports[last].variance * reports[last].totalAir;
                        air += reports[last].totalAir;
                        light += reports[last].mean * reports[last].totalAir;
                    }
                    const float hidden =
                        budget_.floors.empty() ? 1 : 1 + budget_.floors[b] * air / std::max(light, 1e-20f);
                    if (variance <= air * budget_.noise * budget_.noise * hidden * hidden) continue;
                    for (size_t i = first; i < last; ++i)
                        if (reports[i].totalAir > 0) noisy.push_back(cells[i]);
                }
            });
    }

    /// Starts the cells' totals afresh, and adds passes while any are noisy, up to a `part`th of the lines allowed.
    void refine(bool bouncing, uint part, vec2 span) {
        const uint least = budget_.least / part;
        const uint most = budget_.most / part;
        const uint seed = hashBits(seed_ + hashBits(passes_ + 1));
        std::vector<uint> cells = withAir_;
        double spent = 0;
        const auto done = [&](uint lines) {
            const double fraction =
                std::max(double(lines) / most, std::min(double(lines) / least, spent * part / budget_.total));
            return glm::mix(span.x, span.y, float(std::sqrt(std::min(fraction, 1.0))));
        };
        for (uint lines = 0, passes = 0;
             !cells.empty() && lines < most && (lines < least || spent * part < budget_.total);) {
            // Passes grow as the total does, so that few are needed. Each is a power of two, and so evenly spread.
            const uint count = std::max(std::bit_floor(lines / 8), budget_.refining);
            const float before = done(lines);
            spent += double(cells.size()) * count;
            // A trace of the earlier total stays, for slivers of air that these passes may miss.
            const auto reports = run(cells, spreadLines(lines, count, seed), lines == 0 ? 1e-4f : 1, false,
                                     {before, done(lines + count)});
            lines += count;
            if (bouncing) generator_.feedBack(passes_);
            if (++passes >= kMinRefiningPasses)
                cells = budget_.noise > 0 ? noisyCells(cells, reports) : cellsWithAir(cells, reports);
        }
    }

    Generator& generator_;
    const CellPlan& plan_;
    const LineBudget& budget_;
    uint seed_;
    const ScheduleHooks& hooks_;
    std::vector<uint> withAir_;
    uint passes_ = 0;
    uint bouncedLines_ = 0;  ///< through each cell
    float shown_ = 0;
    ScheduleTotals totals_;
};

}  // namespace

std::vector<uint> cellsWorthLines(const CellPlan& plan, const KeptCells& kept) {
    return parallelCollect<uint>(plan.sites.size(), kBlock, [&](size_t cell, std::vector<uint>& cells) {
        if (!kept.has(cell) && mayHaveOwnAir(plan.sites[cell])) cells.push_back(uint(cell));
    });
}

LineBudget LineBudget::dividedBy(uint part) const {
    constexpr uint kFewest = 8;  // that a pass may have
    return {std::max(std::bit_floor(bouncing / part), kFewest),
            std::max(std::bit_floor(refining / part), kFewest),
            least / part,
            most / part,
            total / part,
            noise,
            floors,
            startsShort};
}

LineBudget lineBudgetFor(const CellPlan& plan, const BakeSettings& settings, LineSpeed speed) {
    constexpr double kUsualBounces = 24;  // so that bouncing costs about as much as refining may
    const uint part = speed == LineSpeed::Aimed ? kAimedPart : 1;
    const double total = (speed == LineSpeed::Gpu ? kGpuLineBudget : kCpuLineBudget) / part;
    const uint bouncing =
        std::bit_floor(uint(std::clamp(total / kUsualBounces / double(plan.sites.size()), 32.0, 256.0)));
    const bool automatic = settings.lines == kAuto;
    return {bouncing,
            std::max(bouncing, 64u),
            automatic ? kMinAutoLines / part : uint(settings.lines),
            automatic ? kMaxAutoLines : uint(settings.lines),
            total,
            settings.noise,
            {},
            speed == LineSpeed::Gpu};
}

LineBudget lineBudgetFor(const TermPlan& terms, const BakeSettings& settings, LineSpeed speed) {
    // The terms only share out finished light, so they need fewer lines, and the same number in every cell.
    constexpr double kAimedBudget = 1.2e7;
    constexpr double kGpuBudget = 4e8;
    constexpr double kMinAimedLines = 192;
    constexpr double kMaxAimedLines = 2048;
    constexpr uint kPassLines = 32;
    const uint bouncing = speed == LineSpeed::Aimed ? kPassLines / 2 : kPassLines;
    double cells = 1;
    for (size_t b = 0; b < terms.brickTerms.size(); ++b)
        cells += terms.brickTerms[b].empty() ? 0 : cellCountOf(terms.plan.layout->bricks[b]);
    const double total = speed == LineSpeed::Gpu ? kGpuBudget / kAimedPart : kAimedBudget;
    const uint automatic =
        uint(std::clamp(total / cells, kMinAimedLines, kMaxAimedLines)) * (speed == LineSpeed::Aimed ? 1 : kAimedPart);
    const uint lines = settings.lines == kAuto ? automatic : uint(settings.lines);
    // Light that passes several doors needs many bounces, so only many passes wash the bouncing's noise out of it.
    return {bouncing, std::max(std::bit_floor(lines / 32), kPassLines), lines, lines, cells * lines, 0};
}

ScheduleTotals runSchedule(Generator& generator, const CellPlan& plan, std::vector<uint> cells,
                           const LineBudget& budget, int bounces, uint seed, const ScheduleHooks& hooks) {
    Schedule schedule{generator, plan, std::move(cells), budget, seed, hooks};
    return bounces == kAuto ? schedule.bounceUntilConverged() : schedule.bounceExactly(bounces);
}

}  // namespace lt
