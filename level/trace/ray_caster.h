#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "level/surface.h"
#include "level/trace/light_rule.h"

namespace lt {

/// What a ray ends on.
struct Hit {
    enum class Kind {
        Sky,
        Front,
        Hidden,  ///< a front that faces hidden space
        SolidBack,
        OpenBack,
    };

    Kind kind = Kind::Sky;
    float distance = kInfinity;
    vec3 point{0};
    vec3 normal{0};  ///< of the side that is seen
    Place place;     ///< the sky's is the exterior; a back and a hidden front have none
    float albedo = 0;
    FacetId facet{};

    bool isBack() const { return kind == Kind::SolidBack || kind == Kind::OpenBack; }
    bool hasPlace() const { return kind == Kind::Sky || kind == Kind::Front; }
    /// As the light rule takes it.
    uint end() const {
        return kind == Kind::Sky        ? kEndsInSky
               : kind == Kind::Front    ? kEndsOnFront
               : kind == Kind::OpenBack ? kEndsOnOpenBack
                                        : kEndsInside;
    }
};

/// Points close together, from which parallel rays are traced faster as one than one by one.
struct RayPacket {
    static constexpr size_t kSize = 16;

    std::array<vec3, kSize> points{};
    std::array<uint, kSize> randoms{};
    std::array<bool, kSize> used{};
};

/// Casts rays at facets, with Embree. It is safe to use from many threads.
class RayCaster {
public:
    /// Whose air the facets face.
    struct Zoning {
        const SurfaceId* facetSurfaces = nullptr;  ///< null if all face the exterior
        const Sides* sides = nullptr;
        const Cut* cuts = nullptr;
    };

    /// It borrows the facets. Throws MachineError.
    explicit RayCaster(std::span<const Facet> facets);
    /// It shares the other's facets and their hierarchy, and borrows the zoning's tables.
    RayCaster(const RayCaster& other, Zoning zoning) : embree_{other.embree_}, zoning_{zoning} {}

    /// `direction` is a unit vector; `random` decides where masked facets let the ray through.
    Hit trace(vec3 from, vec3 direction, uint random = 0, float reach = kInfinity) const;
    /// The same for a caller that only needs the facet. Of two that lie back to back it may give either, and it gives
    /// no place.
    Hit traceFacet(vec3 from, vec3 direction, float reach) const;
    /// Whether trace() would end on a facet. It is faster.
    bool isBlocked(vec3 from, vec3 direction, float reach = kInfinity, uint random = 0) const;
    /// trace() from each used point of a packet, with `random` added to the point's own.
    void trace(const RayPacket& from, vec3 direction, uint random, std::span<Hit, RayPacket::kSize> hits) const;

    struct Passage {
        float distance;
        FacetId facet;
        auto operator<=>(const Passage&) const = default;
    };
    /// Rays pass through panes and the faces of portals. This gives those that a ray passes, nearest first. The list
    /// lasts until this thread's next call.
    const std::vector<Passage>& passagesAlong(vec3 from, vec3 direction, float reach) const;

    /// Visits every facet within `radius` of a point, and some that are further.
    void forEachFacetNear(vec3 point, float radius, std::function<void(FacetId)> visit) const;

private:
    struct Embree;
    std::shared_ptr<Embree> embree_;  ///< a copy costs nothing
    Zoning zoning_;
};

}  // namespace lt
