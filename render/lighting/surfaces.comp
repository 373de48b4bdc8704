// For the views that show facts about surfaces: each pixel's point, area, normal and ambient. With LIGHT, the
// luminance of all the baked light takes the ambient's place, and a third image has all the light.
#include "render/lighting/pinholes.glsl"

layout(binding = 0) writeonly uniform image2D pointAndArea;  // the sky's area is -1
layout(binding = 1) writeonly uniform image2D normalAndBaked;
#ifdef LIGHT
layout(binding = 2) writeonly uniform image2D allLight;
#endif

void main() {
    ivec2 pixel = threadPixel();
    if (any(greaterThanEqual(pixel, imageSize(pointAndArea)))) return;
    GSample own = withoutPinhole(fetchSample(pixel, 0), pixel, 0, imageSize(pointAndArea));
    float depth = own.depth;
    vec4 first = vec4(0.0, 0.0, 0.0, -1.0);
    vec4 second = vec4(0.0, 0.0, 0.0, 1.0);
    vec3 third = frame.ambientColor.rgb + frame.zenithColor.rgb * frame.sunLayerColor.w;
    if (depth != kSkyDepth) {
        SurfacePoint s = unpackSurface(own.words, vec3(0.0));
        vec3 relative = relativeAtSample(pixel, 0, depth);
        uint code = codeAt(s.side, airBefore(relative));
        first = vec4(airBefore(relative), code == kHiddenArea || code == kSkyArea ? 0.0 : float(codeArea(code)));
#ifdef LIGHT
        s.roughness = 1.0;
        Lit lit = levelLight(s, relative);
        second = vec4(s.normal, luminance(lit.baked));
        if (code != kSkyArea) third = lit.baked + lit.direct;
        if (code == kSkyArea) first.w = -1.0;
        if (code == kSkyArea) second.w = 1.0;
#else
        second = vec4(s.normal, ambientAt(code, airBefore(relative), s.normal));
#endif
    }
    imageStore(pointAndArea, pixel, first);
    imageStore(normalAndBaked, pixel, second);
#ifdef LIGHT
    imageStore(allLight, pixel, vec4(third, 1.0));
#endif
}
