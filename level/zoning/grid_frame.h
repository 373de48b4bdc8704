#pragma once

#include <vector>

#include "geometry/geometry.h"

namespace lt {

/// How an area's cells lie: cell (i, j, k) is centred on axes * (offset + cellSize * (i, j, k)).
struct GridFrame {
    mat3 axes{1};
    vec3 offset{0};
    float cellSize = 1;

    vec3 toCells(vec3 point) const { return (point * axes - offset) / cellSize; }
    /// How far a cell reaches from its centre along the world's axes.
    vec3 cellReach() const { return (abs(axes[0]) + abs(axes[1]) + abs(axes[2])) * (cellSize / 2); }
    vec3 toWorld(vec3 cells) const { return axes * (offset + cells * cellSize); }
};

/// Turns the cells to the area's dominant walls, unless it `keepsAxes`, and shifts them so that its large walls read
/// air that is close to them.
GridFrame fitGrid(std::span<const Triangle> patches, float cellSize, bool keepsAxes);

}  // namespace lt
