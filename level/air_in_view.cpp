#include "level/air_in_view.h"

#include <map>

#include "level/solids.h"
#include "level/trace/sampling.h"

namespace lt {
namespace {

constexpr int kWalks = 14;
/// A point is given up once this many walks are lost, if the points beside it are hidden. So it is if a room has it: a
/// nook that so few walks leave is dark whichever room lights it, but the exterior would make it shine.
constexpr int kMaxLostWalks = 4;
constexpr int kMaxSteps = 7;

/// A shorter step may run along a groove or inside a wall, where a volume's claim says little.
constexpr float kMinOpenStep = 0.5f;

/// The mean step in a space is four times its volume over its surface: twice the width of a wall's cavity, and over 1 m
/// in the smallest rooms. A space that leads nowhere is hidden, unless it has that and headroom.
constexpr float kMinRoomStep = 0.8f;

}  // namespace

/// The first air along a ray, whose first surface is `free` away.
std::optional<AreaId> AirInView::areaReached(vec3 point, vec3 direction, float free) {
    constexpr float kMaxPortalDistance = 100;
    constexpr std::array kStops{0.3f, 0.8f, 1.8f};
    const auto portalWithin = [&](float reach) {
        asked.add({min(point, point + direction * reach), max(point, point + direction * reach)});
        auto crossed = map_.firstPortalOn({point, point + direction * reach}, true);
        if (crossed) crossed->second *= reach;
        return crossed;
    };
    const float near = std::min(free, kStops.back() + kMinOpenStep - kStops[0]);
    auto crossed = portalWithin(near);
    for (const float along : kStops) {
        if (along + kMinOpenStep - kStops[0] > (crossed ? crossed->second : free)) break;
        if (const std::optional<AreaId> area = map_.areaInside(point + direction * along)) return area;
    }
    if (!crossed && near < free) crossed = portalWithin(std::min(free, kMaxPortalDistance));
    if (crossed) {
        const Portal& portal = map_.portals()[crossed->first];
        return portal.toLocal(point + direction * crossed->second).z > portal.middle() ? portal.front : portal.back;
    }
    return free == kInfinity ? std::optional{AreaId::Exterior} : std::nullopt;
}

AirInView::Walk AirInView::walk(vec3 point, vec3 normal, Random& random) {
    Walk walk;
    while (walk.steps < kMaxSteps) {
        const vec3 direction = randomDirection(normal, random);
        const Hit hit = caster_.trace(point, direction);
        ++walk.steps;
        if (hit.isBack()) {
            asked.add(hit.point);
            if (!map_.firstPortalOn({point, hit.point}, true)) {
                walk.isBuried = walk.steps == 1 && hit.kind == Hit::Kind::SolidBack;
                ++walk.backs;
                break;
            }
        }
        if (const auto area = areaReached(point, direction, hit.distance)) return {area, false, walk.steps};
        walk.length += hit.distance;
        normal = hit.normal;
        point = hit.point + normal * std::min(0.0005f, hit.distance / 2);
    }
    return walk;
}

/// To a surface or a portal.
float AirInView::distanceTo(vec3 point, vec3 direction, float most) {
    const float free = std::min(caster_.trace(point, direction, 0, most).distance, most);
    asked.add(point + direction * free);
    const auto portal = map_.firstPortalOn({point, point + direction * free}, true);
    return portal ? free * portal->second : free;
}

bool AirInView::hasHeadroom(vec3 point, vec3 normal) {
    point += normal * (distanceTo(point, normal, 0.6f) / 2);
    return distanceTo(point, {0, 1, 0}, kMinHeadroom) + distanceTo(point, {0, -1, 0}, kMinHeadroom) >= kMinHeadroom;
}

bool AirInView::isBuried(vec3 point, vec3 normal) const {
    Random random{seedAt(point)};
    int backs = 0;
    for (int i = 0; backs < 2 && i - backs < 2; ++i) {
        const Hit hit = caster_.trace(point, normalize(normal + randomDirection(normal, random)));
        if (hit.kind != Hit::Kind::SolidBack && hit.distance > kMinOpenStep) return false;
        backs += int(hit.kind == Hit::Kind::SolidBack);
    }
    return backs == 2;
}

AirInView::Verdict AirInView::at(vec3 point, vec3 normal, AreaId drawn, bool isAmongHidden) {
    Random random{seedAt(point)};
    std::map<AreaId, int> votes;
    int total = 0;
    int buried = 0;
    Walk lost;  // summed over those that reached nothing
    const auto isGivenUp = [&](int walks) {
        return walks - total >= kMaxLostWalks &&
               (drawn != AreaId::Exterior ? total == votes[drawn] : isAmongHidden && total == 0);
    };
    for (int i = 0; i < kWalks && !isGivenUp(i); ++i) {
        const Walk one = walk(point, normal, random);
        if (buried += int(one.isBuried); buried >= 2 && total == 0) return {Verdict::Kind::Buried};
        if (!one.reached) {
            lost.steps += one.steps;
            lost.length += one.length;
            lost.backs += one.backs;
            continue;
        }
        // Nearly every point is settled by its first ray.
        if (one.reached == drawn && total == votes[drawn] && (total > 0 || one.steps == 1)) return {.area = drawn};
        ++votes[*one.reached];
        ++total;
    }
    if (total == 0 && (isAmongHidden || lost.length < kMinRoomStep * float(lost.steps) ||
                       float(lost.backs) > kMaxBackFraction * float(lost.steps) || !hasHeadroom(point, normal)))
        return {Verdict::Kind::Hidden};
    // The reveal of an opening sees both sides alike, and is left to the volumes.
    if (4 * votes[drawn] >= total) return {.area = drawn};
    return {.area = std::ranges::max_element(votes, {}, [](const auto& entry) { return entry.second; })->first};
}

}  // namespace lt
