// Steps 3 to 9 of Shadow of the Colossus' pseudo-HDR. STEP picks one.
#include "render/post/image_pass.glsl"

#if STEP == 3  // the near scene and the distant view

uniform float glare;
uniform float exposure;
layout(binding = 2) uniform sampler2D depthAndBone;

vec4 compute(ivec2 pixel) {
    vec4 near = texelFetch(source, pixel, 0);
    vec4 distant = texelFetch(second, pixel, 0) * vec4(vec3(glare), 1.0);
    // Weighed as they will look, or a pillar's edge against a white sky would be a staircase.
    vec2 weights = vec2(near.a, distant.a) / (1.0 + vec2(luminance(near.rgb), luminance(distant.rgb)) * exposure);
    vec2 depth = texelFetch(depthAndBone, pixel, 0).xy;
    return vec4(min((near.rgb * weights.x + distant.rgb * weights.y) / (weights.x + weights.y), 60000.0),
                depth.y != 0.0 ? kCharacterAlpha : min(1.0 / depth.x, 20.0));
}

#elif STEP == 4  // the distant view

uniform float glare;
uniform float white;  // the brightness at which it saturates
vec4 compute(ivec2 pixel) {
    vec4 distant = texelFetch(source, pixel, 0);
    vec3 color = distant.rgb * glare;
    return vec4(color * min(1.0, white / max(max(color.r, color.g), max(color.b, 1e-20))) * distant.a, 1.0);
}

#elif STEP == 5
// The bilinear kernel, as wide as the target's pixels. Every source pixel then counts the same wherever it lies, so
// a thin bright line does not shimmer as it moves.
vec2 kernelUpTo(vec2 at) {
    at = clamp(at, -1.0, 1.0);
    return at - 0.5 * at * abs(at);
}

vec4 compute(ivec2 pixel) {
    ivec2 size = textureSize(source, 0);
    vec2 reach = max(vec2(size) / vec2(imageSize(target)), 1.0);
    vec2 centre = uvOf(pixel) * vec2(size) - 0.5;
    ivec2 first = ivec2(floor(centre - reach + 0.5));
    ivec2 last = ivec2(ceil(centre + reach - 0.5));
    vec4 sum = vec4(0.0);
    for (int y = first.y; y <= last.y; ++y) {
        for (int x = first.x; x <= last.x; ++x) {
            vec2 weights = kernelUpTo((vec2(x, y) + 0.5 - centre) / reach) - kernelUpTo((vec2(x, y) - 0.5 - centre) / reach);
            sum += vec4(texelFetch(source, clamp(ivec2(x, y), ivec2(0), size - 1), 0).rgb, 1.0) * (weights.x * weights.y);
        }
    }
    return sum / sum.a;
}

#elif STEP == 6  // the reduced image and the stored one

uniform float kept;  // the fraction of the stored image that stays
vec4 compute(ivec2 pixel) {
    vec4 now = texelFetch(source, pixel, 0);
    return kept > 0.0 ? mix(now, texelFetch(second, pixel, 0), kept) : now;
}

#elif STEP == 7  // the mixed image

uniform float codesPerUnit;  // of brightness; 0 stores floats
vec4 compute(ivec2 pixel) {
    vec4 mixed = texelFetch(source, pixel, 0);
    return codesPerUnit > 0.0 ? round(mixed * codesPerUnit) / codesPerUnit : mixed;
}

#elif STEP == 8
vec4 compute(ivec2 pixel) {
    return textureLod(source, uvOf(pixel), 0.0);
}

#elif STEP == 9  // the picture and the enlarged image, or for the final picture the glow of veil.comp

uniform vec3 factor;
uniform float exposure;
vec4 compute(ivec2 pixel) {
    vec3 color = texelFetch(source, pixel, 0).rgb;
    if (factor != vec3(0.0)) color += textureLod(second, uvOf(pixel), 0.0).rgb * factor;
    return vec4(color * exposure, 1.0);
}
#endif
