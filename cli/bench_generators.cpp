#include "bake/schedule.h"
#include "base/gl/context.h"
#include "base/gl/pass_timer.h"
#include "cli/bench.h"

namespace lt::cli {
namespace {

/// After a first pass that warms the generator up and gives the surfaces light, as in a bake.
class TimedGenerator {
public:
    TimedGenerator(std::unique_ptr<Generator> generator, const std::vector<uint>& cells)
        : generator_{std::move(generator)}, cells_{cells} {}

    /// The seconds that a pass takes, and the mean ambient that it finds.
    std::pair<double, double> bounce(uint lines) {
        const Stopwatch clock;
        ++passes_;
        const auto reports =
            generator_->run({passes_, cells_, spreadLines(passes_ * lines, lines, 1), 0}, [](float) {});
        generator_->feedBack(passes_);
        const double seconds = clock.seconds();
        double light = 0;
        double air = 0;
        for (const CellReport& report : reports) {
            light += report.ambient * report.air;
            air += report.air;
        }
        return {seconds, light / std::max(air, 1e-20)};
    }

private:
    std::unique_ptr<Generator> generator_;
    const std::vector<uint>& cells_;
    uint passes_ = 0;
};

}  // namespace

void benchGenerators(const Tracer& tracer, const BakeSettings& settings, Figures& figures) {
    const CellPlan plan = planCells(tracer, settings);
    const std::vector<uint> cells = cellsWorthLines(plan);
    const uint lines = gl::isSoftwareRenderer() ? 32 : 128;
    const double millions = double(cells.size()) * lines / 1e6;
    figures.add("cells", double(plan.sites.size()), "");
    figures.add("pass/lines a cell", lines, "");

    TimedGenerator sweep{makeSweepGenerator(tracer.level(), plan, settings), cells};
    sweep.bounce(lines);
    const gl::PassTimer timer;
    const auto [sweepSeconds, sweepMean] = sweep.bounce(lines);
    figures.add("sweep/pass", sweepSeconds * 1e3, "ms");
    for (const auto& [name, seconds] : timer.totals()) figures.add(name, seconds * 1e3, "ms");
    figures.add("sweep/speed", millions / sweepSeconds, "M lines/s");
    figures.add("sweep/mean ambient", sweepMean, "");

    TimedGenerator trace{makeTraceGenerator(tracer, plan, settings), cells};
    trace.bounce(lines);
    const auto [traceSeconds, traceMean] = trace.bounce(lines);
    figures.add("trace/pass", traceSeconds * 1e3, "ms");
    figures.add("trace/speed", millions / traceSeconds, "M lines/s");
    figures.add("trace/mean ambient", traceMean, "");
    figures.add("sweep against trace", traceSeconds / sweepSeconds, "x");
}

}  // namespace lt::cli
