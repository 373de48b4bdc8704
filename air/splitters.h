#pragma once

#include "air/walls.h"

namespace lt {

/// In place of a wall's kind: it splits the air and stops nothing.
constexpr uint kFin = 5;

/// A triangle or a rectangle along which space is cut.
struct Splitter {
    std::array<vec3, 4> corners;
    vec4 plane;
    uint kind;

    std::span<const vec3> polygon() const { return {corners.data(), kind == kFin ? 4u : 3u}; }
};

/// The walls, and then fins that reach from their rims across whatever gap lies there. So the air is always cut where
/// it is narrowest, and no convex piece of it runs right through a slit.
std::vector<Splitter> findSplitters(const Walls& walls);

}  // namespace lt
