#pragma once

#include "level/level.h"

namespace lt {

/// Fills the level's facets from its surfaces, splitting those whose texture, vertex colour or mask varies. So the
/// generators need no textures, and agree on every albedo.
void makeFacets(Level& level);

}  // namespace lt
