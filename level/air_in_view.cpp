#include "level/air_in_view.h"

#include <map>

#include "level/solids.h"
#include "level/trace/sampling.h"

namespace lt {
namespace {

constexpr int kWalks = 14;
constexpr int kMaxSteps = 7;

/// A shorter step may run along a groove or inside a wall, where a volume's claim says little.
constexpr float kMinOpenStep = 0.5f;

/// The mean step in a space is four times its volume over its surface: twice the width of a wall's cavity, and over 1 m
/// in the smallest rooms. A space that leads nowhere is hidden, unless it has that and headroom.
constexpr float kMinRoomStep = 0.8f;

/// The surfaces that stop light, and the portals' faces as sheets. Only those have a place, which names the portal.
std::vector<Facet> barriersOf(const Level& level) {
    std::vector<Facet> barriers;
    barriers.reserve(level.surfaces.size());
    for (const Surface& surface : level.surfaces) {
        // One can look into an open solid, so only a closed one buries what is inside it.
        const uint kind = !surface.isOpen ? surface.kind : surface.doubleSided ? kSheet : kOneSided;
        if (surface.stopsLight() && !surface.isCutOut) barriers.push_back(makeFacet(surface.triangle, kind));
    }
    const std::vector<Portal>& portals = level.areas->portals();
    for (uint p = 0; p < portals.size(); ++p)
        for (const Polyhedron& part : portals[p].parts)
            for (const Triangle& t : part.triangles())
                if (portals[p].joinsAreas())
                    barriers.push_back(makeFacet(
                        t, kSheet,
                        {SideCodes::encode({.portal = PortalId(p)}), SideCodes::encode({.portal = PortalId(p)})}));
    return barriers;
}

}  // namespace

AirInView::AirInView(const Level& level) : map_{*level.areas}, barriers_{barriersOf(level)}, caster_{barriers_} {}

AirInView::Walk AirInView::walk(vec3 point, vec3 normal, Random& random) const {
    Walk walk;
    while (walk.steps < kMaxSteps) {
        const vec3 direction = randomDirection(normal, random);
        const Hit hit = caster_.trace(point, direction);
        walk.isBuried = ++walk.steps == 1 && hit.kind == Hit::Kind::SolidBack;
        walk.backs += int(hit.isBack());
        if (hit.isBack()) break;
        for (const float along : {0.3f, 0.8f, 1.8f}) {
            if (along + kMinOpenStep - 0.3f > hit.distance) break;
            const AreaMap::Claim claim = map_.claimAt(point + direction * along);
            if (claim.hold == AreaMap::Hold::Inside) return {claim.place.area, false, walk.steps};
        }
        if (hit.kind == Hit::Kind::Sky) return {AreaId::Exterior, false, walk.steps};
        if (hit.place.portal != kNoPortal) {
            const Portal& portal = map_.portals()[hit.place.portal];
            return {portal.toLocal(hit.point).z > portal.middle() ? portal.front : portal.back, false, walk.steps};
        }
        walk.length += hit.distance;
        normal = hit.normal;
        point = hit.point + normal * std::min(0.0005f, hit.distance / 2);
    }
    return walk;
}

bool AirInView::hasHeadroom(vec3 point, vec3 normal) const {
    point += normal * std::min(0.3f, caster_.trace(point, normal).distance / 2);
    return caster_.trace(point, {0, 1, 0}).distance + caster_.trace(point, {0, -1, 0}).distance >= kMinHeadroom;
}

AirInView::Verdict AirInView::at(vec3 point, vec3 normal, AreaId drawn) const {
    Random random{seedAt(point)};
    std::map<AreaId, int> votes;
    int total = 0;
    int buried = 0;
    Walk lost;  // summed over those that reached nothing
    for (int i = 0; i < kWalks; ++i) {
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
    if (total == 0 && (lost.length < kMinRoomStep * float(lost.steps) ||
                       float(lost.backs) > kMaxBackFraction * float(lost.steps) || !hasHeadroom(point, normal)))
        return {Verdict::Kind::Hidden};
    // The reveal of an opening sees both sides alike, and is left to the volumes.
    if (4 * votes[drawn] >= total) return {.area = drawn};
    return {.area = std::ranges::max_element(votes, {}, [](const auto& entry) { return entry.second; })->first};
}

}  // namespace lt
