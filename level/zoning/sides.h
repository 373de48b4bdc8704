#pragma once

#include "level/level.h"

namespace lt {

/// Gives each side of each surface, and each face of an open portal, the places in front of it. A side is cut along
/// the lines where volumes, portals and other owners' air meet it, so a floor changes area exactly under a wall of no
/// thickness. An `earlier` level of the same geometry gives the sides that the change from it does not reach.
void classifySides(Level& level, const Level* earlier = nullptr);

}  // namespace lt
