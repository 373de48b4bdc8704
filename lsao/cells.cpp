#include "lsao/cells.h"

#include <algorithm>

namespace lt {

std::vector<LsaoBrick> brickTableOf(const CellLayout& layout) {
    std::vector<LsaoBrick> table{layout.bricks.begin(), layout.bricks.end()};
    table.insert(table.end(), layout.splits.begin(), layout.splits.end());
    return table;
}

std::vector<uint> withCopies(const CellLayout& layout, uint brick) {
    std::vector<uint> bricks{brick};
    for (const LsaoBrick& copy : copiesOf(layout, layout.bricks[brick]))
        bricks.push_back(uint(&copy - layout.bricks.data()));
    return bricks;
}

std::vector<uint> bricksAround(const CellLayout& layout, const LsaoGrid& grid, vec3 position) {
    const ivec3 first{floor(clamp(position, -1e6f, 1e6f))};
    std::vector<uint> bricks;
    for (int corner = 0; corner < 8; ++corner)
        if (const auto brick = brickAt(grid, (first + lsaoCornerOffset(corner)) >> 2))
            std::ranges::copy(withCopies(layout, *brick), std::back_inserter(bricks));
    return bricks;
}

LsaoPortal blendingOf(const Portal& portal) {
    // Wide enough to hide the step between two sets of cells in a wall of no thickness, and narrow enough that each
    // area is read only close to its own air.
    constexpr float kMinHalfWidth = 0.15f;
    constexpr float kMaxHalfWidth = 0.25f;
    const vec3 middle = portal.toWorld({0, 0, portal.middle()});
    const auto axis = [&](int i) { return vec4{portal.axes[i], -dot(portal.axes[i], middle)}; };
    const float halfThroat = (portal.throat.y - portal.throat.x) / 2;
    const auto reach = [&](float clearance) {
        return std::max(std::min(std::clamp(halfThroat, kMinHalfWidth, kMaxHalfWidth), clearance), kLift);
    };
    return {.axisX = axis(0),
            .axisY = axis(1),
            .axisZ = axis(2),
            .halfSize = vec2{portal.halfSize},
            .blend = {-reach(portal.halfSize.z + portal.middle()), reach(portal.halfSize.z - portal.middle())},
            .halfThroat = halfThroat,
            .back = uint(portal.back),
            .front = uint(portal.front)};
}

}  // namespace lt
