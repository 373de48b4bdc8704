#pragma once

#include "level/level.h"

namespace lt {

/// By area, the triangles that face it and stop light. The exterior gets only those that touch `outdoors`.
std::vector<std::vector<Triangle>> patchesByArea(const Level& level, const Box& outdoors = {});

/// A point of a surface.
struct PatchPoint {
    vec3 point, normal;
};

/// Evenly over the patches, one for each `areaEach` square metres. `sample` gives points of the unit square, which
/// place them within their triangles.
std::vector<PatchPoint> spreadPoints(std::span<const Triangle> patches, double areaEach,
                                     const std::function<vec2()>& sample);

double surfaceOf(std::span<const Triangle> patches);

}  // namespace lt
