// Packs the cells into their six bytes each, or with COLOR their six colours: from their sums, or with FILTER from the
// words so far. A thread takes two cells.
#include "bake/gpu/cells.glsl"

layout(std430, binding = kOutputSlot) writeonly buffer Words { uint words[]; };

uniform uint cellCount;
uniform uint pass;
uniform float varianceLeft;
uniform bool isEarly;

CellFaces facesOf(uint cell) {
#ifdef FILTER
    return filteredFaces(cell, varianceLeft, isEarly);
#else
    return facesOfCell(cell, pass);
#endif
}

void main() {
    uint pair = threadIndex();
    if (2u * pair >= cellCount) return;
    uvec2 codes[2] = uvec2[](uvec2(0u), uvec2(0u));
    for (uint cell = 2u * pair; cell < min(2u * pair + 2u, cellCount); ++cell) {
        CellFaces faces = facesOf(cell);
#ifdef COLOR
        for (uint face = 0u; face < 6u; ++face) words[6u * cell + face] = encodeColor(faces.values[face]);
#else
        codes[cell & 1u] = encodeCell(faces);
#endif
    }
#ifndef COLOR
    uvec3 three = joinCells(codes[0], codes[1]);
    for (uint i = 0u; i < 3u; ++i) words[3u * pair + i] = three[i];
#endif
}
