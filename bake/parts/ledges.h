#pragma once

#include "level/trace/tracer.h"
#include "level/zoning/grid_frame.h"

namespace lt {

/// By area, points of its lamps and of its bright emissive surfaces.
std::vector<std::vector<vec3>> findSourcePoints(const Level& level);

/// Facets that carry on each ledge that lies close to one of an area's `sources`. Cells stop at
/// them as they do at walls, and light passes them.
std::vector<Facet> extendLedges(const Tracer& tracer, AreaId area, const GridFrame& frame,
                                std::span<const vec3> sources);

}  // namespace lt
