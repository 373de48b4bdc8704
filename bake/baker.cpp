#include "bake/baker.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "bake/schedule.h"
#include "bake/sweep/sweep_memory.h"
#include "base/assert.h"
#include "base/error.h"
#include "base/gl/context.h"
#include "scene/scene_hash.h"

namespace lt {
namespace {

/// The sweep, unless the machine cannot run it, or `auto` would be slower with it.
std::unique_ptr<Generator> trySweep(const Level& level, const CellPlan& plan, const BakeSettings& settings,
                                    const BakeHooks& hooks, std::optional<gl::HeadlessContext>& context,
                                    SweepMemory& memory) {
    const bool asked = settings.generator == GeneratorKind::Sweep;
    bool hasGpu = false;
    try {
        if (!gl::hasContext()) context.emplace();
        hasGpu = !gl::isSoftwareRenderer();
        return asked || hasGpu ? makeSweepGenerator(level, plan, settings, memory) : nullptr;
    } catch (const MachineError& error) {
        if (asked && gl::hasContext()) throw;
        if (hooks.warn && (asked || hasGpu || !gl::hasContext()))
            hooks.warn(fmt::format("using the trace generator: {}", error.what()));
        return nullptr;
    }
}

}  // namespace

BakeSettings settingsOf(const Bake& bake) {
    Json recorded = parseJson(bake.settings, "the bake's settings");
    if (recorded.is_object()) recorded.erase(kInferredKey);
    Settings settings;
    applySettings(settings, recorded, "the bake's settings");
    return settings.bake;
}

BakeResult bakeLevel(const Level& level, const Tracer& tracer, const BakeSettings& settings, const BakeHooks& hooks,
                     const Bake* earlier) {
    const Stopwatch clock;
    report(hooks.progress, "placing cells", 0);
    const CellPlan plan = planCells(level, tracer, settings);
    const double placed = clock.seconds();

    std::optional<gl::HeadlessContext> context;
    SweepMemory ownMemory;
    std::unique_ptr<Generator> generator;
    if (settings.generator != GeneratorKind::Trace)
        generator = trySweep(level, plan, settings, hooks, context, hooks.memory ? *hooks.memory : ownMemory);
    Settings used{.bake = settings};
    used.bake.generator = generator ? GeneratorKind::Sweep : GeneratorKind::Trace;
    const bool onGpu = generator && !gl::isSoftwareRenderer();
    if (!generator) generator = makeTraceGenerator(level, tracer, plan, settings);

    Json recorded = settingsToJson(used, "bake.");
    if (level.hasUnsavedVolumes) recorded[kInferredKey] = true;
    const uint64_t surfaceHash = hashSurfaces(*level.scene);
    BakeResult result{.bake = {.origin = level.scene->origin,
                               .areas = level.areas,
                               .layout = plan.layout,
                               .sceneHash = surfaceHash + level.savedVolumeHash,
                               .surfaceHash = surfaceHash,
                               .volumeHash = hashVolumes(*level.scene),
                               .settings = recorded.dump()},
                      .generator = used.bake.generator};
    // With a set number of bounces, light from kept cells would have had too many.
    KeptCells kept;
    if (earlier && earlier->surfaceHash == surfaceHash && earlier->origin == result.bake.origin &&
        settingsOf(*earlier) == used.bake && settings.bounces == kAuto && settings.visAreas) {
        kept = keepCells(*level.areas, plan, *earlier);
        generator->takeOver(kept);
        result.keptCells = size_t(std::ranges::count(kept.isKept, 1));
    }
    const double prepared = clock.seconds();

    double nextSnapshot = 0;
    int passes = 0;
    const auto afterPass = [&] {
        if (!hooks.onSnapshot || ++passes < hooks.passesBeforeSnapshot || clock.seconds() < nextSnapshot) return;
        const Stopwatch cost;
        Bake snapshot = result.bake;
        snapshot.cellWords = generator->cellWords();
        hooks.onSnapshot(std::move(snapshot));
        nextSnapshot = clock.seconds() + std::max(0.1, 10 * cost.seconds());
    };
    const ScheduleTotals totals =
        runSchedule(*generator, plan, cellsWorthLines(plan, kept), settings, onGpu, hooks.progress, afterPass);
    result.bake.cellWords = generator->cellWords();
    LT_ASSERT(result.bake.cellWords.size() == cellWordCount(plan.layout->cellCount));
    result.bounces = totals.bounces;
    result.lines = totals.lines;
    result.seconds = clock.seconds();
    result.listBytes = generator->listBytes();
    result.stageSeconds = {{"placing cells", placed},
                           {"preparing", prepared - placed},
                           {"bouncing", totals.convergenceSeconds},
                           {"refining", result.seconds - prepared - totals.convergenceSeconds}};
    return result;
}

}  // namespace lt
