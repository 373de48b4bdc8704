#include "bake/cells/brick_rows.h"

namespace lt {

vec3 BrickRows::Crossing::position() const {
    vec3 point{at};
    const ivec2 across{row % kSide, row / kSide};
    point[(axis + 1) % 3] = float(across.x);
    point[(axis + 2) % 3] = float(across.y);
    return point;
}

void BrickRows::addSurface(const Crossing& crossing, bool isClosedSolid) {
    block(crossing);
    Row& row = rows_[crossing.axis][crossing.row];
    const auto step = int(crossing.at);
    float& nearest = nearest_[crossing.axis][crossing.row][step];
    if ((row.surfaces >> step & 1) != 0 && nearest <= crossing.at) return;
    nearest = crossing.at;
    row.surfaces |= 1 << step;
    row.solidBacks = (row.solidBacks & ~(1 << step)) | int(isClosedSolid && crossing.isBack) << step;
}

BrickRows::CellBits BrickRows::bitsOf(ivec3 cell) const {
    constexpr int kPoints = 4;
    constexpr std::array kStrides{1, kPoints, kPoints * kPoints};
    CellBits bits;
    for (int axis = 0; axis < 3; ++axis) {
        const int u = (axis + 1) % 3;
        const int v = (axis + 2) % 3;
        const int first = kPoints * cell[axis];
        const auto ofCell = [&, gap = kStrides[axis] - 1](uint64_t steps) {
            steps >>= first;
            return (steps & 1) | (steps & 2) << gap | (steps & 4) << 2 * gap | (steps & 8) << 3 * gap;
        };
        for (int i = 0; i < kPoints * kPoints; ++i) {
            const ivec2 across{i % kPoints, i / kPoints};
            const Row& row = rows_[axis][kPoints * cell[u] + across.x + kSide * (kPoints * cell[v] + across.y)];
            if (row.blocked >> first == 0) continue;
            // A solid's back is seen from each step before it, as far as the last that has a surface.
            uint seesBack = row.solidBacks;
            uint isClear = ~uint{row.surfaces};
            for (int steps = 1; steps < kSide; steps *= 2) {
                seesBack |= isClear & seesBack >> steps;
                isClear &= isClear >> steps;
            }
            const int bit = across.x * kStrides[u] + across.y * kStrides[v];
            bits.blocked[axis] |= ofCell(row.blocked) << bit;
            bits.inSolid |= ofCell(seesBack) << bit;
        }
    }
    return bits;
}

}  // namespace lt
