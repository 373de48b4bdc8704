// Beside the depth, writes the area that the sun strikes.
#include "render/material.glsl"
#include "render/places.glsl"

layout(location = 0) out uint area;

void main() {
#ifdef HOLES
    if (readBaseColor().a < material.emissive.w) discard;
#endif
    uint code = codeAt(readSide(), position);
    area = codePortal(code) == 0xffffu ? codeArea(code) : kAnyArea;
}
