// Leaves only a depth. It reads no more of a vertex than it must, so the linker drops the rest of mesh.vert.
#ifdef HOLES
#include "render/geometry/material.glsl"

uniform bool isLit;
#endif

void main() {
#ifdef HOLES
    if (isHole(readBaseColor().a, isLit)) discard;
#endif
}
