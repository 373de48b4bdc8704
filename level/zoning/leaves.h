#pragma once

#include "lsao/area_map.h"
#include "scene/pose.h"

namespace lt {

/// The moving things that fill a portal in some pose.
struct Leaves {
    std::vector<size_t> instances;  ///< none if nothing fills it
    bool isAnimated = false;
    double shutTime = 0;  ///< of the animations, when they fill it best
    double openTime = 0;  ///< when they leave it most open
    /// The fractions of the light through the opening that gets past them when they are shut and when they are most
    /// open.
    vec2 passing{0, 1};
    float throughBars = 0;  ///< the part of the first that passes between the bars of a grille
    float throughGlass =
        0;          ///< and that which passes through glass and holes in a map; the rest is gaps at their edges
    vec2 depth{0};  ///< the range of the portal's z that they take up when shut

    /// Whether their portal is a door even with no tag. A leaf that is all clear glass makes no difference to the
    /// light.
    bool makeDoor() const {
        constexpr float kAllGlass = 0.99f;
        return isAnimated && throughGlass < kAllGlass;
    }
};

/// The times at which leaves are looked for: the animations' keys, and some between them.
std::vector<double> keyTimesOf(const Scene& scene);

/// In the world.
std::vector<Triangle> posedTriangles(const Scene& scene, std::span<const size_t> instances, const Pose& pose);

/// By portal. `fences` are the level's.
std::vector<Leaves> findLeaves(const Scene& scene, std::span<const Portal> portals, const Fences& fences);

/// How open the leaves leave their portal in a pose, from 0 to 1. Shut, it is 0 but for their glass and bars.
float openingOf(const Leaves& leaves, const Portal& portal, const Fences& fences, const Scene& scene, const Pose& pose);

}  // namespace lt
