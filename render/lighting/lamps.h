#pragma once

#include "level/level.h"
#include "render/constants.h"

namespace lt {

/// The lux that make a white surface 1 / pi bright, as Blender exports a sun of strength 1.
constexpr float kLuxAUnit = 683;

/// The level's lamps in a pose: at most kMaxLamps, and then those that are brightest at `eye`.
std::vector<LampConstants> placeLamps(const Level& level, const Pose& pose, vec3 eye);

}  // namespace lt
