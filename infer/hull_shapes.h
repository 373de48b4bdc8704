#pragma once

#include <nlohmann/json.hpp>
#include "base/json.h"
#include "infer/hulls.h"

namespace lt::infer {

struct PlacedShape {
    vec3 position;
    mat3 axes;
    Json shape;  ///< a tag's keys
};

/// The simplest shape that is a room's hulls: a box, a prism along any of the site's axes, or else triangles, in which
/// each hull is a closed part.
PlacedShape shapeOf(const std::vector<Hull>& hulls, const mat3& axes);

}  // namespace lt::infer
