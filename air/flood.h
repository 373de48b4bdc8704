#pragma once

#include "air/owners.h"

namespace lt {

/// Spreads the owners that some cells have by name into the rest of those. The `rim` is all the other cells that have
/// links to them, which an earlier flood has been through and which stay as they are. Both are sorted. Throws
/// Cancelled if `progress` says so.
void floodOwners(const AirMap& map, std::span<const uint> cells, std::span<const uint> rim, Owners& owners,
                 const Progress& progress = {});

}  // namespace lt
