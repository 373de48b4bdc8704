#pragma once

#include "level/trace/tracer.h"

namespace lt {

/// Of the exterior's patches, the parts that need fine cells: all but the ground far from anything that stands on it.
/// Light changes slowly there, so the coarse cells do. A small level keeps all its patches.
std::vector<Triangle> withoutOpenGround(std::vector<Triangle> patches, const Level& level, const Tracer& tracer,
                                        float cellSize);

}  // namespace lt
