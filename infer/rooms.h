#pragma once

#include "infer/sites.h"
#include "infer/space.h"

namespace lt::infer {

/// Whose a voxel is: a room's index, or one of these.
using Owner = uint16_t;
constexpr Owner kOutside = 0;
/// A solid, a cupboard or a portal: any volume may take it, and none need.
constexpr Owner kNobody = 0xffff;

/// A site's air, shared out.
struct Rooms {
    std::vector<Owner> owners;   ///< by voxel
    std::vector<uint8_t> depth;  ///< as in Basins
    /// By owner, the area that the scene's own tags give it. The outside's is the exterior.
    std::vector<std::optional<AreaId>> tagged;
    std::vector<uint8_t> isCovered;  ///< by voxel: a volume already holds it
};

/// Joins the basins into rooms, and leaves to `tags` what they claim.
Rooms findRooms(const Site& site, const Space& space, const Obstacles& obstacles, const AreaMap& tags);

}  // namespace lt::infer
