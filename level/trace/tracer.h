#pragma once

#include "level/level.h"
#include "lsao/door_terms.h"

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
    /// The doors that such a route needs: those whose shutting would end it. Nothing if there is no route.
    std::optional<DoorSet> doorsOnRoute(vec3 from, vec3 direction, float reach, AreaId start, AreaId end) const;

    /// A copy whose doors are only so far open. They make no difference to a route.
    Tracer withDoors(std::vector<float> fractions) const;
    /// The fraction of a ray's light that the doors on its route let through. It is 1 if the ray has no route.
    float throughDoors(vec3 from, vec3 direction, float reach, AreaId start, AreaId end) const {
        return doors_.empty() ? 1 : doorsOnRoute(from, direction, reach, start, end).value_or(DoorSet{}).weight(doors_);
    }

    /// A copy whose lamp groups are so bright, by Scene::lampGroups. Direct light and the references follow that.
    Tracer withLamps(std::vector<float> factors) const;
    float lampFactor(int group) const { return size_t(group) < lampFactors_.size() ? lampFactors_[group] : 1; }

    /// What the panes along a ray let through: in colour, and in w for the ambient. `skips` may leave some out.
    vec4 throughPanes(vec3 from, vec3 direction, float reach,
                      const std::function<bool(const Surface&)>& skips = {}) const {
        return level_->geometry->paneCaster ? filterAlong(from, direction, reach, skips) : vec4{1};
    }
    const Level& level() const { return *level_; }

    /// The open portals that a ray starts in or crosses, nearest first. One may come twice.
    std::vector<PortalId> portalsAlong(vec3 from, vec3 direction, float reach) const;
    /// Whether the map of the air has the point in neither a solid nor hidden space, and no detail is there.
    bool isAir(vec3 point) const;

private:
    class PortalFaces;
    struct PortalCrossing {
        float distance;
        PortalId portal;
    };

    vec4 filterAlong(vec3 from, vec3 direction, float reach, const std::function<bool(const Surface&)>& skips) const;
    /// Nearest first. The list lasts until this thread's next call.
    const std::vector<PortalCrossing>& crossingsOf(vec3 from, vec3 direction, float reach) const;

    bool routeEndsIn(std::span<const PortalCrossing> crossings, AreaId start, AreaId end,
                     PortalId shut = kNoPortal) const;

    const Level* level_;
    const AreaMap* map_;
    const PlaneTree* air_;
    const Solids* solids_;
    std::shared_ptr<PortalFaces> portalFaces_;
    std::vector<float> doors_;  ///< empty if all are open
    std::vector<float> lampFactors_;
};

}  // namespace lt
