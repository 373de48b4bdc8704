#pragma once

#include "base/random.h"
#include "level/trace/ray_caster.h"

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

    /// The level has its surfaces and areas, and must outlive this.
    explicit AirInView(const Level& level);

    /// `point` is just in front of the surface, and the volumes give it the area `drawn`. That stands unless the votes
    /// are clearly for another.
    Verdict at(vec3 point, vec3 normal, AreaId drawn) const;

private:
    struct Walk {
        std::optional<AreaId> reached;
        bool isBuried = false;
        int steps = 0;
        int backs = 0;
        float length = 0;
    };

    Walk walk(vec3 point, vec3 normal, Random& random) const;
    bool hasHeadroom(vec3 point, vec3 normal) const;

    const AreaMap& map_;
    std::vector<Facet> barriers_;
    RayCaster caster_;
};

}  // namespace lt
