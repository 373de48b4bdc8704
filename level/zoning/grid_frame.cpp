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

}  // namespace

GridFrame fitGrid(std::span<const Triangle> patches, float cellSize, bool keepsAxes) {
    GridFrame frame{.cellSize = cellSize};
    if (!keepsAxes) {
        std::vector<vec3> normals;
        normals.reserve(patches.size());
        for (const Triangle& patch : patches) normals.push_back(patch.doubleAreaNormal());
        frame.axes = dominantFrame(normals, 2);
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
    for (int axis = 0; axis < 3; ++axis)
        frame.offset[axis] = float(std::ranges::min_element(costs[axis]) - costs[axis].begin()) / kShifts * cellSize;
    return frame;
}

}  // namespace lt
