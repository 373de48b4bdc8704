// Packs the cells into their six bytes each.
#include "bake/sweep/cells.glsl"

layout(std430, binding = kOutputSlot) writeonly buffer Words { uint words[]; };

uniform uint cellCount;
uniform uint pass;

void main() {
    uint pair = threadIndex();
    if (2u * pair >= cellCount) return;
    uvec3 three = encodePair(pair, cellCount, pass);
    for (uint i = 0u; i < 3u; ++i) words[3u * pair + i] = three[i];
}
