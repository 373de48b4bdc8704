// Turns the sums of light_surfaces.comp into the light that each cell must give its surfaces. A thread takes one cell.
#include "base/gl/threads.glsl"
#include "bake/cells/cell_state.glsl"
#include "bake/gpu/slots.glsl"
#include "bake/rays/lamp_sums.glsl"
#include "lsao/color_codes.glsl"

layout(std430, binding = kSiteSlot) readonly buffer Sites { CellSite sites[]; };
layout(std430, binding = kOutputSlot) writeonly buffer Words { uint words[]; };
#ifdef TERMS
layout(std430, binding = kTermStartSlot) readonly buffer TermStarts { uint termStarts[]; };
#endif

uniform uint cellCount;
uniform float minSurface;

void main() {
    uint cell = threadIndex();
    if (cell >= cellCount) return;
#ifdef TERMS
    uvec2 terms = uvec2(termStarts[cell], termStarts[cell + 1u]);
#else
    uvec2 terms = uvec2(cell, cell + 1u);
#endif
    float faceArea = sites[cell].size * sites[cell].size;
    for (uint term = terms.x; term < terms.y; ++term) {
        for (uint face = 0u; face < 6u; ++face) {
            vec3 light;
            for (uint c = 0u; c < 3u; ++c) {
                uint at = 2u * (18u * term + 3u * face + c);
                float actual = (float(actualSums[at + 1u]) + float(actualSums[at]) / kWordSteps) * brightest;
                light[c] = actual / max(float(unitSums[18u * cell + 3u * face + c]) / kUnitSteps * faceArea, minSurface);
            }
            words[6u * term + face] = encodeColor(light);
        }
    }
}
