#include "render/geometry/material.glsl"

layout(location = 0) uniform uint withNormalMaps;

layout(location = 0) out uvec4 words;
layout(location = 1) out vec3 emissive;

void main() {
    vec4 base = readBaseColor();
    SurfacePoint surface = readSurface(base.rgb, withNormalMaps != 0u);
#ifdef HOLES
    if (base.a < material.emissive.w) discard;
#endif
    words = packSurface(surface);
    emissive = surface.emissive;
}
