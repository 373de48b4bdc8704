#include "render/geometry/material.glsl"

uniform bool withNormalMaps;

layout(location = 0) out uvec4 words;
layout(location = 1) out vec3 emissive;

void main() {
    vec4 base = readBaseColor();
    SurfacePoint surface = readSurface(base.rgb, withNormalMaps);
#ifdef HOLES
    if (base.a < material.emissive.w) discard;
#endif
    words = packSurface(surface);
    emissive = surface.emissive;
}
