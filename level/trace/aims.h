#pragma once

#include "base/random.h"
#include "lsao/area_map.h"

namespace lt {

/// A dark room's light comes through its portals, so some rays are aimed at them. This picks those rays.
class Aims {
public:
    explicit Aims(const AreaMap& map);

    /// The exterior has none.
    bool has(AreaId area) const { return !rectangles_[size_t(area)].empty(); }
    /// A unit direction from the point to one of the area's open portals; nothing if the point is right on it.
    /// The three chances lie from 0 to 1.
    std::optional<vec3> pick(AreaId area, vec3 point, vec3 chances) const;
    /// How densely pick() gives that direction, for each steradian.
    float density(AreaId area, vec3 point, vec3 direction) const;

private:
    struct Rectangle {
        vec3 centre;
        mat3 axes;
        vec2 halfSize;
    };

    std::vector<std::vector<Rectangle>> rectangles_;  ///< by area
};

}  // namespace lt
