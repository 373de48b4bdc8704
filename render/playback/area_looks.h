#pragma once

#include "level/level.h"
#include "lsao/bake.h"
#include "scene/tags/new_volume.h"

namespace lt {

/// For each area, a look that leaves it dim but readable, and lets what is seen through its portals blind.
std::vector<Look> looksFromBake(const Bake& bake);

/// A scene box with that look for each area that has none.
std::vector<NewVolume> inferSceneBoxes(const Level& level, const Bake& bake);

}  // namespace lt
