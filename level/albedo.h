#pragma once

#include "level/geometry.h"

namespace lt {

/// Fills the facets from the surfaces, splitting those whose texture, vertex colour or mask varies. So the generators
/// need no textures, and agree on every albedo.
void makeFacets(Geometry& geometry);

}  // namespace lt
