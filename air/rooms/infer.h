#pragma once

#include <nlohmann/json.hpp>
#include "level/level.h"
#include "scene/tags/new_volume.h"

namespace lt {

enum class InferScope {
    Nothing,
    NewRooms,    ///< air that has no volume, and the portals of new rooms; the faults of the tags are left to be found
    Everything,  ///< also the portals that tagged rooms lack
};

struct Inference {
    std::vector<NewVolume> volumes;
    size_t areas = 0;  ///< new ones; a volume may also add to a tagged area
    size_t portals = 0;
};

/// Finds the rooms and the openings that the level's own tags leave out. Of the level, it needs only what
/// levelWithAreas() gives. The `owners` have found its rooms.
Inference inferVolumes(const Level& level, const Owners& owners, InferScope scope, const Progress& progress = {});

}  // namespace lt
