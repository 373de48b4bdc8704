// The body is an upright cylinder from the knees to the head, which rays feel round. The legs are rays that go down
// from the knees, so all that is lower than those is a step.
#include "editor/tools/walker.h"

namespace lt::viewer {
namespace {

constexpr vec3 kUpward{0, 1, 0};
constexpr float kGravity = 9.81f;
constexpr float kHeadHeight = Walker::kEyeHeight + 0.08f;

struct Contact {
    float distance = kInfinity;
    vec3 normal{0};
};

Contact feel(const Tracer& tracer, vec3 from, vec3 direction, float reach) {
    const Hit hit = tracer.trace(from, direction, 0, reach);
    Contact nearest{hit.distance, hit.normal};
    if (const auto& panes = tracer.level().geometry->paneCaster)
        if (const auto& passed = panes->passagesAlong(from, direction, reach);
            !passed.empty() && passed[0].distance < nearest.distance)
            nearest = {passed[0].distance, -direction};
    return nearest;
}

vec3 levelDirection(int index, int count) {
    const float angle = 2 * kPi * float(index) / float(count);
    return {std::cos(angle), 0, std::sin(angle)};
}

/// The highest floor under the soles, which are wide enough to bridge the gaps between boards.
float floorUnder(const Tracer& tracer, vec3 feet) {
    constexpr int kRays = 8;
    constexpr float kSole = 0.15f;
    const vec3 knee = feet + kUpward * Walker::kMaxStep;
    float drop = feel(tracer, knee, -kUpward, kInfinity).distance;
    for (int i = 0; i < kRays; ++i)
        drop = std::min(drop, feel(tracer, knee + levelDirection(i, kRays) * kSole, -kUpward, kInfinity).distance);
    return knee.y - drop;
}

vec3 clearOfWalls(const Tracer& tracer, vec3 feet) {
    constexpr int kRays = 24;
    constexpr int kHeights = 5;
    constexpr int kRounds = 4;
    constexpr float kFaceOn = 0.95f;
    for (int round = 0; round < kRounds; ++round) {
        Contact nearest{Walker::kRadius - 1e-3f};
        for (int i = 0; i < kRays * kHeights; ++i) {
            const int row = i / kRays;
            const float height = glm::mix(Walker::kMaxStep, kHeadHeight, float(row) / (kHeights - 1));
            const vec3 direction = levelDirection(i, kRays);
            const Contact contact = feel(tracer, feet + kUpward * height, direction, nearest.distance);
            if (contact.distance >= nearest.distance) continue;
            // A wall pushes along its normal, and a corner straight away from itself.
            const bool isWall = -dot(contact.normal, direction) > kFaceOn;
            nearest = {contact.distance, isWall ? normalize(contact.normal * vec3{1, 0, 1}) : -direction};
        }
        if (nearest.normal == vec3{0}) break;
        feet += nearest.normal * (Walker::kRadius - nearest.distance);
    }
    return feet;
}

/// Whether the body meets something flat, such as a table's top or a low lintel, which level rays slip past.
bool meetsLedge(const Tracer& tracer, vec3 feet) {
    constexpr int kRays = 8;
    for (int i = 0; i < kRays; ++i) {
        const vec3 knee = feet + kUpward * Walker::kMaxStep + levelDirection(i, kRays) * (Walker::kRadius / 2);
        if (feel(tracer, knee, kUpward, kHeadHeight - Walker::kMaxStep).distance < kInfinity) return true;
    }
    return false;
}

}  // namespace

Walker::Walker(const Tracer& tracer, vec3 eye)
    : feet_{eye - kUpward * std::min(heightOverFloor(tracer, eye), kEyeHeight)} {
    eyeLag_ = eye.y - feet_.y - kEyeHeight;
}

void Walker::step(const Tracer& tracer, vec3 move, float seconds) {
    constexpr float kEyeHalfLife = 0.06f;
    constexpr float kMaxFallSpeed = 50;
    const vec3 next = clearOfWalls(tracer, feet_ + move);
    if (floorUnder(tracer, next) > -kInfinity && (!meetsLedge(tracer, next) || meetsLedge(tracer, feet_))) feet_ = next;

    eyeLag_ = std::abs(eyeLag_) < 1e-3f ? 0 : eyeLag_ * std::exp2(-seconds / kEyeHalfLife);
    const float floor = floorUnder(tracer, feet_);
    if (floor == -kInfinity) return;
    if (fallSpeed_ == 0 && feet_.y - floor <= kMaxStep) {
        if (std::abs(feet_.y - floor) > 1e-4f) eyeLag_ += std::exchange(feet_.y, floor) - floor;
        return;
    }
    fallSpeed_ = std::min(fallSpeed_ + kGravity * seconds, kMaxFallSpeed);
    feet_.y = std::max(feet_.y - fallSpeed_ * seconds, floor);
    if (feet_.y == floor) fallSpeed_ = 0;
}

// In steps far shorter than the body is wide, so that no frame rate carries it through a wall.
void Walker::advance(const Tracer& tracer, vec3 velocity, float seconds) {
    constexpr float kMaxMove = kRadius / 4;
    constexpr float kMaxSeconds = 1.0f / 60;
    const float steps = std::ceil(std::max(length(velocity) * seconds / kMaxMove, seconds / kMaxSeconds));
    for (int i = 0; i < int(steps); ++i) step(tracer, velocity * (seconds / steps), seconds / steps);
}

float heightOverFloor(const Tracer& tracer, vec3 point) {
    return feel(tracer, point, -kUpward, kInfinity).distance;
}

std::optional<float> distanceToDoor(const Portal& door, vec3 eye, vec3 heading) {
    constexpr float kAside = 0.3f;  // by which the way may miss it
    const vec3 from = door.toLocal(eye - kUpward * (Walker::kEyeHeight / 2));
    const vec3 along = heading * door.axes;
    const float away = (door.middle() - from.z) / along.z;
    if (!(away >= 0) || std::isinf(away)) return {};
    const vec2 off = abs(vec2{from + along * away}) - vec2{door.halfSize};
    return std::max(off.x, off.y) < kAside ? std::optional{away} : std::nullopt;
}

}  // namespace lt::viewer
