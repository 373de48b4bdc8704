#pragma once

#include "air/owners.h"

namespace lt {

/// What findOwners() gives for the `areas`, with no new rooms. It takes the owners that the `earlierAreas` got, and
/// finds them again only round what has changed.
Owners ownersAfterEdit(const AirMap& map, const AreaMap& areas, const Owners& earlier, const AreaMap& earlierAreas);

}  // namespace lt
