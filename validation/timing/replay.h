#pragma once

#include "render/playback/frame_rate.h"
#include "render/playback/player.h"
#include "render/renderer.h"
#include "validation/timing/luma.h"
#include "validation/timing/verdicts.h"

namespace lt {

/// Plays test moves through the same player and renderer as any other picture, and reads the pixels.
struct Replay {
    const Level& level;
    const Tracer& tracer;
    const Scene& scene;
    Renderer& renderer;
    RenderSettings settings;
    std::vector<FrameRate> rates;

    Luma draw(const Frame& frame, ivec2 size, const RenderSettings& with) const {
        renderer.draw(frame, with, View::Final, size);
        return Luma{renderer.readValues()};
    }

    /// For an effect that is off, or that this scene cannot show.
    static EffectMeasurements unmeasured(const char* effect, const std::string& box, const char* why) {
        return {{{.effect = effect, .box = box, .status = why}}};
    }
};

/// A camera that stands in the air where the box is the one chosen, or where none is.
struct BoxViewpoint {
    int box;
    Camera towardsDistance;
    Camera awayFromIt;
};

/// For each box that has such a place, and for outside them all.
std::vector<BoxViewpoint> findBoxViewpoints(const Level& level, const Tracer& tracer, const SceneBoxes& boxes);

EffectMeasurements measureAfterglow(const Replay& replay, int box, const std::vector<BoxViewpoint>& viewpoints);
EffectMeasurements measureTransition(const Replay& replay, int box, const std::vector<BoxViewpoint>& viewpoints);
EffectMeasurements measureCameraBlur(const Replay& replay, const std::vector<BoxViewpoint>& viewpoints);
EffectMeasurements measureBoneBlur(const Replay& replay);

}  // namespace lt
