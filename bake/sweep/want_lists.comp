// Starts an empty list in each pixel that a cell will sample. A late pass has only a few dark rooms, all over the
// level, so most pixels then need none.
#include "base/gl/threads.glsl"
#include "bake/cells/cell_state.glsl"
#include "bake/gpu/slots.glsl"
#include "bake/sweep/lists.glsl"
#include "bake/sweep/sample_pixel.glsl"

layout(std430, binding = kActiveSlot) readonly buffer Active { uint activeCells[]; };
layout(std430, binding = kTileSlot) readonly buffer Tiles { ListTile tiles[]; };
layout(std430, binding = kHeadSlot) writeonly buffer Heads { uint heads[]; };
layout(std430, binding = kSiteSlot) readonly buffer Sites { CellSite sites[]; };

uniform uint firstSlot;
uniform uint slotCount;
uniform uint tileCount;

void main() {
    if (threadIndex() >= slotCount) return;
    CellSite site = sites[activeCells[firstSlot + threadIndex()]];
    for (uint t = gl_GlobalInvocationID.z; t < tileCount; t += gl_NumWorkGroups.z) {
        uint head = headOfPixel(tiles[t], pixelOfSample(site, tiles[t]));
        if (head != kNoList) heads[head] = 0u;
    }
}
