#pragma once

#include "level/zoning/map_change.h"
#include "lsao/bake.h"

namespace lt {

/// The areas whose light a change of the zoning reaches, and the places from which it spreads into the exterior.
class LightChange {
public:
    /// It stands in for an ambient of 0.
    static constexpr float kDarkest = 1e-10f;

    /// What is seen in an opening may change by `brightness`, as a multiple of the open sky's. `newRooms` have other
    /// cells than before.
    LightChange(const AreaMap& map, const Bake& earlier, const MapChange& change, std::span<const AreaId> newRooms,
                float brightness);

    bool reaches(AreaId room) const { return isReached_[size_t(room)]; }

    /// The fraction by which the light can change within `radius` of a point outdoors that has this ambient. A point
    /// that is far darker than the air before an opening must be screened from there, and gets as much less of the
    /// change. So kDarkest gives a bound for any point.
    float fractionAt(vec3 point, float radius, float ambient) const;

private:
    struct Source {
        Box bounds;
        float area;
        float brightness;
        float ambient;  ///< outdoors, before it
    };

    void addChanges(const MapChange& change);
    /// With the rooms that it opens to. Their light changes by at most `brightness`.
    void addArea(AreaId first, float brightness);
    void addOpening(const Portal& portal, float brightness);
    void spreadThroughExterior();
    /// What comes in at the outer end of a portal to the exterior.
    float ambientBefore(const Portal& portal) const;

    const AreaMap& map_;
    const Bake& earlier_;
    float brightness_;
    std::vector<bool> isReached_;
    std::vector<std::vector<const Portal*>> portalsOf_;
    std::vector<Source> sources_;
};

}  // namespace lt
