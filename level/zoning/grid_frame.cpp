#include "level/zoning/grid_frame.h"

#include <algorithm>
#include <bit>

#include "base/parallel.h"
#include "base/random.h"
#include "scene/pieces.h"

namespace lt {
namespace {

/// A patch that is square to one of a grid's axes.
struct SquarePatch {
    int axis;
    float at;      ///< in cells along that axis
    float facing;  ///< twice its area, with the sign of its normal
};

/// How far from a wall, in cells, lies the air that the wall reads, when the first cell centre in front of it is `gap`
/// cells away. The cell behind that one helps only if it has more than a sliver of air.
float readingDistance(float gap) {
    const float front = (std::max(gap - 0.5f, 0.0f) + gap + 0.5f) / 2;
    return gap < 0.65f ? front : glm::mix(front, (gap - 0.5f) / 2, gap);
}

/// To a tenth of a milliradian, so that the way in which the walls are cut into patches makes no difference.
mat3 rounded(const mat3& axes) {
    constexpr float kSteps = 8192;
    const auto roundedAxis = [&](int i) { return round(axes[i] * kSteps) + 0.0f; };  // the sum has no -0
    const vec3 y = normalize(roundedAxis(1));
    const vec3 x = normalize(roundedAxis(0) - y * dot(y, roundedAxis(0)));
    return {x, y, cross(x, y) * glm::sign(determinant(axes))};
}

}  // namespace

GridFrame fitGrid(std::span<const Triangle> patches, float cellSize, bool keepsAxes) {
    GridFrame frame{.cellSize = cellSize};
    if (!keepsAxes) {
        std::vector<vec3> normals;
        normals.reserve(patches.size());
        for (const Triangle& patch : patches) normals.push_back(patch.doubleAreaNormal());
        frame.axes = rounded(dominantFrame(normals, 2));
    }

    constexpr size_t kEnoughPatches = 200'000;
    constexpr int kShifts = 16;
    std::array<std::array<float, kShifts>, 3> costs{};
    const auto oneIn = uint(patches.size() / kEnoughPatches + 1);
    const auto addIfSquare = [&](size_t i, std::vector<SquarePatch>& walls) {
        const Triangle& patch = patches[i];
        // They are picked by where they lie, so that an edit elsewhere picks the same ones and the grid stays.
        if (hashBits(std::bit_cast<uint>(dot(patch.centre(), vec3{1}))) % oneIn != 0) return;
        const vec3 facing = patch.doubleAreaNormal() * frame.axes;
        const vec3 at = frame.toCells(patch.centre());
        for (int axis = 0; axis < 3; ++axis)
            if (std::abs(facing[axis]) >= 0.99f * length(facing)) walls.push_back({axis, at[axis], facing[axis]});
    };
    const std::vector<SquarePatch> walls = parallelCollect<SquarePatch>(patches.size(), 8192, addIfSquare);
    parallelFor(kShifts, [&](size_t shift) {
        vec3 cost{0};
        for (const auto [axis, at, facing] : walls)
            cost[axis] +=
                std::abs(facing) * readingDistance(glm::fract((float(shift) / kShifts - at) * glm::sign(facing)));
        for (int axis = 0; axis < 3; ++axis) costs[axis][shift] = cost[axis];
    });
    for (int axis = 0; axis < 3; ++axis) {
        // Two shifts suit a symmetrical room equally, and rounding must not choose between them.
        const float enough = 1.0001f * std::ranges::min(costs[axis]);
        for (int shift = 0; shift < kShifts; ++shift)
            if (costs[axis][shift] <= enough) frame.offset[axis] = float(shift) / kShifts * cellSize;
    }
    return frame;
}

}  // namespace lt
