#pragma once

#include "level/level.h"

namespace lt {

class SideCache;

/// Convex, with its corners in order.
using Polygon = std::vector<vec3>;

/// The part of the polygon above the plane.
Polygon clipPolygon(const Polygon& polygon, vec4 plane);

/// Gives each side of each surface, and each face of an open portal, the places in front of it. A side is cut along
/// the lines where volumes, portals and walls meet it, so a floor changes area exactly under a wall of no thickness.
void classifySides(Level& level, SideCache* cache = nullptr);

}  // namespace lt
