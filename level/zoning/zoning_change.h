#pragma once

#include "level/level.h"

namespace lt {

/// How a level's zoning differs from an earlier one of the same geometry. Both levels need their areas and their air.
class ZoningChange {
public:
    ZoningChange(const Level& earlier, const Level& level);

    /// Outside these, the two have the same volumes, portals, fences and air, though their numbers may differ.
    const std::vector<Box>& boxes() const { return boxes_; }
    bool reaches(const Box& box) const { return tree_.any(box); }

    /// The earlier level's area of the same name.
    std::optional<AreaId> earlierArea(AreaId area) const { return earlierAreas_[size_t(area)]; }
    /// The earlier level's portal that is the same in all but its name, or kNoPortal.
    PortalId earlierPortal(PortalId portal) const { return earlierPortals_[portal]; }
    /// What a place of the earlier level is now. It must be that of a point outside the boxes.
    Place renumbered(Place place) const;

private:
    void matchAreas(const AreaMap& earlier, const AreaMap& map);
    void compareParts(const AreaMap& earlier, const AreaMap& map);
    void comparePortals(const AreaMap& earlier, const AreaMap& map);
    void compareFences(const Level& earlier, const Level& level);
    void compareAir(const PlaneTree& earlier, int earlierLink, const PlaneTree& air, int link, Box box);

    std::vector<std::optional<AreaId>> earlierAreas_, laterAreas_;
    std::vector<PortalId> earlierPortals_, laterPortals_;
    std::vector<Box> boxes_;
    BoxTree tree_;
};

/// Whether the two maps' volumes and portals have the same shapes and numbers, and so share out the air alike.
bool claimSameAir(const AreaMap& a, const AreaMap& b);

}  // namespace lt
