#pragma once

#include "level/level.h"

namespace lt {

/// A piece of an emissive surface, which shines from its front.
struct Emitter {
    Triangle triangle;
    vec3 radiance;  ///< the mean over it
    AreaId area;
};

/// Of the static surfaces, but for their hidden parts.
std::vector<Emitter> findEmitters(const Level& level);

/// Whether findEmitters() may find any. It takes no time.
bool hasEmissiveSurfaces(const Scene& scene);

}  // namespace lt
