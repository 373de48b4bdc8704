// Steps 1 and 2: lights the samples of the distant view, or with NEAR those of the near scene.
#include "render/lighting/pinholes.glsl"
#include "render/lighting/contact_shadows.glsl"

layout(binding = 0) writeonly uniform image2D layer;  // alpha is the layer's fraction of the pixel
layout(binding = 1) writeonly uniform image2D depthAndBone;

vec3 shade(ivec2 pixel, int s, uvec4 words, float depth) {
#ifndef NEAR
    if (depth == kSkyDepth) return sky(-towardsEye(relativeAtSample(pixel, s, 1.0)));
#endif
    SurfacePoint surface = unpackSurface(words, texelFetch(gEmissive, pixel, s).rgb);
    if (frame.hasContactShadows != 0u) surface.occlusion *= contactShadow(pixel, depth, luminance(surface.baseColor));
    Lit lit = light(surface, relativeAtSample(pixel, s, depth));
    vec3 color = mix(lit.diffuse + lit.specular, lit.haze.rgb, lit.haze.a);
    return any(isnan(color)) ? vec3(0.0) : clamp(color, 0.0, 1000.0);
}

void main() {
    ivec2 pixel = threadPixel();
    if (any(greaterThanEqual(pixel, imageSize(layer)))) return;
    uvec4 words[SAMPLES];
    float depths[SAMPLES];
    float fractions[SAMPLES];
    uint left = 0u;
    vec2 nearest = vec2(kSkyDepth, 0.0);
    bool isEdge = SAMPLES == 1;
    for (int s = 0; s < SAMPLES; ++s) {
        GSample own = fetchSample(pixel, s);
        depths[s] = own.depth;
        words[s] = own.words;
        isEdge = isEdge || words[s].z != words[0].z;
    }
    // The loop's end is not a constant, which keeps one copy of its code.
    for (int s = 0; s < (isEdge ? SAMPLES : 0); ++s) {
        GSample own = withoutPinhole(fetchSample(pixel, s), pixel, s, imageSize(layer));
        for (int t = 0; t < SAMPLES; ++t) {
            if (t == s) depths[t] = own.depth;
            if (t == s) words[t] = own.words;
        }
    }
    for (int s = 0; s < SAMPLES; ++s) {
        fractions[s] = distantFraction(depths[s]);
#ifdef NEAR
        fractions[s] = 1.0 - fractions[s];
        nearest = vec2(min(nearest.x, depths[s]), max(nearest.y, float(words[s].w >> 21u & kBoneMask)));
#endif
        if (fractions[s] > 0.0) left |= 1u << s;
    }

    // Samples of one fragment are lit once.
    vec4 sum = vec4(0.0);
    float covered = 0.0;
    while (left != 0u) {
        int first = findLSB(left);
        uvec4 own = words[0];
        float depth = depths[0];
        float fraction = 0.0;
        for (int s = 0; s < SAMPLES; ++s) {
            if (s == first) own = words[s];
            if (s == first) depth = depths[s];
            if ((left >> s & 1u) == 0u || (s != first && (words[s] != own || abs(depths[s] - depth) > 0.02 * depth))) continue;
            fraction += fractions[s];
            left &= ~(1u << s);
        }
        vec3 color = shade(pixel, first, own, depth);
        covered += fraction;
#ifdef NEAR
        fraction /= 1.0 + luminance(color) * frame.resolveExposure;  // or one bright sample would make the pixel white
#endif
        sum += vec4(color, 1.0) * fraction;
    }
    imageStore(layer, pixel, vec4(sum.rgb / max(sum.a, 1e-20), covered / float(SAMPLES)));
#ifdef NEAR
    imageStore(depthAndBone, pixel, vec4(nearest, 0.0, 0.0));
#endif
}
