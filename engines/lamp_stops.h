#pragma once

#include "base/progress.h"
#include "base/settings.h"
#include "engines/movers.h"
#include "engines/room_fill.h"
#include "level/trace/tracer.h"
#include "lsao/bake.h"

namespace lt {

/// A point of the way that a lamp or an emissive surface takes.
struct Stop {
    vec3 position;
    vec3 direction;  ///< of a spot, or the mean of the surface's normals; a lamp that shines all round has none
    AreaId area;
    double time = 0;  ///< of the animations
};

/// A bake in which each lamp and each emissive surface that moves has its light at several stops along its way. An
/// engine blends the two nearest, as it cannot bake again.
struct StoppedBake {
    struct Source {
        bool isLamp;
        size_t number;  ///< in Level::lamps, or among the movers
        size_t stop;
        int group;  ///< its own, in Scene::lampGroups
    };

    /// Of one lamp or mover.
    struct Stops {
        std::vector<Stop> stops;  ///< the first is where it is at the start. A mover that does not glow has none
        /// By lamp group, if it goes anywhere else. Otherwise it has no other stop, and is baked with the rest.
        std::map<int, vec3> fluxes;

        bool travels() const { return !fluxes.empty(); }
    };

    Bake bake;
    std::vector<Stops> ofLamps;  ///< by Level::lamps
    std::vector<Stops> ofMovers;
    /// By mover, where its glow is with the scene at rest.
    std::vector<Stop> atRest;
    /// Each stop has lamp groups of its own in the bake. This goes by their names.
    std::map<std::string, Source> sourceOfGroup;
    std::vector<RoomFill> fills;  ///< by area; empty if no source travels
};

/// The bake is the level's, with its colour layers.
StoppedBake bakeLampStops(const Level& level, const Tracer& tracer, const Bake& bake, std::span<const Mover> movers,
                          const RenderSettings& settings, const Progress& progress);

}  // namespace lt
