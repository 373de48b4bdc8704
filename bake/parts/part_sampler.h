#pragma once

#include "bake/cells/lattice.h"
#include "geometry/plane_tree.h"

namespace lt {

/// The air that reads each of a cell's parts, in the block round its centre. It is empty if all reads its only one.
using Readers = std::vector<PointSet>;

/// The tree that tells a point between the cell `first` and the seven after it which part of each it reads. It is empty
/// if every point reads all the first parts. `readers` are by the lattice's cells.
std::vector<PlaneTree::Node> partTreeAt(const Lattice& lattice, const std::vector<Readers>& readers, ivec3 first,
                                        bool isByLedge);

}  // namespace lt
