#pragma once

#include "air/rooms/regions.h"

namespace lt {

/// The map of a level's air. It follows from the geometry alone, and all that asks about air looks it up here.
struct AirMap {
    AirMap(const Geometry& geometry, const Progress& progress)
        : walls{geometry}, air{walls, progress}, regions{air, walls, *geometry.solids} {}

    /// Null for narrow air and solids.
    const Region* regionOf(size_t cell) const {
        return regions.ofCell[cell] == kNoRegion ? nullptr : &regions.regions[regions.ofCell[cell]];
    }

    Walls walls;
    AirCells air;
    Regions regions;
};

/// It is made on the first call, and kept with the geometry. Throws Cancelled if `progress` says so.
inline const AirMap& airMapOf(const Geometry& geometry, const Progress& progress = {}) {
    const std::scoped_lock lock{geometry.airMutex};
    if (!geometry.air) geometry.air = std::make_shared<AirMap>(geometry, progress);
    return *geometry.air;
}

}  // namespace lt
