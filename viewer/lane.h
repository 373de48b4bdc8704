#pragma once

#include "render/frame_rate.h"
#include "render/player.h"
#include "render/renderer.h"

namespace lt::viewer {

/// One running picture of the level, with its own frame rate. Two lanes compare two rates.
class Lane {
public:
    explicit Lane(const Tracer& tracer) : player{tracer}, renderer{tracer.level()} {}

    void setBake(const Bake& bake);

    /// Shows every frame that is due by `clock`. With no rate, that is one frame. Says whether the picture changed.
    bool advanceTo(double clock, const RenderSettings& settings, View view, ivec2 size);

    /// Whether the camera or the scene moved in the last frame.
    bool isMoving() const { return sinceMotion_ < 0.3; }

    Player player;
    Renderer renderer;
    std::optional<FrameRate> rate;

private:
    bool show(double clock, const RenderSettings& settings, View view, ivec2 size);

    double clock_ = 0;
    double sinceMotion_ = 1;
    float sinceChange_ = 0;  ///< in the seconds that the blends count
    std::tuple<RenderSettings, View, ivec2, std::array<float, 9>> shown_;
};

}  // namespace lt::viewer
