#pragma once

#include "level/level.h"

namespace lt {

/// A piece of an emissive surface, which shines from its front.
struct Emitter {
    Triangle triangle;
    vec3 radiance;  ///< the mean over it
    AreaId area;
    int group = 0;      ///< in Scene::lampGroups
    int instance = -1;  ///< if it moves
};

/// Of the static surfaces, but for their hidden parts, and of what moves, where the pose has it. What shines into a
/// moving room is that room's.
std::vector<Emitter> findEmitters(const Level& level, const Pose& pose);

}  // namespace lt
