// Steps 1 and 2: lights each sample, and adds it to the distant view or the near scene.
#include "render/lighting/pinholes.glsl"
#include "render/shadows/contact_shadows.glsl"
#ifdef HAZE
#include "render/haze/haze.glsl"
#endif

layout(binding = 0) writeonly uniform image2D distant;  // in both, alpha is the layer's fraction of the pixel
layout(binding = 1) writeonly uniform image2D near;
layout(binding = 2) writeonly uniform image2D depthAndBone;

vec3 shade(ivec2 pixel, int s, uvec4 words, float depth) {
    if (depth == kSkyDepth) return sky(-towardsEye(relativeAtSample(pixel, s, 1.0)));
    SurfacePoint surface = unpackSurface(words, texelFetch(gEmissive, pixel, s).rgb);
    if (frame.hasContactShadows != 0u) surface.occlusion *= contactShadow(pixel, depth, luminance(surface.baseColor));
    Lit lit = light(surface, relativeAtSample(pixel, s, depth));
    vec3 color = mix(lit.diffuse + lit.specular, lit.haze.rgb, lit.haze.a);
    return any(isnan(color)) ? vec3(0.0) : clamp(color, 0.0, 1000.0);
}

void main() {
    ivec2 pixel = threadPixel();
    if (any(greaterThanEqual(pixel, imageSize(near)))) return;
    uvec4 words[SAMPLES];
    float depths[SAMPLES];
    uint left = (1u << SAMPLES) - 1u;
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
        GSample own = withoutPinhole(fetchSample(pixel, s), pixel, s, imageSize(near));
        for (int t = 0; t < SAMPLES; ++t) {
            if (t == s) depths[t] = own.depth;
            if (t == s) words[t] = own.words;
        }
    }
    for (int s = 0; s < SAMPLES; ++s) nearest = vec2(min(nearest.x, depths[s]), max(nearest.y, float(words[s].w >> 21u & kBoneMask)));

    // Samples of one fragment are lit once.
    vec4 distantSum = vec4(0.0);
    vec4 nearSum = vec4(0.0);
    float nearCover = 0.0;
    while (left != 0u) {
        int first = findLSB(left);
        uvec4 own = words[0];
        float depth = depths[0];
        vec2 cover = vec2(0.0);  // of the distant view and of the near scene
        for (int s = 0; s < SAMPLES; ++s) {
            if (s == first) own = words[s];
            if (s == first) depth = depths[s];
            if ((left >> s & 1u) == 0u || (s != first && (words[s] != own || abs(depths[s] - depth) > 0.02 * depth))) continue;
            float fraction = distantFraction(depths[s]);
            cover += vec2(fraction, 1.0 - fraction);
            left &= ~(1u << s);
        }
        vec4 color = vec4(shade(pixel, first, own, depth), 1.0);
#ifdef HAZE
        if (haze.thickness != vec2(0.0)) color.rgb = throughHaze(color.rgb, pixel, relativeAtSample(pixel, first, min(depth, kHazeReach)), depth);
#endif
        distantSum += color * cover.x;
        nearSum += color * cover.y / (1.0 + luminance(color.rgb) * frame.resolveExposure);  // or one bright sample would make the pixel white
        nearCover += cover.y;
    }
    imageStore(distant, pixel, vec4(distantSum.rgb / max(distantSum.a, 1e-20), distantSum.a / float(SAMPLES)));
    imageStore(near, pixel, vec4(nearSum.rgb / max(nearSum.a, 1e-20), nearCover / float(SAMPLES)));
    imageStore(depthAndBone, pixel, vec4(nearest, 0.0, 0.0));
}
