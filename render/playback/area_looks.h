#pragma once

#include "base/json.h"
#include "level/level.h"
#include "lsao/bake.h"

namespace lt {

/// For each area, a look that leaves it dim but readable, and lets what is seen through its portals blind.
std::vector<Look> looksFromBake(const Bake& bake);

/// A scene box with that look for each area that has none, as a side file has them.
Json inferSceneBoxes(const Level& level, const Bake& bake);

}  // namespace lt
