#pragma once

#include "base/progress.h"
#include "base/settings.h"
#include "level/trace/tracer.h"
#include "lsao/bake.h"

namespace lt {

/// A bake in which each lamp that moves has its bounce at several **stops** along its way. An engine blends the two
/// nearest, as it cannot bake again.
struct StoppedBake {
    struct Stop {
        size_t lamp;  ///< in Level::lamps
        size_t index;
    };

    Bake bake;
    /// By Level::lamps. The first is where the lamp is at the start, and one that stays near that has no other.
    std::vector<std::vector<PlacedLamp>> stops;
    /// Each stop has a lamp group of its own in the bake. This goes by that group's name.
    std::map<std::string, Stop> stopOfGroup;
};

/// The bake is the level's, with its colour layers.
StoppedBake bakeLampStops(const Level& level, const Tracer& tracer, const Bake& bake, const RenderSettings& settings,
                          const Progress& progress);

}  // namespace lt
