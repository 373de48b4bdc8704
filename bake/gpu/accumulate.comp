// Adds up each cell's lanes, in a fixed order, and adds the pass to the cell.
#include "bake/gpu/cells.glsl"

layout(std430, binding = kActiveSlot) readonly buffer Active { uint activeCells[]; };
layout(std430, binding = kSumSlot) readonly buffer Sums { CellSums sums[]; };
layout(std430, binding = kOutputSlot) writeonly buffer Reports { CellReport reports[]; };

uniform uint slotCount;
uniform uint laneCount;
uniform float keep;
uniform uint pass;

void main() {
    uint slot = threadIndex();
    if (slot >= slotCount) return;
    CellSums sum = sums[slot];
    for (uint lane = 1u; lane < laneCount; ++lane) {
        for (int i = 0; i < 6 * kChannels; ++i) sum.light[i] += sums[lane * slotCount + slot].light[i];
        for (int face = 0; face < 6; ++face) sum.weight[face] += sums[lane * slotCount + slot].weight[face];
    }
    reports[slot] = accumulatePass(activeCells[slot], sum, keep, pass);
}
