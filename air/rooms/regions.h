#pragma once

#include "air/air_cells.h"
#include "level/zoning/portals.h"

namespace lt {

/// Air is wide where a ball as large as the narrowest opening fits.
constexpr float kWideClearance = kMinOpeningWidth / 2;

constexpr uint kNoRegion = ~0u;
/// All that lies open to the edge of the map.
constexpr uint kOutsideRegion = 0;

/// A body of wide air, or a part of one up to where the air narrows.
struct Region {
    enum class Kind : uint8_t {
        Outside,
        Room,
        Pocket,  ///< too small for anyone to be in
        Void,    ///< the inside of something
    };

    Kind kind = Kind::Outside;
    float volume = 0;
    uint widestCell = 0;
    Box bounds;  ///< of its cells' centres

    bool isOpenAir() const { return kind == Kind::Outside || kind == Kind::Room; }
};

struct Regions {
    Regions(const AirCells& air, const Walls& walls, const Solids& solids);

    std::vector<Region> regions;
    std::vector<uint> ofCell;  ///< kNoRegion for narrow air and solids
    BoxTree tree;              ///< over all but the outside
};

}  // namespace lt
