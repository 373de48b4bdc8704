#pragma once

#include "level/level.h"
#include "scene/pose.h"

namespace lt {

/// Gives the level its sun, its lamps and their fittings. It must have its sides and its moving rooms.
void placeLamps(Level& level);

/// The level with another tagging of its file that differs only in its lamps. It must have no moving rooms.
Level withOtherLamps(Level level, std::shared_ptr<const Scene> scene);

/// What one of the level's lamps would be with other values, in another place.
PlacedLamp triedLamp(const Level& level, int index, const Lamp& lamp, vec3 position, vec3 direction);

/// The level's lamps, with those that move where the pose has them.
std::vector<PlacedLamp> posedLamps(const Level& level, const Pose& pose);

/// Whether each lamp is in the same area at both times of the animations. If not, its bounce is in the wrong room.
bool lampsStayInTheirAreas(const Level& level, double time, double otherTime);

/// Whether a lamp, the sun or an emissive surface may move.
bool hasMovingLights(const Level& level);

}  // namespace lt
