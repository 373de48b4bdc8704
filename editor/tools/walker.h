#pragma once

#include "level/trace/tracer.h"

namespace lt::viewer {

/// A person on foot, who falls, climbs steps and slides along walls. Only static surfaces stop them, glass included.
class Walker {
public:
    static constexpr float kEyeHeight = 1.6f;
    static constexpr float kRadius = 0.22f;
    static constexpr float kMaxStep = 0.4f;

    /// They stand on the floor under the point, or fall to it.
    Walker(const Tracer& tracer, vec3 eye);

    /// `velocity` is level, in metres a second. They do not step off an edge that has nothing under it.
    void advance(const Tracer& tracer, vec3 velocity, float seconds);

    /// It follows a step smoothly.
    vec3 eye() const { return feet_ + vec3{0, kEyeHeight + eyeLag_, 0}; }
    vec3 feet() const { return feet_; }

private:
    void step(const Tracer& tracer, vec3 move, float seconds);

    vec3 feet_;
    float fallSpeed_ = 0;
    float eyeLag_ = 0;  ///< metres that the eye has yet to follow the feet
};

/// How far it is down to the first surface; infinite over the void.
float heightOverFloor(const Tracer& tracer, vec3 point);

/// How far it is to a door, if a level way from the eye leads through it.
std::optional<float> distanceToDoor(const Portal& door, vec3 eye, vec3 heading);

}  // namespace lt::viewer
