#pragma once

#include "level/trace/tracer.h"
#include "render/camera.h"

namespace lt {

/// Trails a character on a boom that walls shorten. It moves in fixed steps of its own, so that it takes one path at
/// any frame rate.
class FollowCamera {
public:
    /// `target` gives the character's middle at a time, and `size` is the character's.
    FollowCamera(const Tracer& tracer, std::function<vec3(double)> target, float size, double time);

    /// With `guard`, the camera holds still while the character is flung about. Times must not go back.
    Camera advanceTo(double time, bool guard);

    /// Radians that the user adds to the boom's yaw and pitch.
    void orbit(vec2 turn);

    /// Whether the last advance saw the character jump to another place.
    bool snapped() const { return snapped_; }
    /// How firmly the guard holds the camera, from 0 to 1.
    float hold() const { return hold_; }

private:
    struct Boom {
        vec3 focus{0};
        float yaw = 0;
        float length = 0;
    };

    void snap();
    void step(bool guard);
    vec3 backwards(float yaw) const;
    float roomFor(const Boom& boom) const;

    const Tracer& tracer_;
    std::function<vec3(double)> target_;
    float size_;
    int64_t steps_;
    vec2 orbit_{0, 0.2f};
    Boom before_, now_;
    vec3 lastTarget_{0};
    vec3 meanVelocity_{0};
    float meanSpeed_ = 0;
    float hold_ = 0;
    bool flung_ = false;
    bool snapped_ = false;
};

}  // namespace lt
