// Where a view ray is in haze, and what the haze does to a sample.
#include "render/lighting/baked_light.glsl"
#include "render/haze/haze_constants.glsl"

layout(std140, binding = kHazeBlock) uniform HazeBlock { HazeConstants haze; };
layout(binding = kHazeUnit) uniform sampler2D hazeLight;  // the mean light of the air along a ray, and the ray's depth

/// No haze lies further away, in metres.
const float kHazeReach = 2000.0;

/// Along a unit direction from the eye: where the haze begins, where it ends, and the optical depth between.
vec3 hazeAlong(vec3 direction, float reach) {
    vec3 span = vec3(kHazeReach, 0.0, 0.0);
    for (int i = 0; i < 2; ++i) {
        vec3 along = mat3(haze.unitFromRelative[i]) * direction;
        vec3 rate = 1.0 / mix(along, vec3(1e-9), lessThan(abs(along), vec3(1e-9)));
        vec3 enters = -haze.unitFromRelative[i][3].xyz * rate - abs(rate);
        vec3 leaves = enters + 2.0 * abs(rate);
        float from = max(max(enters.x, enters.y), max(enters.z, 0.0));
        float to = min(min(leaves.x, leaves.y), min(leaves.z, min(reach, kHazeReach)));
        if (to > from && haze.thickness[i] > 0.0) span = vec3(min(span.x, from), max(span.y, to), span.z + haze.thickness[i] * (to - from));
    }
    return span;
}

/// How much a ray of another depth tells of this one.
float likenessOfDepths(float other, float depth) {
    float apart = abs(other - depth) / (0.1 * depth + 0.05);
    return 1.0 / (1.0 + apart * apart * apart * apart);
}

/// Only the air's light comes from the few rays. How much of it there is, each sample works out for itself, so edges
/// stay sharp.
vec3 throughHaze(vec3 color, ivec2 pixel, vec3 relative, float depth) {
    vec2 at = (vec2(pixel) - float(haze.stride / 2u)) / float(haze.stride);
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 4; ++i) {
        vec2 corner = vec2(i & 1, i >> 1);
        vec4 ray = texelFetch(hazeLight, clamp(ivec2(floor(at) + corner), ivec2(0), textureSize(hazeLight, 0) - 1), 0);
        vec2 weights = 1.01 - abs(fract(at) - corner);
        sum += vec4(ray.rgb, 1.0) * (weights.x * weights.y * likenessOfDepths(ray.a, min(depth, kHazeReach)));
    }
    float reach = length(relative);
    return mix(sum.rgb / max(sum.a, 1e-30), color, exp(-hazeAlong(relative / reach, reach).z));
}
