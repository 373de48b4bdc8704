#pragma once

#include "level/level.h"
#include "level/zoning/map_change.h"

namespace lt {

/// How a level's zoning differs from an earlier one of the same geometry. Both levels need their areas and their air.
class ZoningChange {
public:
    ZoningChange(const Level& earlier, const Level& level);

    bool isBetween(const Level& earlier, const Level& level) const {
        return earlier.areas == earlierAreas_ && level.areas == areas_;
    }

    /// Outside these, the two have the same volumes, portals, forced areas, fences and air, though their numbers may
    /// differ.
    const std::vector<Box>& boxes() const { return boxes_; }
    bool reaches(const Box& box) const { return tree_.any(box); }
    /// Those of the geometry that it reaches, in their order.
    const std::vector<uint>& surfaces() const { return surfaces_; }

    /// The earlier level's area of the same name.
    std::optional<AreaId> earlierArea(AreaId area) const { return maps_.earlierArea(area); }
    /// The earlier level's portal that is the same in all but its name, or kNoPortal.
    PortalId earlierPortal(PortalId portal) const { return PortalId(maps_.portals.earlierOf[portal]); }
    /// What a place of the earlier level is now. It must be that of a point outside the boxes.
    Place renumbered(Place place) const;
    /// The same for a side's code. That of a cut stays as it is.
    SideCode renumbered(SideCode code) const;

private:
    void compareMaps();
    void compareForcedAreas(const Level& earlier, const Level& level);

    std::shared_ptr<const AreaMap> earlierAreas_, areas_;
    MapChange maps_;
    std::vector<Box> boxes_;
    BoxTree tree_;
    std::vector<uint> surfaces_;
};

/// The level's own, if that is from this earlier one.
std::shared_ptr<const ZoningChange> changeBetween(const Level& earlier, const Level& level);

/// Whether the two maps' volumes and portals have the same shapes and numbers, and so share out the air alike.
bool claimSameAir(const AreaMap& a, const AreaMap& b);

}  // namespace lt
