#include "bake/bake_memory.h"
#include "bake/schedule.h"
#include "base/gl/context.h"
#include "base/gl/pass_timer.h"
#include "cli/bench/bench.h"

namespace lt::cli {
namespace {

struct PassMeasurement {
    double seconds = 0;  ///< of a pass
    double rays = 0;
    double mean = 0;      ///< ambient
    double variance = 0;  ///< of a cell after a pass, relative to its area's mean
};

/// Two passes that differ only in their lines, after two short ones that warm the generator up and light the
/// surfaces. The noise of one pass follows from how far the two are apart.
PassMeasurement measureGenerator(Generator& generator, const CellPlan& plan, const std::vector<uint>& cells, uint lines,
                                 Figures& figures) {
    uint passes = 0;
    const auto run = [&](uint count) {
        ++passes;
        return generator.run({passes, cells, spreadLines(0, count, passes), 0}, [](float) {});
    };
    for (int i = 0; i < 2; ++i) {
        run(8);
        generator.feedBack(passes);
    }
    const std::span<const CellReport> earlier = run(lines);
    const std::vector<CellReport> first{earlier.begin(), earlier.end()};
    const gl::PassTimer timer;
    const double raysBefore = generator.rays();
    const Stopwatch clock;
    const std::span<const CellReport> second = run(lines);
    PassMeasurement measured{clock.seconds(), generator.rays() - raysBefore};
    for (const auto& [name, seconds] : timer.totals()) figures.add(name, seconds * 1e3, "ms");

    std::vector<dvec3> sums(plan.layout->grids.size());  // of light, squared differences and air
    for (size_t i = 0; i < cells.size(); ++i) {
        const double a = first[i].mean;
        const double b = second[i].mean;
        sums[plan.sites[cells[i]].grid] +=
            dvec3{(a + b) / 2, (a - b) * (a - b) / 2, 1} * double(std::min(first[i].air, second[i].air));
    }
    std::vector<double> variances;
    dvec3 all{0};
    for (const dvec3 sum : sums) {
        all += sum;
        if (sum.x > 0) variances.push_back(sum.y * sum.z / (sum.x * sum.x));
    }
    std::ranges::sort(variances);
    measured.mean = all.x / std::max(all.z, 1e-20);
    measured.variance = variances.empty() ? 0 : variances[variances.size() / 2];
    return measured;
}

}  // namespace

void benchGenerators(const Level& level, const Tracer& tracer, const BakeSettings& settings, Figures& figures) {
    const CellPlan plan = planCells(level, tracer, settings);
    const std::vector<uint> cells = cellsWorthLines(plan);
    const uint lines = gl::isSoftwareRenderer() || cells.size() > 3'000'000 ? 32 : 128;
    figures.add("cells", double(plan.sites.size()), "");
    figures.add("pass/lines a cell", lines, "");
    const auto measure = [&](const std::string& name, const std::unique_ptr<Generator>& generator) {
        const PassMeasurement measured = measureGenerator(*generator, plan, cells, lines, figures);
        figures.add(name + "/pass", measured.seconds * 1e3, "ms");
        figures.add(name + "/speed", double(cells.size()) * lines / 1e6 / measured.seconds, "M lines/s");
        figures.add(name + "/mean ambient", measured.mean, "");
        figures.add(name + "/noise in the median area", 100 * std::sqrt(measured.variance), "%");
        return measured;
    };
    BakeMemory memory;
    const PassMeasurement sweep = measure("sweep", makeSweepGenerator({level, tracer, plan, settings}, memory));
    const PassMeasurement trace = measure("trace", makeTraceGenerator({level, tracer, plan, settings}));
    figures.add("trace/rays", trace.rays / 1e6 / trace.seconds, "M rays/s");
    figures.add("sweep against trace", trace.seconds / sweep.seconds, "x");
    // Variance falls in step with the lines.
    if (sweep.variance > 0)
        figures.add("sweep against trace, equal error",
                    trace.seconds * trace.variance / (sweep.seconds * sweep.variance), "x");
}

}  // namespace lt::cli
