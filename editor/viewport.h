#pragma once

#include "editor/view_instance.h"

namespace lt::viewer {

/// The picture of the workbench's level: its camera, clock and view. It needs OpenGL, and no window.
class Viewport {
public:
    /// The workbench must have a level to show.
    explicit Viewport(const Workbench& bench);

    /// Lets `seconds` pass and draws what is due. Says whether the picture changed.
    bool update(double seconds, ivec2 size);

    ViewInstance& instance() { return *instances_.front(); }
    const Camera& camera() { return instance().player.frame().camera; }
    void chooseCamera(const std::string& name);
    void moveCamera(const Camera& camera, bool cut = false);
    void flyTo(const Viewpoint& viewpoint);
    /// Flies to where the ball fills the picture, without turning.
    void frame(vec3 centre, float radius);
    void turnFollower(vec2 turn);
    void setPaused(bool paused);
    void seek(double time);

    /// A second instance, in lockstep with the first at another rate; or none.
    void compareWith(std::optional<FrameRate> rate);
    ViewInstance* secondInstance() { return instances_.size() > 1 && !pinned_ ? instances_.back().get() : nullptr; }
    const gl::Texture& difference() const { return difference_; }
    /// Of the last few seconds: each instance's mean brightness, and their mean difference.
    const std::deque<vec3>& history() const { return history_; }

    /// Keeps the level, the light, the settings and the view as they now are, in a second instance for the wipe.
    void setPinned(bool pinned);
    ViewInstance* pinnedInstance() { return pinned_ ? instances_.back().get() : nullptr; }
    const std::optional<ViewState>& pinned() const { return pinned_; }

    /// By how much the picture is smaller than the window, to keep a slow renderer moving.
    int reduction() const { return reduction_; }

    View view = View::Final;
    ReferenceKind referenceKind = ReferenceKind::Portal;
    float cutHeight = kInfinity;

private:
    ViewState state() const { return {bench_.shown, bench_.live.settings, view, referenceKind}; }
    void followLevel();
    void fly(double seconds);
    void compareInstances();

    const Workbench& bench_;
    std::vector<std::unique_ptr<ViewInstance>> instances_;
    std::optional<ViewState> pinned_;
    double clock_ = 0;
    int reduction_ = 1;
    int movingReduction_ = 1;

    struct Flight {
        Camera from, to;
        float progress = 0;
    };
    std::optional<Flight> flight_;
    gl::Texture difference_;
    std::deque<vec3> history_;
};

}  // namespace lt::viewer
