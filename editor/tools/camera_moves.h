#pragma once

#include "level/trace/tracer.h"
#include "render/camera.h"
#include "render/playback/looks.h"
#include "scene/tags/volume_edits.h"

namespace lt::viewer {

/// The camera eases from each key to the next.
struct CameraKey {
    float seconds;  ///< since the key before it
    Camera camera;
};
using CameraMove = std::vector<CameraKey>;

/// Where the move is after some time. Nothing once it is over.
std::optional<Camera> cameraOn(const CameraMove& move, float seconds);

// Each of these throws InputError if the level has no place for it.

/// Where a person would stand to see a room or a scene box from inside, or a portal from its room.
Camera cameraFor(const Level& level, const Tracer& tracer, const SceneBoxes& boxes, const VolumeRef& volume);

/// In the box, it faces the distant view until the glow has built up, and then swings away at 180 degrees a second.
CameraMove swingIn(const Level& level, const Tracer& tracer, const SceneBoxes& boxes, int box, const Look& look);

/// It waits outside the box, and walks in through the door that is nearest to `near`.
CameraMove walkInto(const Level& level, const Tracer& tracer, const SceneBoxes& boxes, int box, vec3 near);

}  // namespace lt::viewer
