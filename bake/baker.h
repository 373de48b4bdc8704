#pragma once

#include "base/settings.h"
#include "level/trace/tracer.h"
#include "lsao/bake.h"

namespace lt {

struct CellPlan;
struct BakeMemory;

struct BakeHooks {
    Progress progress;
    /// Given the light so far, a few times a second.
    std::function<void(Bake)> onSnapshot;
    std::function<void(const std::string&)> warn;
    /// The passes before the first snapshot. Each adds a bounce; after three, rooms are worth looking at.
    int passesBeforeSnapshot = 1;
    /// If the caller keeps some for the next run, such as that of the colour layers.
    BakeMemory* memory = nullptr;
    /// In place of planCells(), if the caller has a quicker way to the same plan. It is called on another thread.
    std::function<std::shared_ptr<const CellPlan>()> plan;
};

struct BakeResult {
    Bake bake;
    GeneratorKind generator = GeneratorKind::Trace;
    int bounces = 0;
    double lines = 0;  ///< summed over the cells
    double seconds = 0;
    std::vector<std::pair<const char*, double>> stageSeconds;
    size_t keptCells = 0;
    size_t listBytes = 0;
};

/// Those that made it. Throws InputError.
BakeSettings settingsOf(const Bake& bake);

/// Whether the two differ only in their areas and portals, in a way that lets the later one keep cells of the earlier.
bool mayKeepCells(const Bake& earlier, const Bake& later);

/// Bakes the ambient; bakeColorLayers() then adds the rest of the light.
/// Uses this thread's OpenGL context, or makes one, if the settings ask for the sweep; with no OpenGL 4.5 it traces.
/// Throws Cancelled if the progress hook returns false.
/// Given a finished `earlier` bake that differs only in areas and portals, it bakes only what those can affect.
/// That bake's colour layers stand in for the new ones.
BakeResult bakeLevel(const Level& level, const Tracer& tracer, const BakeSettings& settings,
                     const BakeHooks& hooks = {}, const Bake* earlier = nullptr);

/// Gives the bake the ambient of those of the level's moving rooms that it lacks, or has in another shape.
void bakeMovingRooms(Bake& bake, const Level& level, const Progress& progress);

}  // namespace lt
