#pragma once

#include "level/ids.h"
#include "scene/scene.h"

namespace lt {

/// Where an instance has its shape from. A copy is the same mesh, moved and turned about the vertical, so its triangles
/// have the original's order, and whatever is found of the one's shape holds for the other's.
struct Original {
    InstanceId instance{};  ///< its own, if it is the first of its shape
    dmat4 copyFromOriginal{1};
};

/// By instance. Only static ones have copies.
std::vector<Original> findOriginals(const Scene& scene);

}  // namespace lt
