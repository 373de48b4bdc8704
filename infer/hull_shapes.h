#pragma once

#include <nlohmann/json.hpp>
#include "infer/hulls.h"
#include "scene/tags/new_volume.h"

namespace lt::infer {

/// The simplest shape that is a room's hulls: a box, a prism along any of the site's axes, or else triangles, in which
/// each hull is a closed part.
PlacedShape shapeOf(const std::vector<Hull>& hulls, const mat3& axes);

}  // namespace lt::infer
