#pragma once

#include "bake/parts/cell_parts.h"

namespace lt {

/// Gives the edges of the lattice's ledges parts of their own. `bricks` are from splitAtWalls(), and stay in order.
void addEdgeParts(const Lattice& lattice, const Tracer& tracer, std::vector<BrickParts>& bricks);

/// After findNeighbours(). Those parts hold no air, so each is filled from round the part that it was split from.
void describeEdgeParts(const Lattice& lattice, const NewSites& sites);

}  // namespace lt
