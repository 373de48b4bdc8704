// The veil, and the glow that the final picture gets from it and from the bloom. STAGE picks a pass.
#include "render/post/image_pass.glsl"

/// A cubic B-spline, from four bilinear taps (Sigg and Hadwiger, GPU Gems 2, chapter 20). Unlike one tap, it shows no
/// trace of the texels.
vec3 smoothly(sampler2D image, vec2 uv) {
    vec2 size = vec2(textureSize(image, 0));
    vec2 t = fract(uv * size - 0.5);
    vec2 inner = (4.0 + t * t * (3.0 * t - 6.0)) / 6.0;
    vec2 low = inner + (1.0 - t) * (1.0 - t) * (1.0 - t) / 6.0;
    vec2 a = uv + (inner / low - 1.0 - t) / size;
    vec2 b = uv + (t * t * t / 6.0 / (1.0 - low) + 1.0 - t) / size;
    return mix(mix(textureLod(image, b, 0.0), textureLod(image, vec2(a.x, b.y), 0.0), low.x),
               mix(textureLod(image, vec2(b.x, a.y), 0.0), textureLod(image, a, 0.0), low.x), low.y).rgb;
}

#if STAGE == 1  // what of the composite is brighter than white, at a quarter of its size

/// The excess approaches this many times white, so that the sun's disc does not drown the picture.
const float kMaxExcess = 12.0;

uniform float exposure;
vec4 compute(ivec2 pixel) {
    vec3 sum = vec3(0.0);
    for (int i = 0; i < 16; ++i) {
        vec3 color = texelFetch(source, min(4 * pixel + ivec2(i & 3, i >> 2), textureSize(source, 0) - 1), 0).rgb * exposure;
        float peak = max(max(color.r, color.g), max(color.b, 1.0));
        sum += color * ((peak - 1.0) / peak * kMaxExcess / (kMaxExcess + peak - 1.0));
    }
    return vec4(sum / 16.0, 1.0);
}

#elif STAGE == 2  // that, reduced, and the history, which may be of another size

uniform float kept;
uniform float codesPerUnit;  // of brightness; 0 stores floats
vec4 compute(ivec2 pixel) {
    vec4 mixed = texelFetch(source, pixel, 0);
    if (kept > 0.0) mixed = mix(mixed, textureSize(second, 0) == imageSize(target) ? texelFetch(second, pixel, 0) : textureLod(second, uvOf(pixel), 0.0), kept);
    return codesPerUnit > 0.0 ? round(mixed * codesPerUnit) / codesPerUnit : mixed;
}

#elif STAGE == 3  // an image of the pyramid, and the sum of all that are coarser

uniform float share;  // of the first
vec4 compute(ivec2 pixel) {
    return vec4(mix(smoothly(second, uvOf(pixel)), texelFetch(source, pixel, 0).rgb, share), 1.0);
}

#elif STAGE == 4  // the bloom's mixed image, with the corners of its texels rounded off

vec4 compute(ivec2 pixel) {
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 4; ++i) sum += textureLod(source, uvOf(pixel) + (vec2(i & 1, i >> 1) - 0.5) * 1.6 / vec2(imageSize(target)), 0.0);
    return sum / 4.0;
}

#elif STAGE == 5  // that and the veil

uniform vec3 bloom;  // times its tint
uniform float veil;  // over the exposure
vec4 compute(ivec2 pixel) {
    vec3 glow = vec3(0.0);
    if (bloom != vec3(0.0)) glow += smoothly(source, uvOf(pixel)) * bloom;
    if (veil != 0.0) glow += smoothly(second, uvOf(pixel)) * veil;
    return vec4(glow, 1.0);
}
#endif
