#pragma once

#include "air/air_map.h"

namespace lt {

/// Whose a cell's air is: an AreaId, or after those the number of a room that has no area yet.
using Owner = uint16_t;
constexpr Owner kNobody = 0xffff;
constexpr uint kNoLink = ~0u;
/// Nobody sees much through a link with less clearance.
constexpr float kMinPeephole = 0.01f;

/// The air of a map, shared out among a level's areas.
struct Owners {
    /// With `findsRooms`, a room that no volume holds gets an owner of its own. Otherwise it is the exterior's.
    Owners(const AirMap& map, const AreaMap& areas, bool findsRooms);

    enum class Space : uint8_t {
        Hidden,  ///< nobody could be in it or see into it
        Narrow,  ///< a groove, a gap or a pocket beside open air
        Open,
    };

    std::vector<Owner> ofCell;
    std::vector<Space> spaces;
    /// The link by which a cell leads to its owner's open air; kNoLink if it is there.
    std::vector<uint> ways;
    /// The region of each owner that is no area.
    std::vector<uint> newRooms;
};

/// The tree that gives a point's area, kHiddenAir or kSolidAir, as Level::air holds it.
PlaneTree ownerTree(const AirMap& map, const Owners& owners, const AreaMap& areas);

/// A portal that the way through a link, from one cell's centre to the other's, starts in or crosses.
std::optional<PortalId> portalOnWay(const AirCells& air, const AirLink& link, const AreaMap& areas);

}  // namespace lt
