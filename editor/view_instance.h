#pragma once

#include "editor/tools/visibility.h"
#include "editor/workbench.h"
#include "level/trace/reference.h"
#include "render/playback/frame_rate.h"
#include "render/playback/player.h"
#include "render/renderer.h"

namespace lt::viewer {

/// All that decides an instance's picture, besides the camera and the time.
struct ViewState {
    LitLevel lit;
    Settings settings;
    View view = View::Final;
    ReferenceKind reference = ReferenceKind::Portal;
    HiddenInstances hidden;
};

/// One running picture of the level, with its own frame rate. Two instances compare two rates, or two states.
class ViewInstance {
public:
    /// It takes up the camera and the animation's time of `other`, if there is one.
    ViewInstance(std::shared_ptr<const ReadyLevel> level, double clock, const ViewInstance* other);
    /// It carries on for `earlier` after an edit, and takes its renderer.
    ViewInstance(std::shared_ptr<const ReadyLevel> level, double clock, ViewInstance&& earlier);

    /// Shows every frame that is due by `clock`. With no rate, that is one frame. Says whether the picture changed.
    bool advanceTo(double clock, const ViewState& state, float cutHeight, ivec2 size);

    /// Whether the camera or the scene moved in the last frame.
    bool isMoving() const { return sinceMotion_ < 0.3; }
    /// For each pixel of a view that needs the reference.
    int pathsTraced() const { return pathsTraced_; }

    const std::shared_ptr<const ReadyLevel> ready;
    Player player;
    Renderer renderer;
    std::optional<FrameRate> rate;

private:
    void takeUp(const ViewInstance& other);
    bool show(double clock, const ViewState& state, float cutHeight, ivec2 size);
    void traceReference(const ViewState& state);

    std::shared_ptr<const Bake> bake_;
    std::optional<vec4> looksFor_;  ///< the settings that the areas' looks depend on
    HiddenInstances hidden_;
    double start_;  ///< the clock when the player's was 0
    double clock_;
    double sinceMotion_ = 1;
    float sinceChange_ = 0;  ///< in the seconds that the blends count
    std::tuple<RenderSettings, View, ReferenceKind, float, ivec2, std::array<float, sizeof(Look) / sizeof(float)>>
        shown_;
    bool isTracing_ = false;
    int pathsTraced_ = 0;
    Task reference_;
};

}  // namespace lt::viewer
