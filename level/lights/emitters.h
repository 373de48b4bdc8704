#pragma once

#include "level/level.h"

namespace lt {

/// A piece of an emissive surface, which shines from its front.
struct Emitter {
    Triangle triangle;
    vec3 radiance;  ///< the mean over it
    AreaId area;
    int group = 0;   ///< in Scene::lampGroups
    int joint = -1;  ///< the node that moves it, if any does
};

/// Of the static surfaces, but for their hidden parts, and of what moves, where the pose has it. What shines into a
/// moving room is that room's.
std::vector<Emitter> findEmitters(const Level& level, const Pose& pose);
/// Only those that move.
std::vector<Emitter> findMovingEmitters(const Level& level, const Pose& pose);

}  // namespace lt
