#pragma once

#include "level/zoning/doors.h"
#include "render/frame.h"
#include "render/geometry/bones.h"
#include "render/playback/area_looks.h"
#include "render/playback/follow_camera.h"
#include "render/playback/looks.h"

namespace lt {

/// Turns times into frames: plays the animations, moves the camera, and picks and blends the scene boxes.
class Player {
public:
    /// Starts with the scene's first camera, or else follows its character, or else shows it all.
    Player(const Level& level, const Tracer& tracer);

    /// The scene's own, then "follow" if it has a character, then "overview".
    std::vector<std::string> cameraNames() const;
    /// Empty for a camera that the caller moves.
    const std::string& cameraName() const { return cameraName_; }

    /// Cuts to one of cameraNames(). Throws InputError, whose message offers the `otherNames` too.
    void chooseCamera(const std::string& name, const std::vector<std::string>& otherNames = {});
    /// Takes the camera over.
    void moveCamera(const Camera& camera, bool cut = false);
    /// Where the caller last put it, which a frame may not have shown yet; or else where it is.
    const Camera& steeredCamera() const { return cameraName_.empty() ? freeCamera_ : frame_.camera; }
    FollowCamera* follower() { return follower_ ? &*follower_ : nullptr; }

    /// Cuts to a time of the animations.
    void seek(double animationTime);
    double animationTime() const { return clock_ - lag_; }

    /// The frame at `clock` seconds, which must not go back. A frame of no length repeats the last one's motion.
    const Frame& advanceTo(double clock, const RenderSettings& settings);
    const Frame& frame() const { return frame_; }

    const SceneBoxes& sceneBoxes() const { return boxes_; }
    int activeBox() const { return spot_.box; }
    /// The scene box that the present camera's track, or its character, is in at a time of the animations.
    int boxAt(double time) const { return boxes_.choose(pickerIn(poseAt(scene_, time)), SceneBoxes::kNone); }
    float blendProgress() const { return blend_.progress(); }

    bool paused = false;  ///< stops the animations, and not the blends
    /// A scene box, and a look that is being tried in place of its own.
    std::optional<std::pair<int, Look>> triedLook;
    std::shared_ptr<AreaLooks> areaLooks;  ///< for render.areaLooks
    DoorDriver doors;
    std::vector<float> lampFactors;  ///< by lamp group; at first, as the scene has them

private:
    /// What picks the look.
    struct Spot {
        int box = SceneBoxes::kNone;
        AreaId area = AreaId::Exterior;
        bool isByArea = false;

        bool operator==(const Spot&) const = default;
    };

    void moveThings(double before, const RenderSettings& settings);
    void blendLook(double before, const RenderSettings& settings);
    Spot spotAt(vec3 point, int current, const RenderSettings& settings) const;
    Look lookOf(Spot spot) const;
    void placeHaze(float ownHaze);
    vec3 pickerIn(const Pose& pose) const;

    const Level& level_;
    const Tracer& tracer_;
    const Scene& scene_;
    Skeleton skeleton_;
    SceneBoxes boxes_;
    std::string cameraName_;
    const SceneCamera* sceneCamera_ = nullptr;
    std::optional<FollowCamera> follower_;
    Camera freeCamera_;
    Frame frame_;
    std::map<size_t, float> posedDoors_;  ///< the choices that the frame shows
    double clock_ = 0;
    double lag_ = 0;
    bool cut_ = true;
    float cameraSpeed_ = 0;
    float boneSpeed_ = 0;
    Spot spot_;
    vec3 picker_{0};      ///< where it last was in that spot
    mat4 fadingHaze_{0};  ///< as a HazeVolume has it
    LookBlend blend_;
};

}  // namespace lt
