#pragma once

#include "air/owners.h"

namespace lt {

/// Spreads the owners from the cells that have one into all the air that those reach. `isInPortal` is by link.
void floodOwners(const AirMap& map, std::span<const uint8_t> isInPortal, Owners& owners);

}  // namespace lt
