#pragma once

#include "level/trace/tracer.h"

namespace lt {

/// Adds the tree of a point's placeNumber(), and gives the link to its root. It follows AreaMap::placeAt in air, but
/// for some crannies in portals and within 10 cm of a drawn volume's faces.
int addPlaceTree(PlaneTrees& trees, const Level& level, const Tracer& tracer);

/// The same for a tree that gives 1 within `margin` of the parts, and 0 elsewhere.
int addShapeTree(PlaneTrees& trees, const std::vector<Polyhedron>& parts, float margin);

}  // namespace lt
