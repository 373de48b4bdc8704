#pragma once

#include "base/random.h"
#include "level/barriers.h"

namespace lt {

/// Finds whose air a point of a surface can see. Volumes miss slivers, such as a groove between floor stones or the
/// strip behind a plinth, and those must not shine with the open sky.
///
/// Random walks start at the point and bounce until they reach open air in a volume, a portal, or the sky. Each such
/// walk is a vote.
class AirInView {
public:
    struct Verdict {
        enum class Kind {
            Buried,  ///< in a closed solid, where its area cannot matter
            Hidden,  ///< no walk reached any air
            Area,
        };
        Kind kind = Kind::Area;
        AreaId area = AreaId::Exterior;
    };

    /// Both must outlive this.
    AirInView(const AreaMap& map, const Barriers& barriers) : map_{map}, caster_{barriers.caster()} {}

    /// `point` is just in front of the surface, and the volumes give it the area `drawn`. That stands unless the votes
    /// are clearly for another. A point beside others that have all been hidden is given up sooner.
    Verdict at(vec3 point, vec3 normal, AreaId drawn, bool isAmongHidden);
    /// A quick test, which misses some such points.
    bool isBuried(vec3 point, vec3 normal) const;

    /// Round all the points at which the walks have asked the volumes and portals.
    Box asked;

private:
    struct Walk {
        std::optional<AreaId> reached;
        bool isBuried = false;
        int steps = 0;
        int backs = 0;
        float length = 0;
    };

    std::optional<AreaId> areaReached(vec3 point, vec3 direction, float free);
    Walk walk(vec3 point, vec3 normal, Random& random);
    bool hasHeadroom(vec3 point, vec3 normal);
    float distanceTo(vec3 point, vec3 direction, float most);

    const AreaMap& map_;
    const RayCaster& caster_;
};

}  // namespace lt
