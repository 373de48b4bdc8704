#include "level/trace/tracer.h"

#include <algorithm>

namespace lt {

Tracer::Tracer(const Level& level)
    : RayCaster{*level.geometry->caster, {level.geometry->facetSurfaces.data(), level.sides.data(), level.cuts.data()}},
      map_{level.areas.get()},
      air_{level.air.get()},
      solids_{level.geometry->solids.get()},
      portalFaces_{level.portalFaces} {}

const std::vector<RayCaster::PortalCrossing>& Tracer::crossingsOf(vec3 from, vec3 direction, float reach) const {
    thread_local std::vector<PortalCrossing> crossings;
    crossings.clear();
    if (const PortalId around = map_->portalAt(from); around != kNoPortal) crossings.push_back({0, around});
    portalFaces_.addPortalCrossings(from, direction, reach, crossings);
    std::sort(crossings.begin(), crossings.end());
    return crossings;
}

std::vector<PortalId> Tracer::portalsAlong(vec3 from, vec3 direction, float reach) const {
    std::vector<PortalId> portals;
    for (const PortalCrossing& crossing : crossingsOf(from, direction, reach))
        if (map_->portals()[crossing.portal].open) portals.push_back(crossing.portal);
    return portals;
}

bool Tracer::routeEndsIn(std::span<const PortalCrossing> crossings, AreaId start, AreaId end, PortalId shut) const {
    uint route = routeFrom(uint(start));
    return std::ranges::any_of(crossings, [&](const PortalCrossing& crossing) {
        const Portal& portal = map_->portals()[crossing.portal];
        if (portal.open && crossing.portal != shut)
            route = routeThrough(route, uint(portal.back) | uint(portal.front) << 16);
        return routeHolds(route, uint(end));
    });
}

bool Tracer::hasRoute(vec3 from, vec3 direction, float reach, AreaId start, AreaId end) const {
    return end == start || routeEndsIn(crossingsOf(from, direction, reach), start, end);
}

std::optional<DoorSet> Tracer::doorsOnRoute(vec3 from, vec3 direction, float reach, AreaId start, AreaId end) const {
    DoorSet needed;
    if (end == start) return needed;
    const std::vector<PortalCrossing>& crossings = crossingsOf(from, direction, reach);
    if (!routeEndsIn(crossings, start, end)) return {};
    for (const PortalCrossing& crossing : crossings)
        if (const auto door = map_->doorOf(crossing.portal);
            door && !routeEndsIn(crossings, start, end, crossing.portal))
            needed.add(*door);
    return needed;
}

Tracer Tracer::withDoors(std::vector<float> fractions) const {
    Tracer copy = *this;
    copy.doors_ = std::move(fractions);
    return copy;
}

bool Tracer::isAir(vec3 point) const {
    return air_->at(point) < kSolidAir && !solids_->contains(point, kMaxDetailSize);
}

}  // namespace lt
