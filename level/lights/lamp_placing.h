#pragma once

#include "level/level.h"
#include "scene/pose.h"

namespace lt {

/// The lamps that give light, at rest. The level must have its facets.
std::vector<PlacedLamp> placeLamps(const Level& level);

/// The level's lamps, with those that move where the pose has them.
std::vector<PlacedLamp> posedLamps(const Level& level, const Pose& pose);

}  // namespace lt
