// Beside the depth, writes the area that the sun strikes.
#include "render/geometry/material.glsl"
#include "render/geometry/places.glsl"

layout(location = 0) out uint area;

void main() {
#ifdef HOLES
    if (readBaseColor().a < material.emissive.w || isClearPart()) discard;
#endif
    uint code = codeAt(readSide(), position);
    area = codePortal(code) == 0xffffu ? codeArea(code) : kAnyArea;
}
