#pragma once

#include "level/trace/tracer.h"
#include "render/camera.h"
#include "render/playback/looks.h"

namespace lt {

/// A camera that stands in the air where the box is the one chosen, or where none is.
struct BoxViewpoint {
    int box;
    Camera towardsDistance;
    Camera awayFromIt;
};

std::optional<BoxViewpoint> findBoxViewpoint(const Level& level, const Tracer& tracer, const SceneBoxes& boxes, int box);
/// For each box that has such a place, and for outside them all.
std::vector<BoxViewpoint> findBoxViewpoints(const Level& level, const Tracer& tracer, const SceneBoxes& boxes);

}  // namespace lt
