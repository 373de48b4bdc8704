#pragma once

#include <memory>

#include "base/settings.h"
#include "level/lights/lamp.h"
#include "render/camera.h"

namespace lt {

/// Air that has a share of a look's haze.
struct HazeVolume {
    mat4 unitFromWorld{0};  ///< the air is from -1 to 1 along each axis; all zeros make that all air
    float share = 0;
};

/// All that changes from one picture to the next. The renderer reads no clock.
struct Frame {
    Camera camera;
    std::shared_ptr<const Pose> pose;
    std::vector<float> doors;  ///< how open each is; with none given, they stay as they were
    /// The same for each moving room.
    std::vector<std::vector<float>> ridingDoors;
    std::vector<float> lampFactors;  ///< by lamp group; with none given, they stay as they were
    /// It is drawn in place of the level's lamp of its index, while that is being edited.
    std::shared_ptr<const PlacedLamp> triedLamp;
    Look look;
    /// The scene box's air, and during a transition that of the box before.
    std::array<HazeVolume, 2> hazeVolumes{{{.share = 1}, {}}};
    float step = 0;  ///< seconds since the last frame
    bool first = true;
    float cutHeight = kInfinity;  ///< what lies above is not drawn, and still casts its shadow

    /// Where things were `motionSeconds` ago. After a cut they are where they are now.
    Camera previousCamera;
    std::shared_ptr<const Pose> previousPose;
    float motionSeconds = 0;

    /// The motion that a blur spans, as a multiple of the motion since the previous places.
    float blurSpan(const RenderSettings& settings) const {
        return motionSeconds <= 0 ? 0 : settings.timing == Timing::Frames ? 1 : settings.shutterTime / motionSeconds;
    }
};

/// The time by which a frame advances the blends.
inline float blendSeconds(float step, Timing timing) {
    return timing == Timing::Frames ? 1.0f / 30 : step;
}

/// The fraction of the afterglow's history that a frame keeps.
inline float historyKept(const Frame& frame, Timing timing) {
    return frame.first || frame.look.afterglow <= 0
               ? 0
               : std::exp2(-blendSeconds(frame.step, timing) / frame.look.afterglow);
}

}  // namespace lt
