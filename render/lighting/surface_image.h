#pragma once

#include <vector>

#include "geometry/geometry.h"

namespace lt {

/// What each pixel shows, with the top row first.
struct SurfaceImage {
    struct Pixel {
        vec3 point;  ///< in the air just before the surface
        float area;  ///< -1 for the sky
        vec3 normal;
        float baked;  ///< the ambient; after a view of all the light, the luminance of its baked part

        bool isSky() const { return area < 0; }
    };

    ivec2 size{0};
    std::vector<Pixel> pixels;
};

}  // namespace lt
