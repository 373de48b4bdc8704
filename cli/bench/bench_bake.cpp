#include "bake/bake_memory.h"
#include "base/gl/objects.h"
#include "base/gl/pass_timer.h"
#include "base/parallel.h"
#include "cli/bench/bench.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "level/trace/reference.h"
#include "lsao/bake_file.h"
#include "lsao/door_state.h"

namespace lt::cli {
namespace {

/// What lines from random points of the rooms' air end on.
std::vector<Hit> interiorPoints(const Level& level, const Tracer& tracer, size_t count) {
    const AreaMap& map = *level.areas;
    std::vector<Hit> points;
    Random random{1};
    const auto inCube = [&] { return vec3{random.unit(), random.unit(), random.unit()}; };
    for (size_t tries = 0; !map.parts().empty() && points.size() < count && tries < 100 * count; ++tries) {
        const AreaPart& part = map.parts()[random.bits() % map.parts().size()];
        const vec3 from = part.shape.bounds().min + part.shape.bounds().size() * inCube();
        const vec3 direction = inCube() - 0.5f;
        if (length(direction) > 0.5f || length(direction) < 0.01f || !part.shape.contains(from) || !tracer.isAir(from))
            continue;
        const Hit hit = tracer.trace(from, normalize(direction));
        if (hit.kind == Hit::Kind::Front && hit.place.area == part.area) points.push_back(hit);
    }
    return points;
}

void benchDoors(const Bake& bake, Figures& figures) {
    constexpr size_t kMaxMoved = 256;
    const size_t doors = bake.areas->doors().size();
    if (doors == 0) return;
    size_t bytes = bake.doorTerms ? bake.doorTerms->bytes() : 0;
    figures.add("doors", double(doors), "");
    figures.add("doors/terms of the ambient", double(bytes) / 1e6, "MB");
    for (const auto& layer : bake.layers)
        for (const auto& group : groupsOf(layer)) bytes += group->doorTerms.bytes();
    figures.add("doors/all terms", double(bytes) / 1e6, "MB");
    DoorState state{bake};
    std::vector<double> seconds;
    for (size_t door = 0; door < doors; door += doors / kMaxMoved + 1) {
        constexpr int kSteps = 8;
        const Stopwatch clock;
        for (int step = 1; step <= kSteps; ++step) {
            state.set(door, float(step) / kSteps);
            state.takeChanges();
        }
        seconds.push_back(clock.seconds() / kSteps);
    }
    std::ranges::sort(seconds);
    figures.add("doors/a change, median door", 1e3 * seconds[seconds.size() / 2], "ms");
    figures.add("doors/a change, worst door", 1e3 * seconds.back(), "ms");
}

}  // namespace

TimedBake benchBake(const Level& level, const Tracer& tracer, const Settings& settings, double openingSeconds,
                    Figures& figures) {
    TimedBake timed;
    const gl::PassTimer timer;
    gl::takePeakBytes();
    const Stopwatch clock;
    const auto takeFirst = [&](Bake snapshot) {
        if (timed.firstLight.layout) return;
        figures.add("bake/first light", clock.seconds(), "s");
        figures.add("from the file/to first light", openingSeconds + clock.seconds(), "s");
        timed.firstLight = std::move(snapshot);
    };
    BakeMemory memory;
    BakeResult result = bakeLevel(level, tracer, settings.bake, {progressLine(), takeFirst, warn, 3, &memory});
    figures.add("from the file/to a grey bake", openingSeconds + result.seconds, "s");
    figures.add("bake/peak host memory so far", peakHostBytes() / 1e6, "MB");
    figures.add(result.generator == GeneratorKind::Sweep ? "bake/with the sweep" : "bake/with the trace",
                result.seconds, "s");
    for (const auto& [name, seconds] : result.stageSeconds) figures.add(std::string{"bake/"} + name, seconds, "s");
    for (const auto& [name, seconds] : timer.totals()) figures.add("bake/" + name, seconds, "s");

    const CellLayout& layout = *result.bake.layout;
    const auto bytesOf = [](const auto& items) { return double(items.size() * sizeof items[0]); };
    figures.add("bake/bounces", result.bounces, "");
    figures.add("bake/lines", result.lines / 1e6, "M");
    figures.add("bake/cells", layout.cellCount, "");
    figures.add(
        "bake/GPU bytes a cell",
        (bytesOf(layout.grids) + bytesOf(layout.bricks) + bytesOf(layout.portals) + bytesOf(result.bake.cellWords)) /
            layout.cellCount,
        "B");
    figures.add("bake/list memory", double(result.listBytes) / 1e6, "MB");
    figures.add("bake/peak GPU memory", double(gl::takePeakBytes()) / 1e6, "MB");

    double withColor = result.seconds;
    const BakeHooks hooks{.progress = progressLine(), .memory = &memory};
    for (const auto& [name, seconds] : bakeColorLayers(result.bake, level, tracer, settings, hooks).layerSeconds) {
        figures.add(std::string{"bake/"} + name, seconds, "s");
        withColor += seconds;
    }
    for (const auto& [name, seconds] : timer.totals()) figures.add("bake/with colour/" + name, seconds, "s");
    figures.add("from the file/to a bake with colour", openingSeconds + withColor, "s");
    figures.add("bake/with colour, to grey", withColor / result.seconds, "x");
    figures.add("bake/file", double(encodeBake(result.bake).size()) / 1e6, "MB");
    benchDoors(result.bake, figures);
    timed.finished = std::move(result.bake);
    return timed;
}

void benchError(const Level& level, const Tracer& tracer, const TimedBake& bake, const BakeSettings& settings,
                Figures& figures) {
    constexpr float kDark = 1e-5f;
    const std::vector<Hit> points = interiorPoints(level, tracer, 1000);
    if (points.empty()) return;
    const Reference reference{level, tracer, ReferenceKind::Portal, settings};
    std::vector<Estimate> truths(points.size());
    parallelFor(points.size(), [&](size_t i) {
        truths[i] = reference.estimate(points[i].point, points[i].normal, points[i].place.area,
                                       std::min(2048 * coreCount(), 32768), uint(i));
    });

    const auto percentile = [&](size_t percent, const auto& valueAt) {
        std::vector<double> values(points.size());
        for (size_t i = 0; i < values.size(); ++i) values[i] = valueAt(i);
        std::ranges::sort(values);
        return values[values.size() * percent / 100];
    };
    const auto errorOf = [&](const Bake& of, size_t percent) {
        return percentile(percent, [&](size_t i) {
            const double ratio = (of.sampler().ambient(points[i].place, points[i].point, points[i].normal) + kDark) /
                                 (truths[i].mean() + kDark);
            return std::max(ratio, 1 / ratio);
        });
    };
    figures.add("error/points", double(points.size()), "");
    figures.add("error/the reference's own",
                percentile(50, [&](size_t i) { return 1 + truths[i].standardError() / (truths[i].mean() + kDark); }),
                "x");
    if (bake.firstLight.layout) figures.add("error/median at first light", errorOf(bake.firstLight, 50), "x");
    figures.add("error/median", errorOf(bake.finished, 50), "x");
    figures.add("error/90th percentile", errorOf(bake.finished, 90), "x");
}

}  // namespace lt::cli
