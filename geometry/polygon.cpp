#include "geometry/polygon.h"

namespace lt {

Polygon clipPolygon(std::span<const vec3> polygon, vec4 plane) {
    Polygon kept;
    kept.reserve(polygon.size() + 1);
    for (size_t i = 0; i < polygon.size(); ++i) {
        const vec3 from = polygon[i];
        const vec3 to = polygon[(i + 1) % polygon.size()];
        const vec2 heights{heightAbove(plane, from), heightAbove(plane, to)};
        if (heights.x >= 0) kept.push_back(from);
        if (heights.x * heights.y < 0) kept.push_back(mix(from, to, heights.x / (heights.x - heights.y)));
    }
    return kept;
}

vec3 centreOf(std::span<const vec3> polygon) {
    vec3 offset{0};
    for (const vec3 corner : polygon) offset += corner - polygon[0];
    return polygon[0] + offset / float(polygon.size());
}

vec3 areaNormalOf(std::span<const vec3> polygon) {
    vec3 sum{0};
    for (size_t i = 2; i < polygon.size(); ++i) sum += cross(polygon[i - 1] - polygon[0], polygon[i] - polygon[0]);
    return sum / 2.0f;
}

}  // namespace lt
