// Packs the cells into their six bytes each, or with COLOR their six colours. A thread takes two cells.
#include "lsao/color_codes.glsl"
#include "bake/sweep/cells.glsl"

layout(std430, binding = kOutputSlot) writeonly buffer Words { uint words[]; };

uniform uint cellCount;
uniform uint pass;

void main() {
    uint pair = threadIndex();
    if (2u * pair >= cellCount) return;
#ifdef COLOR
    for (uint cell = 2u * pair; cell < min(2u * pair + 2u, cellCount); ++cell) {
        CellFaces faces = facesOfCell(cell, pass);
        for (uint face = 0u; face < 6u; ++face) words[6u * cell + face] = encodeColor(faces.values[face]);
    }
#else
    uvec3 three = encodePair(pair, cellCount, pass);
    for (uint i = 0u; i < 3u; ++i) words[3u * pair + i] = three[i];
#endif
}
