// Makes one map of a probe. The sharpest comes from the six faces of its cube, and each other from the one before.
#include "base/gl/pixels.glsl"
#include "base/spiral.glsl"
#include "render/reflections/probe_maps.glsl"

layout(binding = 0) writeonly uniform image2D atlas;
layout(binding = 0) uniform sampler2D faces;  // side by side, as ProbeCamera draws them

uniform float row;
uniform float side;

vec3 readFaces(vec3 direction) {
    vec3 size = abs(direction);
    int axis = size.x >= max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
    vec3 at = axis == 0 ? direction.yzx : axis == 1 ? direction.zxy : direction;
    float texels = float(textureSize(faces, 0).y);
    vec2 uv = clamp(0.5 + 0.5 * vec2(-at.x / at.z, at.y / abs(at.z)), 0.5 / texels, 1.0 - 0.5 / texels);
    return textureLod(faces, vec2((uv.x + float(2 * axis + int(at.z < 0.0))) / 6.0, uv.y), 0.0).rgb;
}

/// A Gaussian, with taps along a spiral.
vec3 blurred(vec3 direction) {
    int taps = side > 32.0 ? 12 : 48;
    vec3 across = normalize(cross(direction, abs(direction.y) < 0.9 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0)));
    vec3 sum = vec3(0.0);
    for (int tap = 0; tap < taps; ++tap) {
        float away = 0.9 * kProbeTexelAngle / side * sqrt(-2.0 * log(1.0 - (float(tap) + 0.5) / float(taps)));
        vec2 turn = spiralDirection(tap, 0.0);
        vec3 aside = across * turn.x + cross(direction, across) * turn.y;
        sum += readProbe(row, 2.0 * side, mapPointOf(direction * cos(away) + aside * sin(away)));
    }
    return sum / float(taps);
}

/// As an ambient cube along the probe's axes gives it.
vec3 asInCell(vec3 normal) {
    const int kTaps = 256;
    vec4 sum = vec4(0.0);
    for (int tap = 0; tap < kTaps; ++tap) {
        vec3 direction = spiralOnSphere(tap, kTaps, -1.0, 1.0).xzy;
        sum += vec4(readProbe(row, 16.0, mapPointOf(direction)), 1.0) * dot(max(direction * sign(normal), 0.0), normal * normal);
    }
    return sum.rgb / sum.a;
}

void main() {
    ivec2 texel = threadPixel();
    float texels = max(side, float(kSmallestProbeSide));
    if (any(greaterThanEqual(vec2(texel), vec2(texels)))) return;
    vec3 direction = directionOf(vec2(texel) / (texels - 1.0) * 2.0 - 1.0);
#if defined(SHARPEST)
    vec3 color = readFaces(direction);
#elif defined(CELL)
    vec3 color = asInCell(direction);
#else
    vec3 color = blurred(direction);
#endif
    imageStore(atlas, ivec2(mapCorner(row, side)) + texel, vec4(color, 1.0));
}
