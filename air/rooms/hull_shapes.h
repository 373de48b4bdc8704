#pragma once

#include <nlohmann/json.hpp>
#include "air/rooms/hulls.h"
#include "scene/tags/new_volume.h"

namespace lt {

/// The simplest shape that is a room's hulls: a box, a prism along any of the room's axes, or else triangles, in which
/// each hull is a closed part.
PlacedShape shapeOf(const Handle& handle);

}  // namespace lt
