#pragma once

#include <vector>

#include "geometry/geometry.h"

namespace lt {

/// Convex, with its corners in order.
using Polygon = std::vector<vec3>;

/// The part of the polygon above the plane.
Polygon clipPolygon(std::span<const vec3> polygon, vec4 plane);

/// The mean of its corners.
vec3 centreOf(std::span<const vec3> polygon);

/// Its normal times its area.
vec3 areaNormalOf(std::span<const vec3> polygon);

inline vec4 planeThrough(vec3 point, vec3 normal) {
    return {normal, -dot(dvec3{normal}, dvec3{point})};
}

}  // namespace lt
