#pragma once

#include <set>

#include "base/json.h"
#include "base/settings.h"
#include "level/trace/tracer.h"

namespace lt {

/// A node that an add-on follows, as panes or emissive surfaces move with it.
struct Mover {
    int node;
    std::set<int> joints;  ///< the nodes and bones that ride on it, and have such surfaces
};

/// A moving room's own level has none, as its things are the outer level's too.
std::vector<Mover> findMovers(const Scene& scene);

/// For a moving room of the level: the share of the sun on each of its portals, at points along its way.
Json describeSunOnWay(const Tracer& tracer, size_t room, const RenderSettings& settings);

}  // namespace lt
