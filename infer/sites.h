#pragma once

#include "infer/obstacles.h"
#include "infer/voxels.h"

namespace lt::infer {

/// The air between a ceiling and the floor under it.
struct Shelter {
    vec3 ceiling;
    float height;

    vec3 middle() const { return ceiling - vec3{0, height / 2, 0}; }
};

/// Sheltered air that hangs together in plan: a building, or a few that stand close.
using Site = std::vector<Shelter>;

/// Those that have walls as well as a roof, in an order that does not depend on the file's.
std::vector<Site> findSites(const Obstacles& obstacles);

Box boundsOf(const Site& site);
bool holdsAny(const Site& site, const std::vector<vec3>& points);

/// Round the site's air, turned with its walls, and 10 cm apart unless that would take too many.
Voxels voxelsFor(const Site& site, const Obstacles& obstacles);

}  // namespace lt::infer
