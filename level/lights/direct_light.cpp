#include "level/lights/direct_light.h"

#include <glm/gtc/constants.hpp>

#include "level/trace/sampling.h"

namespace lt {

float DirectLight::passing(vec3 from, vec3 direction, float reach, AreaId start, AreaId end, uint random) const {
    if (reach > 0 && tracer_.isBlocked(from, direction, reach, random)) return 0;
    if (needsRoute_ && !tracer_.hasRoute(from, direction, reach + kLampRadius, start, end)) return 0;
    return tracer_.throughDoors(from, direction, reach + kLampRadius, start, end);
}

vec3 DirectLight::fromLamp(const PlacedLamp& lamp, vec3 point, vec3 normal, AreaId area, uint random) const {
    const vec4 arriving = lampAt(lamp.shape, point);
    const float factor = arriving.w * dot(normal, vec3{arriving});
    if (factor <= 0) return vec3{0};
    const float reach =
        lamp.isDirectional() ? kInfinity : std::max(distance(point, lamp.shape.position) - kLampRadius, 0.0f);
    return lamp.color * (factor * passing(point, vec3{arriving}, reach, area, lamp.area, random));
}

vec3 DirectLight::fromLamps(std::span<const PlacedLamp> lamps, vec3 point, vec3 normal, AreaId area) const {
    constexpr int kTries = 8;  // a masked surface stops a ray by chance
    Random random{seedAt(point)};
    vec3 sum{0};
    for (const PlacedLamp& lamp : lamps)
        for (int i = 0; i < kTries; ++i) sum += fromLamp(lamp, point + normal * kLift, normal, area, random.bits());
    return sum / float(kTries);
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
    // A Fibonacci spiral over the cap of directions that the lamp lights.
    const vec2 cone = lamp.shape.cone;
    const float depth = 1 - (cone.x > 0 ? std::max(-cone.y / cone.x, -1.0f) : -1);
    const mat3 axes = frameAround(lamp.shape.direction);
    for (int i = 0; i < count; ++i) {
        const float z = 1 - depth * (float(i) + 0.5f) / float(count);
        const auto angle = float(2 * kPi * glm::fract(i * glm::golden_ratio<double>()));
        const vec3 direction = axes * vec3{std::sqrt(1 - z * z) * vec2{std::cos(angle), std::sin(angle)}, z};
        const Hit hit = tracer_.trace(lamp.shape.position + direction * kLampRadius, direction, hashBits(i));
        const float away = hit.distance + kLampRadius;
        if (hit.kind != Hit::Kind::Front ||
            (needsRoute_ && !tracer_.hasRoute(lamp.shape.position, direction, away, lamp.area, hit.place.area)))
            continue;
        visit({hit, lamp.color * (lampFade(lamp.shape, direction, away) * 2 * kPi * depth / float(count))});
    }
}

std::vector<PlacedLamp> fixedLamps(const Level& level, float intensity) {
    std::vector<PlacedLamp> lamps;
    for (const PlacedLamp& lamp : level.lamps)
        if (!lamp.moves && intensity > 0) lamps.emplace_back(lamp).color *= intensity;
    return lamps;
}

}  // namespace lt
