// Beside the depth, writes the area that the sun strikes, unless DEPTH_ONLY is defined.
#include "render/geometry/material.glsl"
#include "render/geometry/places.glsl"

#ifndef DEPTH_ONLY
layout(location = 0) out uint area;
#endif

void main() {
#ifdef HOLES
    if (isHole(readBaseColor().a, false)) discard;
#endif
#ifndef DEPTH_ONLY
    uint code = codeAt(readSide(), position);
    area = codePortal(code) == 0xffffu ? codeArea(code) : kAnyArea;
#endif
}
