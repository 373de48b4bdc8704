// With VALUES, makes the linear image of a view other than the final one. Without, turns that into 8-bit sRGB.
#include "render/post/colors.glsl"
#include "render/post/image_pass.glsl"

uniform uint mode;  // one of these, as in Renderer::Mode
uniform float exposure;

const uint kLight = 0u;
const uint kLayer = 1u;
const uint kAmbient = 2u;
const uint kAreas = 3u;
const uint kError = 4u;

/// Gives the surface's shape to a flat colour.
float relief(ivec2 pixel) {
    vec3 normal = texelFetch(second, pixel, 0).xyz;
    return normal == vec3(0.0) ? 0.25 : 0.8 + 0.2 * dot(normal, vec3(0.36, 0.8, 0.48));
}

#ifdef VALUES
vec4 compute(ivec2 pixel) {
    vec4 value = texelFetch(source, ivec2(uvOf(pixel) * vec2(textureSize(source, 0))), 0);
    if (mode == kAmbient) return vec4(value.aaa, 1.0);
    if (mode == kAreas) return vec4(pow(areaColor(uint(max(value.a, 0.0))) * relief(pixel), vec3(2.2)), 1.0);
    return vec4(value.rgb * (mode == kLayer ? value.a : 1.0) * exposure, 1.0);
}

#else
/// Leaves all but the highlights as they are, so that pixels can be measured. Those roll off and pale to white.
vec3 toneMap(vec3 color) {
    const float kKnee = 0.6;
    float peak = max(color.r, max(color.g, color.b));
    if (peak <= kKnee) return color;
    float mapped = 1.0 - (1.0 - kKnee) * (1.0 - kKnee) / (peak + 1.0 - 2.0 * kKnee);
    float excess = peak - mapped;
    return min(mix(color * (mapped / peak), vec3(mapped), excess / (excess + 1.6)) + 0.004 * excess, 1.0);
}

vec4 compute(ivec2 pixel) {
    vec3 color = texelFetch(source, pixel, 0).rgb;
    if (mode == kError) return vec4(errorColor(color.r) * relief(pixel), 1.0);
    color = max(color * exposure, 0.0);
    color = mode == kLight ? toneMap(color) : min(color, 1.0);
    return vec4(mix(color * 12.92, 1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, greaterThan(color, vec3(0.0031308))), 1.0);
}
#endif
