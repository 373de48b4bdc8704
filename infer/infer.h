#pragma once

#include <nlohmann/json.hpp>
#include "base/json.h"
#include "level/trace/tracer.h"

namespace lt {

enum class InferScope {
    Nothing,
    NewRooms,    ///< air that has no volume, and the portals of new rooms; the faults of the tags are left to be found
    Everything,  ///< also the portals that tagged rooms lack
};

struct Inference {
    Json volumes = Json::array();  ///< as a side file has them
    size_t areas = 0;
    size_t portals = 0;
};

/// Finds the rooms and the openings that the level's own tags leave out, from its geometry alone.
Inference inferVolumes(const Tracer& tagged, InferScope scope, const Progress& progress = {});

}  // namespace lt
