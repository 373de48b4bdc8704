// Gives the cells that a bake keeps their states. The others have none.
#include "bake/gpu/cells.glsl"

layout(std430, binding = kOutputSlot) readonly buffer Kept { uint keptBytes[]; };  // 1 or 0 for each cell

uniform uint cellCount;

void main() {
    uint cell = threadIndex();
    if (cell < cellCount && (keptBytes[cell / 4u] >> (cell % 4u * 8u) & 1u) != 0u) takeOverCell(cell);
}
