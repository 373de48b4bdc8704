#pragma once

#include "air/owners.h"
#include "level/zoning/air_trees.h"

namespace lt {

/// The trees that tell a point the area of its air, by the level's owners. An `earlier` level of the same geometry
/// saves time, and changes nothing.
AirTrees ownerTrees(const Level& level, const Level* earlier = nullptr);

}  // namespace lt
