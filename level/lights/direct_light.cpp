#include "level/lights/direct_light.h"

#include "base/spiral.h"
#include "level/lights/lamp_placing.h"
#include "level/trace/pane_hits.h"
#include "level/trace/sampling.h"

namespace lt {
namespace {

/// How far a ray goes on past a surface before it looks for the next.
constexpr float kStepPast = 2e-4f;

}  // namespace

bool DirectLight::ignores(const PlacedLamp& lamp, const Surface& surface) const {
    const Level& level = tracer_.level();
    return !level.scene->instances[surface.instance].castsShadow ||
           (lamp.fitting != 0 && level.fittings.ofSurface(surface) == lamp.fitting);
}

Hit DirectLight::firstShade(const PlacedLamp& lamp, vec3 from, vec3 direction, float reach, uint random,
                            bool& passedWall) const {
    constexpr int kMaxIgnored = 256;
    float passed = 0;
    for (int i = 0; i < kMaxIgnored && passed < reach; ++i) {
        Hit hit = tracer_.trace(from + direction * passed, direction, random, reach - passed);
        hit.distance += passed;
        if (hit.kind == Hit::Kind::Sky || !ignores(lamp, tracer_.level().geometry->surfaceOf(hit.facet))) return hit;
        passed = hit.distance + kStepPast;
        passedWall = true;
    }
    return {};
}

Hit DirectLight::traceFrom(const PlacedLamp& lamp, vec3 direction, uint random, float reach) const {
    bool passedWall = false;
    Hit hit = firstShade(lamp, lamp.shape.position + direction * kLampRadius, direction, reach - kLampRadius, random,
                         passedWall);
    hit.distance += kLampRadius;
    return hit;
}

vec3 DirectLight::throughPanes(const PlacedLamp& lamp, vec3 from, vec3 direction, float reach) const {
    return tracer_.throughPanes(from, direction, reach, [&](const Surface& surface) { return ignores(lamp, surface); });
}

vec3 DirectLight::fromEmitters(const EmitterTree& emitters, vec3 point, vec3 normal, AreaId area, float spread,
                               Random& random) const {
    const auto sample = emitters.sample(point, area, {spread, random.unit(), random.unit()});
    if (!sample || dot(sample->direction, normal) <= 0) return vec3{0};
    return sample->light * dot(sample->direction, normal) * passing(*sample, point, area, random.bits());
}

vec3 DirectLight::passing(const EmitterTree::Sample& sample, vec3 point, AreaId area, uint random) const {
    const float reach = sample.distance + kLampRadius;
    if (tracer_.isBlocked(point, sample.direction, sample.distance, random) ||
        (needsRoute_ && !tracer_.hasRoute(point, sample.direction, reach, area, sample.area)))
        return vec3{0};
    return vec3{tracer_.throughPanes(point, sample.direction, sample.distance)} *
           (tracer_.throughDoors(point, sample.direction, reach, area, sample.area) * tracer_.lampFactor(sample.group));
}

// The part of the disc that lies in or beyond a wall shines from the middle, so a radius takes no light away.
vec3 DirectLight::shadowTarget(const PlacedLamp& lamp, vec3 point, uint random) const {
    Random chances{random};
    const float out = std::min(lamp.radius, distance(point, lamp.shape.position)) * std::sqrt(chances.unit());
    const float angle = 2 * kPi * chances.unit();
    const vec3 direction =
        frameAround(normalize(lamp.shape.position - point)) * vec3{std::cos(angle), std::sin(angle), 0};
    const bool isClear = traceFrom(lamp, direction, random, out + 2 * kLampRadius).kind == Hit::Kind::Sky;
    return lamp.shape.position + direction * (isClear ? out : 0);
}

vec3 DirectLight::fromLamp(const PlacedLamp& lamp, vec3 point, vec3 normal, AreaId area, uint random) const {
    const vec4 arriving = lampAt(lamp.shape, point);
    const vec3 direction{arriving};
    const float factor = arriving.w * dot(normal, direction) * (lamp.index < 0 ? 1 : tracer_.lampFactor(lamp.group));
    if (factor <= 0) return vec3{0};
    const float away = lamp.isDirectional() ? kInfinity : distance(point, lamp.shape.position);
    const float reach = lamp.castsShadow ? away - kLampRadius : 0;
    const bool isSoft = reach > 0 && lamp.radius > 0 && !lamp.isDirectional();
    const vec3 toTarget = isSoft ? shadowTarget(lamp, point, random) - point : direction;
    const vec3 shadowRay = isSoft ? normalize(toTarget) : direction;
    const float shadowReach = isSoft ? length(toTarget) - kLampRadius : reach;
    bool passedWall = false;
    if (reach > 0 && tracer_.isBlocked(point, shadowRay, shadowReach, random)) {
        const bool mayPass = lamp.fitting != 0 || tracer_.level().geometry->hasShadowlessSurfaces;
        if (!mayPass || firstShade(lamp, point, shadowRay, shadowReach, random, passedWall).kind != Hit::Kind::Sky)
            return vec3{0};
    }
    // A roof that casts no shadow is there to let the sun in.
    const bool isLetIn = passedWall && lamp.isDirectional();
    if (needsRoute_ && !isLetIn && !tracer_.hasRoute(point, direction, away, area, lamp.area)) return vec3{0};
    return lamp.color * (reach > 0 ? throughPanes(lamp, point, direction, reach) : vec3{1}) *
           (factor * tracer_.throughDoors(point, direction, away, area, lamp.area));
}

vec3 DirectLight::fromLamps(std::span<const PlacedLamp> lamps, vec3 point, vec3 normal, AreaId area) const {
    constexpr int kTries = 8;        // a masked surface stops a ray by chance
    constexpr int kSoftTries = 512;  // which tell a penumbra's light to 2%
    Random random{seedAt(point)};
    vec3 sum{0};
    for (const PlacedLamp& lamp : lamps) {
        const int tries = lamp.radius > 0 ? kSoftTries : kTries;
        for (int i = 0; i < tries; ++i)
            sum += fromLamp(lamp, point + normal * kLift, normal, area, random.bits()) / float(tries);
    }
    return sum;
}

vec3 DirectLight::fromAnyLamp(std::span<const PlacedLamp> lamps, vec3 point, vec3 normal, AreaId area,
                              Random& random) const {
    constexpr float kOtherArea = 0.1f;  // a guess at how often another area's lamp is in sight
    thread_local std::vector<float> sums;
    sums.clear();
    float total = 0;
    for (const PlacedLamp& lamp : lamps) {
        const vec4 arriving = lampAt(lamp.shape, point);
        total += std::max(arriving.w * dot(normal, vec3{arriving}), 0.0f) * dot(lamp.color, vec3{1}) *
                 (lamp.area == area ? 1 : kOtherArea);
        sums.push_back(total);
    }
    const auto chosen = size_t(std::ranges::upper_bound(sums, random.unit() * total) - sums.begin());
    if (chosen == sums.size()) return vec3{0};
    const float chance = (sums[chosen] - (chosen > 0 ? sums[chosen - 1] : 0)) / total;
    return fromLamp(lamps[chosen], point, normal, area, random.bits()) / chance;
}

void DirectLight::shootPhotons(const PlacedLamp& lamp, int count,
                               const std::function<void(const Photon&)>& visit) const {
    constexpr int kMaxLit = 16;
    // A Fibonacci spiral over the cap of directions that the lamp lights.
    const vec2 cone = lamp.shape.cone;
    const float depth = 1 - (cone.x > 0 ? std::max(-cone.y / cone.x, -1.0f) : -1);
    const mat3 axes = frameAround(lamp.shape.direction);
    const auto shades = [&](const Surface& surface) { return lamp.castsShadow && !ignores(lamp, surface); };
    for (int i = 0; i < count; ++i) {
        const vec3 direction = axes * spiralOnSphere(i, count, 1, 1 - depth);
        const vec3 flux = lamp.color * (2 * kPi * depth / float(count));
        const vec3 from = lamp.shape.position;
        const auto land = [&](const Hit& hit, float away, vec3 filter) {
            if (hit.kind == Hit::Kind::Front &&
                (!needsRoute_ || tracer_.hasRoute(from, direction, away, lamp.area, hit.place.area)))
                visit({hit, flux * filter * lampFade(lamp.shape, direction, away)});
        };
        // It lights all that it meets, up to the first thing that casts its shadow.
        float passed = kLampRadius;
        float away = 0;
        for (int hits = 0; hits < kMaxLit; ++hits) {
            const Hit hit = tracer_.trace(from + direction * passed, direction, hashBits(i));
            away = passed + hit.distance;
            if (hit.kind == Hit::Kind::Sky) break;
            passed = away + kStepPast;
            land(hit, away, lamp.castsShadow ? throughPanes(lamp, from, direction, away) : vec3{1});
            if (shades(tracer_.level().geometry->surfaceOf(hit.facet))) break;
        }
        for (const PaneHit& pane : tracePanes(tracer_.level(), from, direction, away, std::not_fn(shades)).hits)
            land(pane.hit, pane.hit.distance, pane.filter);
    }
}

std::vector<PlacedLamp> bakedLamps(const Level& level, const Pose& pose, float intensity) {
    std::vector<PlacedLamp> lamps;
    for (const PlacedLamp& lamp : posedLamps(level, pose))
        if (lamp.carrier < 0 && intensity > 0) lamps.emplace_back(lamp).color *= intensity;
    return lamps;
}

}  // namespace lt
