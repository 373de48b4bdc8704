// The atlas of the probes' maps. The outer texels of a map lie on the octahedron's seam, so it needs no border.
#include "render/reflections/probe_constants.glsl"

layout(binding = kProbeUnit) uniform sampler2D probeAtlas;

/// The angle that a texel spans, times the map's side: the root of 4 pi. Each map is blurred by about that.
const float kProbeTexelAngle = 3.545;

vec2 foldOctahedron(vec2 at) {
    return (1.0 - abs(at.yx)) * mix(vec2(-1.0), vec2(1.0), greaterThanEqual(at, vec2(0.0)));
}

/// From -1 to 1.
vec2 mapPointOf(vec3 direction) {
    direction /= abs(direction.x) + abs(direction.y) + abs(direction.z);
    return direction.y >= 0.0 ? direction.xz : foldOctahedron(direction.xz);
}

vec3 directionOf(vec2 mapPoint) {
    float y = 1.0 - abs(mapPoint.x) - abs(mapPoint.y);
    vec2 xz = y >= 0.0 ? mapPoint : foldOctahedron(mapPoint);
    return normalize(vec3(xz.x, y, xz.y));
}

/// The first texel of the map with that side.
vec2 mapCorner(float row, float side) {
    float sharpest = 0.5 * float(textureSize(probeAtlas, 0).x);
    return vec2(2.0 * (sharpest - side), row * sharpest);
}

/// In place of a side: the map after the smallest, and of its size, holds what a cell at the probe would.
const float kCellMap = 0.5 * float(kSmallestProbeSide);

vec3 readProbe(float row, float side, vec2 mapPoint) {
    vec2 texel = mapCorner(row, side) + 0.5 + (0.5 + 0.5 * mapPoint) * (max(side, float(kSmallestProbeSide)) - 1.0);
    return textureLod(probeAtlas, texel / vec2(textureSize(probeAtlas, 0)), 0.0).rgb;
}
