#pragma once

#include "lsao/door_terms.h"

namespace lt {

/// Which doors light must pass to get from its sources to each area. A zone is the areas that stay joined with all
/// doors shut.
class Zones {
public:
    /// The map must outlive it.
    Zones(const AreaMap& map, std::span<const AreaId> sources);

    /// Whether light can reach the area through no doors but these.
    bool lets(AreaId area, const DoorSet& doors) const;
    /// One of the doors of the area's zone; none if it has none.
    DoorSet anyDoorOf(AreaId area) const { return anyDoors_[zones_[size_t(area)]]; }

private:
    const AreaMap& map_;
    std::vector<uint> zones_;  ///< by area
    std::vector<bool> hasSource_;
    std::vector<DoorSet> anyDoors_;
};

}  // namespace lt
