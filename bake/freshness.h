#pragma once

#include "lsao/bake.h"
#include "scene/scene.h"

namespace lt {

enum class Freshness {
    Fresh,
    /// Version 0.1.0 hashed the volumes that it inferred, which no later version can make again. The surfaces that such
    /// a bake holds are the scene's; its materials, and props far from the walls, cannot be checked.
    WallsMatch,
    Stale,
};

/// Whether a stored bake was made from the scene, which has only the tags in the user's files.
Freshness freshnessOf(const Bake& bake, const Scene& scene);

/// Whether the bake has volumes besides the scene's own.
bool hasInferredVolumes(const Bake& bake, const Scene& scene);

}  // namespace lt
