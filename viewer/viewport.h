#pragma once

#include <deque>

#include "bake/reference.h"
#include "viewer/lane.h"
#include "viewer/workbench.h"

namespace lt::viewer {

/// The picture of the workbench's level: its camera, clock and view. It needs OpenGL, and no window.
class Viewport {
public:
    explicit Viewport(const Workbench& bench);

    /// Lets `seconds` pass and draws what is due. Says whether the picture changed.
    bool update(double seconds, ivec2 size);

    Lane& lane() { return lanes_.front(); }
    const Camera& camera() { return lane().player.frame().camera; }
    void chooseCamera(const std::string& name);
    void moveCamera(const Camera& camera, bool cut = false);
    void flyTo(const Viewpoint& viewpoint);
    void orbit(vec2 turn);
    void setPaused(bool paused);
    void seek(double time);

    /// A second lane, in lockstep with the first at another rate; or none.
    void compareWith(std::optional<FrameRate> rate);
    Lane* secondLane() { return lanes_.size() > 1 ? &lanes_.back() : nullptr; }
    const gl::Texture& difference() const { return difference_; }
    /// Of the last few seconds: each lane's mean brightness, and their mean difference.
    const std::deque<vec3>& history() const { return history_; }

    View view = View::Final;
    ReferenceKind referenceKind = ReferenceKind::Portal;
    int pathsTraced() const { return pathsTraced_; }
    /// By how much the picture is smaller than the window, to keep a slow renderer moving.
    int reduction() const { return reduction_; }

private:
    void followLevel();
    void fly(double seconds);
    void traceReference();
    void compareLanes();

    const Workbench& bench_;
    std::shared_ptr<const Tracer> tracer_;
    std::shared_ptr<const Bake> bake_;
    std::deque<Lane> lanes_;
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

    std::optional<ReferenceKind> tracing_;
    int pathsTraced_ = 0;
    Task reference_;
};

}  // namespace lt::viewer
