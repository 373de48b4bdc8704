#pragma once

#include "editor/dynamic_resolution.h"
#include "editor/tools/camera_moves.h"
#include "editor/tools/walker.h"
#include "editor/view_instance.h"

namespace lt::viewer {

/// The picture of the workbench's level: its camera, clock and view. It needs OpenGL, and no window.
class Viewport {
public:
    /// The workbench must have a level to show, or a preview of one.
    explicit Viewport(const Workbench& bench);

    /// Takes up the level that is now on show, as update() does first.
    void followLevel();
    /// Lets `seconds` pass and draws what is due. Says whether the picture changed.
    bool update(double seconds, ivec2 size);

    ViewInstance& instance() { return *instances_.front(); }
    const Camera& camera() { return instance().player.frame().camera; }
    void chooseCamera(const std::string& name);
    void moveCamera(const Camera& camera, bool cut = false);
    void flyTo(const Viewpoint& viewpoint) { flyTo(lookAt(viewpoint.eye, viewpoint.target)); }
    void flyTo(const Camera& there);
    /// It cuts to the first key. Any other use of the camera ends it.
    void play(CameraMove move);
    bool isPlayingMove() const { return !move_.empty(); }
    /// Flies to where the ball fills the picture. It keeps its heading, and looks down at the ball.
    void frame(vec3 centre, float radius);
    void turnFollower(vec2 turn);
    void setPaused(bool paused);
    void seek(double time);

    /// Puts the camera on its feet: where it is if that is near a floor, and else in the room that it looks at. Any
    /// other use of the camera ends the walk. Throws InputError if there is nowhere to stand.
    void startWalk();
    void endWalk() { walker_.reset(); }
    bool isWalking() const { return walker_.has_value(); }
    /// Goes on for a moment, and opens the doors on the way. `velocity` is level, in metres a second.
    void walk(vec3 velocity, glm::quat rotation, float seconds);

    /// Sets how open a door is, whatever its animation does. With `swings`, it takes a moment to get there.
    void setDoor(size_t door, float fraction, bool swings = false);
    /// Gives the doors back to their animations and their first state.
    void releaseDoors() { doors_.clear(); }
    bool hasChosenDoors() const { return !doors_.empty(); }
    bool isSwingingDoors() const;
    /// By door, as the picture shows them.
    const std::vector<float>& doors() { return instance().player.frame().doors; }
    /// Those, and then the moving rooms', as setDoor() numbers them.
    std::vector<float> allDoors();

    /// A second instance, in lockstep with the first at another rate; or none.
    void compareWith(std::optional<FrameRate> rate);
    ViewInstance* secondInstance() { return instances_.size() > 1 && !pinned_ ? instances_.back().get() : nullptr; }
    const gl::Texture& difference() const { return difference_; }
    /// Of the last few seconds: each instance's mean brightness, and their mean difference.
    const std::deque<vec3>& history() const { return history_; }

    /// Keeps the level, the light, the settings and the view as they now are, in a second instance for the wipe.
    void setPinned(bool pinned);
    /// The same with another state.
    void pin(ViewState pinned);
    ViewInstance* pinnedInstance() { return pinned_ ? instances_.back().get() : nullptr; }
    const std::optional<ViewState>& pinned() const { return pinned_; }

    /// Of each side of the last picture, to the size that was asked for. It is under 1 only while the picture moves.
    float scale() const { return scale_; }

    View view = View::Final;
    ReferenceKind referenceKind = ReferenceKind::Portal;
    float cutHeight = kInfinity;
    /// A scene box, and a look that is being tried in place of its own. The wipe's side A keeps the old one.
    std::optional<std::pair<VolumeRef, Look>> triedLook;
    /// Likewise for a lamp of that level, and for some lamp groups.
    std::pair<std::shared_ptr<const ReadyLevel>, std::shared_ptr<const PlacedLamp>> triedLamp;
    LampFactors triedFactors;
    Visibility visibility;
    Cutaway cutaway() const { return {cutHeight, visibility.instances()}; }
    ViewState state() const;

private:
    void tryLamps(ViewInstance& shown) const;
    void advanceMove(double seconds);
    void swingDoors(double seconds);
    void compareInstances();

    const Workbench& bench_;
    std::vector<std::unique_ptr<ViewInstance>> instances_;
    std::optional<ViewState> pinned_;
    double clock_ = 0;
    DynamicResolution resolution_;
    float scale_ = 1;
    bool hasDrawn_ = false;

    struct ChosenDoor {
        float fraction;
        float goal;
    };
    std::map<size_t, ChosenDoor> doors_;

    std::optional<Walker> walker_;
    CameraMove move_;
    float sinceMoveStart_ = 0;
    gl::Texture difference_;
    std::deque<vec3> history_;
};

}  // namespace lt::viewer
