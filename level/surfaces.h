#pragma once

#include "level/level.h"

namespace lt {

/// The triangles of the scene's static instances, at rest. None is yet known to be a solid's.
std::vector<Surface> placeSurfaces(const Scene& scene);

}  // namespace lt
