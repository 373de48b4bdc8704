#pragma once

#include <nlohmann/json.hpp>
#include "base/json.h"
#include "level/level.h"

namespace lt {

struct Inference {
    Json volumes = Json::array();  ///< as a side file has them
    size_t areas = 0;
    size_t portals = 0;
};

/// Finds the rooms and the openings that the level's own tags leave out, from its geometry alone.
Inference inferVolumes(const Level& level, const Progress& progress = {});

}  // namespace lt
