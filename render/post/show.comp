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
/// Leaves all but the highlights as they are, so that pixels can be measured. Those roll off, by about the same step for
/// each stop, so that a patch of sun keeps its texture and its colour. They pale slowly, and are white at kWhite.
vec3 toneMap(vec3 color) {
    const float kKnee = 0.6;
    const float kWhite = 16.0;
    float peak = max(color.r, max(color.g, color.b));
    if (peak <= kKnee) return color;
    float over = peak - kKnee;
    // The hyperbola takes up the slope of 1 at the knee, and the logarithm carries on to white.
    float mapped = min(kKnee + 0.93 * over / (1.0 + 6.1 * over) + 0.1 * log(1.0 + 0.7 * over), 1.0);
    float pale = min(log(peak / kKnee) / log(kWhite / kKnee), 1.0);
    return mix(color / peak, vec3(1.0), pale * sqrt(pale)) * mapped;
}

vec4 compute(ivec2 pixel) {
    vec3 color = texelFetch(source, pixel, 0).rgb;
    if (mode == kError) return vec4(errorColor(color.r) * relief(pixel), 1.0);
    color = max(color * exposure, 0.0);
    color = mode == kLight ? toneMap(color) : min(color, 1.0);
    return vec4(mix(color * 12.92, 1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, greaterThan(color, vec3(0.0031308))), 1.0);
}
#endif
