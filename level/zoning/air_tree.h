#pragma once

#include "geometry/plane_tree.h"

namespace lt {

/// A tree of the air with `linkOf(number)` in place of each leaf, and without the nodes that then tell nothing. That
/// is a leaf or PlaneTreeWriter::kAny, and may be asked for from many threads.
PlaneTree relabelled(const PlaneTree& tree, const std::function<int(int)>& linkOf);

}  // namespace lt
