#pragma once

#include "level/geometry.h"

namespace lt {

/// A pane for each animated slab that closes an opening in some pose. Like a window's, it divides the air and gets a
/// portal, even where it spans a whole corridor.
std::vector<Triangle> panesOfShutLeaves(const Geometry& geometry);

}  // namespace lt
