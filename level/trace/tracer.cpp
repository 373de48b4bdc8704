#include "level/trace/tracer.h"

#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <mutex>

#include <algorithm>
#include <utility>

#include "level/trace/pane_hits.h"

namespace lt {

/// Their hierarchy is built for the first ray that needs it. After an edit, the first picture needs none.
class Tracer::PortalFaces {
public:
    explicit PortalFaces(SharedTable<Facet> faces) : faces_{std::move(faces)} {}

    const RayCaster& caster() {
        if (!isBuilt_.load(std::memory_order_acquire)) {
            const std::scoped_lock lock{mutex_};
            // While it waits for Embree, this thread must not take up other work that asks for the lock.
            if (!caster_) tbb::this_task_arena::isolate([&] { caster_ = std::make_unique<RayCaster>(faces_); });
            isBuilt_.store(true, std::memory_order_release);
        }
        return *caster_;
    }

private:
    SharedTable<Facet> faces_;
    std::mutex mutex_;
    std::unique_ptr<RayCaster> caster_;
    std::atomic<bool> isBuilt_ = false;
};

Tracer::Tracer(const Level& level)
    : RayCaster{*level.geometry->caster, {level.geometry->facetSurfaces.data(), level.sides.data(), level.cuts.data()}},
      level_{&level},
      map_{level.areas.get()},
      air_{level.air.get()},
      solids_{level.geometry->solids.get()},
      portalFaces_{std::make_shared<PortalFaces>(level.portalFaces)} {}

const std::vector<Tracer::PortalCrossing>& Tracer::crossingsOf(vec3 from, vec3 direction, float reach) const {
    thread_local std::vector<PortalCrossing> crossings;
    crossings.clear();
    if (const PortalId around = map_->portalAt(from); around != kNoPortal) crossings.push_back({0, around});
    for (const auto [distance, face] : portalFaces_->caster().passagesAlong(from, direction, reach))
        crossings.push_back({distance, PortalId(SideCodes::facetPortal(level_->portalFaces[face].bits))});
    return crossings;
}

vec4 Tracer::filterAlong(vec3 from, vec3 direction, float reach,
                         const std::function<bool(const Surface&)>& skips) const {
    const Geometry& geometry = *level_->geometry;
    vec4 filter{1};
    forEachPaneAlong(geometry, from, direction, reach, [&](float, size_t pane, bool) {
        if (!skips || !skips(geometry.surfaces[geometry.paneSurfaces[pane]])) filter *= filterOfPane(geometry, pane);
    });
    return filter;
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

Tracer Tracer::withLamps(std::vector<float> factors) const {
    Tracer copy = *this;
    copy.lampFactors_ = std::move(factors);
    return copy;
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
