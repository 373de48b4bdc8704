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

/// The simplest shape that is the hull: a box, a prism along any of the site's axes, or else triangles.
PlacedShape shapeOf(const Hull& hull, const mat3& axes);

}  // namespace lt::infer
