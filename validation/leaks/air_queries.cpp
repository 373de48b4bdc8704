// What the checks ask of the air once it has been surveyed.
#include "validation/leaks/air.h"

#include <set>

#include "base/parallel.h"
#include "geometry/groups.h"
#include "level/solids.h"

namespace lt {

bool Air::isInView(vec3 point, vec3 normal) const {
    constexpr int kRays = 24;
    constexpr int kMinEyes = 3;  // fewer are a glimpse through a chink
    constexpr float kMaxDistance = 4;
    Random random{seedAt(point)};
    int eyes = 0;
    for (int i = 0; i < kRays && eyes < kMinEyes; ++i) {
        const vec3 direction = randomDirection(normal, random);
        const float free = std::min(tracer_.trace(point, direction).distance, kMaxDistance);
        const std::optional<vec3> eye = eyeNear(point + direction * (free * random.between(0.3f, 0.9f)));
        eyes += int(eye && dot(*eye - point, normal) > 0 && tracer_.trace(*eye, {0, -1, 0}).hasPlace() &&
                    !tracer_.isBlocked(point, normalize(*eye - point), distance(*eye, point)) && isRoomy(*eye));
    }
    return eyes >= kMinEyes;
}

bool Air::isRoomy(vec3 point) const {
    constexpr int kRays = 32;
    constexpr float kMinDistance = 0.5f;  // in a wall's cavity, under a third of the rays get this far
    if (tracer_.trace(point, {0, 1, 0}).distance + tracer_.trace(point, {0, -1, 0}).distance < kMinHeadroom)
        return false;
    Random random{seedAt(point)};
    int far = 0;
    int backs = 0;
    int fronts = 0;
    for (int i = 0; i < kRays; ++i) {
        const Hit hit = tracer_.trace(point, randomDirection(random));
        fronts += int(hit.kind == Hit::Kind::Front);
        far += int(hit.distance > kMinDistance);
        backs += int(!hit.hasPlace());
    }
    return 3 * far > kRays && float(backs) < kMaxBackFraction * kRays && backs < fronts;
}

bool Air::isBehindShell(vec3 point) const {
    constexpr int kRays = 24;
    Random random{seedAt(point)};
    int lead = 0;
    for (int i = 0; i < kRays && lead < kRays / 4; ++i) {
        const Hit::Kind kind = tracer_.trace(point, randomDirection(random)).kind;
        lead += int(kind == Hit::Kind::Front) - int(kind == Hit::Kind::OpenBack || kind == Hit::Kind::Hidden);
    }
    return lead < 0;
}

std::optional<std::pair<PortalId, float>> Air::firstPortal(vec3 from, vec3 direction, float reach) const {
    std::optional<std::pair<PortalId, float>> first;
    map_.portalTree().forEach({from, from}, [&](uint index) {
        if (map_.portals()[index].contains(from)) first = {PortalId(index), 0.0f};
    });
    if (first || !(reach > 0)) return first;
    reach = std::min(reach, distance(from, level_.bounds.centre()) + length(level_.bounds.size()));
    first = map_.firstPortalOn({from, from + direction * reach}, false);
    if (first) first->second *= reach;
    return first;
}

bool Air::isClear(vec3 from, vec3 to) const {
    const float reach = distance(from, to);
    if (reach < 1e-6f) return true;
    const vec3 direction = (to - from) / reach;
    return !tracer_.isBlocked(from, direction, reach) && !firstPortal(from, direction, reach);
}

std::optional<vec3> Air::ownAirNear(AreaId area, vec3 point) const {
    constexpr size_t kMaxTried = 24;
    const Room& own = room(area);
    std::vector<std::pair<float, uint>> near;
    own.tree.forEach(Box{point, point}.grown(1.5f * own.spacing + 0.3f),
                     [&](uint i) { near.emplace_back(distance(point, own.points[i]), i); });
    for (size_t i = 0; i < std::min(near.size(), kMaxTried); ++i) {
        if (i == 0) std::ranges::iter_swap(near.begin(), std::ranges::min_element(near));  // as a rule it is enough
        if (i == 1) std::ranges::sort(near);
        if (isClear(point, own.points[near[i].second])) return own.points[near[i].second];
    }
    return {};
}

bool Air::isWellInside(AreaId area, vec3 point) const {
    return map_.placeAt(point).area == area && ownAirNear(area, point);
}

std::optional<Air::Arrival> Air::arrival(vec3 from, vec3 direction, std::optional<AreaId> except) const {
    constexpr float kMaxRoomDistance = 4;
    const Hit hit = tracer_.trace(from, direction);
    const auto portal = firstPortal(from, direction, hit.distance);
    const float reach = portal ? portal->second : hit.distance;
    for (const float along : {0.05f, 0.2f, 0.4f, 0.7f, 1.2f, 2.2f, kMaxRoomDistance}) {
        const vec3 point = from + direction * std::min(along, 0.9f * reach);
        std::optional<AreaId> found;
        map_.partTree().forEach({point, point}, [&](uint i) {
            const AreaPart& part = map_.parts()[i];
            if (!found && part.area != except && part.shape.contains(point) && isWellInside(part.area, point))
                found = part.area;
        });
        if (found) return Arrival{*found, point};
        if (along > reach) break;
    }
    if (portal || hit.kind != Hit::Kind::Sky || except == AreaId::Exterior) return {};
    return Arrival{AreaId::Exterior, from + direction * kMaxRoomDistance};
}

std::optional<AreaId> Air::escape(vec3 start, vec3 direction, AreaId from, int tries, std::vector<vec3>& trail) const {
    constexpr int kMaxBounces = 6;
    Random random{seedAt(start)};
    for (int attempt = 0; attempt < tries; ++attempt) {
        std::vector<vec3> path;
        vec3 point = start;
        vec3 heading = attempt % 2 == 0 ? direction : randomDirection(direction, random);
        for (int bounce = 0; bounce < kMaxBounces; ++bounce) {
            const auto arrived = arrival(point, heading, bounce == 0 ? std::optional{from} : std::nullopt);
            if (arrived && arrived->area == from) break;
            if (arrived) {
                trail.insert(trail.end(), path.begin(), path.end());
                trail.push_back(arrived->point);
                return arrived->area;
            }
            const Hit hit = tracer_.trace(point, heading);
            if (hit.kind == Hit::Kind::Sky || hit.isBack() || firstPortal(point, heading, hit.distance)) break;
            point = path.emplace_back(hit.point + hit.normal * 0.0005f);
            heading = randomDirection(hit.normal, random);
        }
    }
    return {};
}

}  // namespace lt
