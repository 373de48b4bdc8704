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
        for (int i = 0; i < kPoints * kPoints; ++i) {
            const ivec2 across{i % kPoints, i / kPoints};
            const Row& row = rows_[axis][kPoints * cell[u] + across.x + kSide * (kPoints * cell[v] + across.y)];
            if (row.blocked >> kPoints * cell[axis] == 0) continue;
            for (int along = 0; along < kPoints; ++along) {
                const int step = kPoints * cell[axis] + along;
                const int bit = along * kStrides[axis] + across.x * kStrides[u] + across.y * kStrides[v];
                const int ahead = row.surfaces >> step;
                bits.blocked[axis] |= uint64_t(row.blocked >> step & 1) << bit;
                bits.inSolid |= uint64_t{(ahead & -ahead & row.solidBacks >> step) != 0} << bit;
            }
        }
    }
    return bits;
}

}  // namespace lt
