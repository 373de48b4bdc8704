#pragma once

#include "air/air_map.h"
#include "level/level.h"

namespace lt {

/// Whose a cell's air is: an AreaId, or after those the number of a room that has no area yet.
using Owner = uint16_t;
constexpr Owner kNobody = 0xffff;
constexpr uint kNoLink = ~0u;
/// Nobody sees much through a link with less clearance.
constexpr float kMinPeephole = 0.01f;

/// The stage of a progress bar.
constexpr const char* kFindingAreas = "finding areas";

/// The air of a map, shared out among a level's areas.
struct Owners {
    enum class Space : uint8_t {
        Hidden,  ///< nobody could be in it or see into it
        Narrow,  ///< a groove, a gap or a pocket beside open air
        Open,
    };
    /// How the flood has come to a cell.
    struct Arrival {
        float cost = 0;
        bool isDone = false;
        bool isPastPortal = false;  ///< its way passes one
        bool isGlimpsed = false;    ///< its way passes a gap that nobody sees much through
        bool isPinned = false;      ///< while a flood runs, it takes part in that and stays as it is

        bool operator==(const Arrival&) const = default;
    };

    /// Its owner is not from the flood.
    bool isNamed(uint cell) const { return ofCell[cell] != kNobody && ways[cell] == kNoLink; }

    Table<Owner> ofCell;
    Table<Space> spaces;
    /// The link by which a cell leads to its owner's open air; kNoLink if it is there.
    Table<uint> ways;
    Table<Arrival> arrivals;
    Table<uint8_t> isInPortal;  ///< by link, whether its way has one
    /// The region of each owner that is no area.
    std::vector<uint> newRooms;
};

/// With `findsRooms`, a room that no volume holds gets an owner of its own. Otherwise it is the exterior's.
/// Throws Cancelled if `progress` says so.
Owners findOwners(const AirMap& map, const AreaMap& areas, bool findsRooms, const Progress& progress = {});

/// The level's own, which are found on the first call if it has none. Throws Cancelled if `progress` says so.
const Owners& ownersOf(const Level& level, const Progress& progress = {});

/// Frees them and the map of the air. A bake needs neither, and they are most of a level's memory. Nothing may still be
/// using them.
void forgetAir(const Level& level);

/// Sets Owners::isInPortal for the links near these bounds of portals.
void findLinksInPortals(const AirCells& air, const AreaMap& areas, std::span<const Box> bounds, Owners& owners);

/// Gives some cells the owners that they have before the flood. They must be sorted, and have all the cells of their
/// areas and regions but the outside. `withNeighbours` are they and all that have links to them.
void nameAir(const AirMap& map, const AreaMap& areas, std::span<const uint> cells, std::span<const uint> withNeighbours,
             bool findsRooms, Owners& owners);

/// How far from a drawn portal the air waits for the flood, whatever room it is in.
constexpr float kMaxReveal = 1;

/// A portal that the way through a link, from one cell's centre to the other's, starts in or crosses.
std::optional<PortalId> portalOnWay(const AirCells& air, const AirLink& link, const AreaMap& areas);

}  // namespace lt
