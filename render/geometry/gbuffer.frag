#include "level/facets.glsl"
#include "render/geometry/material.glsl"

#ifdef MESH_COLORS
const bool isLit = false;
#else
uniform bool isLit;
#endif

layout(location = 0) out uvec4 words;
layout(location = 1) out vec3 emissive;

#ifdef MESH_COLORS
layout(location = 6) in vec3 cornerWeights;
layout(location = 7) flat in uint isTurned;

/// In place of the material's, for the wireframe and the back faces.
vec3 meshColor() {
    vec3 pixels = cornerWeights / max(fwidth(cornerWeights), 1e-9);  // from each edge
    if (frame.shading == kWireframeShading) return mix(vec3(0.02), vec3(0.6), smoothstep(0.2, 1.1, min(pixels.x, min(pixels.y, pixels.z))));
    if (gl_FrontFacing == (isTurned == 0u)) return vec3(0.2, 0.33, 0.75);  // as the file has it, before any piece was put right
    return isTurned == 0u && sidesAndBone.y != kHiddenArea ? vec3(0.5, 0.25, 0.7) : vec3(0.9, 0.05, 0.04);
}
#endif

void main() {
    vec4 base = readBaseColor();
    SurfacePoint surface = readSurface(base.rgb, isLit);
#ifdef MESH_COLORS
    surface.baseColor = meshColor();
    surface.normal = surface.faceNormal;
#endif
#ifdef HOLES
    if (isHole(base.a, isLit)) discard;
#endif
    words = packSurface(surface);
    emissive = surface.emissive;
}
