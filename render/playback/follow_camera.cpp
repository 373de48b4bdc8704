#include "render/playback/follow_camera.h"

namespace lt {
namespace {

constexpr double kStep = 1.0 / 120;
constexpr float kBoomSizes = 2.4f;

/// The fraction of the way that a step goes towards a goal, for a time constant.
float ease(float seconds) {
    return 1 - std::exp(-float(kStep) / seconds);
}

}  // namespace

FollowCamera::FollowCamera(const Tracer& tracer, std::function<vec3(double)> target, float size, double time)
    : tracer_{tracer}, target_{std::move(target)}, size_{size}, steps_{int64_t(time / kStep)} {
    snap();
}

void FollowCamera::snap() {
    const double time = double(steps_) * kStep;
    lastTarget_ = target_(time);
    const vec3 offset = target_(time + 0.5) - lastTarget_;
    now_ = {lastTarget_, std::hypot(offset.x, offset.z) > 0.25f * size_ ? std::atan2(-offset.x, -offset.z) : 0.9f};
    now_.length = roomFor(now_);
    before_ = now_;
    meanVelocity_ = vec3{0};
    meanSpeed_ = hold_ = 0;
    flung_ = false;
    snapped_ = true;
}

void FollowCamera::orbit(vec2 turn) {
    orbit_ = {orbit_.x + turn.x, std::clamp(orbit_.y + turn.y, -1.2f, 1.4f)};
}

vec3 FollowCamera::backwards(float yaw) const {
    return {std::sin(yaw + orbit_.x) * std::cos(orbit_.y), std::sin(orbit_.y),
            std::cos(yaw + orbit_.x) * std::cos(orbit_.y)};
}

float FollowCamera::roomFor(const Boom& boom) const {
    const float wanted = kBoomSizes * size_;
    return std::min(wanted, 0.85f * tracer_.trace(boom.focus, backwards(boom.yaw), 0, 1.2f * wanted).distance);
}

void FollowCamera::step(bool guard) {
    const vec3 target = target_(double(++steps_) * kStep);
    if (distance(target, lastTarget_) > size_) return snap();
    const vec3 velocity = (target - lastTarget_) / float(kStep);
    lastTarget_ = target;
    before_ = now_;

    // Running, however fast it starts, goes somewhere. Being flung about is speed that goes nowhere.
    meanVelocity_ += (velocity - meanVelocity_) * ease(0.35f);
    meanSpeed_ += (length(velocity) - meanSpeed_) * ease(0.35f);
    flung_ = guard && meanSpeed_ - length(meanVelocity_) > (flung_ ? 0.4f : 0.9f) * size_;
    hold_ += (float(flung_) - hold_) * ease(flung_ ? 0.03f : 0.4f);

    const float freedom = (1 - hold_) * (1 - hold_);
    now_.focus += (target - now_.focus) * (ease(0.12f) * freedom);
    if (const float off = distance(target, now_.focus), leash = 0.6f * kBoomSizes * size_; off > leash)
        now_.focus += (target - now_.focus) * ((1 - leash / off) * ease(0.5f));
    const float pace = std::min(std::hypot(meanVelocity_.x, meanVelocity_.z) / size_, 1.0f);
    now_.yaw += std::remainder(std::atan2(-meanVelocity_.x, -meanVelocity_.z) - now_.yaw, 2 * kPi) * ease(0.8f) * pace *
                pace * freedom;
    const float room = roomFor(now_);
    now_.length += (room - now_.length) * ease(room < now_.length ? 0.03f : 0.6f);
}

Camera FollowCamera::advanceTo(double time, bool guard) {
    snapped_ = false;
    while (double(steps_) * kStep < time) step(guard);
    const float t = std::clamp(float(time / kStep - double(steps_ - 1)), 0.0f, 1.0f);
    const vec3 focus = mix(before_.focus, now_.focus, t);
    const vec3 back = backwards(glm::mix(before_.yaw, now_.yaw, t));
    const vec3 eye = focus + back * glm::mix(before_.length, now_.length, t);
    return lookAt(eye, eye - back + vec3{0, 0.1f, 0});
}

}  // namespace lt
