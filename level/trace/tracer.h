#pragma once

#include "level/trace/ray_caster.h"

namespace lt {

/// Traces rays through a level, which it borrows: at its surfaces, and through its portals. It is safe to use from many
/// threads.
class Tracer : public RayCaster {
public:
    explicit Tracer(const Level& level);
    explicit Tracer(Level&&) = delete;

    /// Whether a ray from a point of area `start` has a route through open portals to the area of what it hits.
    bool hasRoute(vec3 from, vec3 direction, AreaId start, const Hit& hit) const {
        return hasRoute(from, direction, hit.distance, start, hit.place.area);
    }
    /// The same for a ray that goes as far as `reach`, to a point of area `end`.
    bool hasRoute(vec3 from, vec3 direction, float reach, AreaId start, AreaId end) const;
    /// The open portals that a ray starts in or crosses, nearest first. One may come twice.
    std::vector<PortalId> portalsAlong(vec3 from, vec3 direction, float reach) const;
    /// Whether a point is outside every solid, going by what a few rays from it hit.
    bool isAir(vec3 point) const;

private:
    /// Nearest first. The list lasts until this thread's next call.
    const std::vector<PortalCrossing>& crossingsOf(vec3 from, vec3 direction, float reach) const;

    const AreaMap* map_;
    RayCaster portalFaces_;
};

}  // namespace lt
