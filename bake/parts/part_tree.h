#pragma once

#include "geometry/plane_tree.h"

namespace lt {

/// A point of air between eight cells, in cells from the first of them, and the parts of those that it reads.
struct PartSample {
    vec3 point;
    uint parts;
};

/// A tree that gives each sample its `parts`, as far as the `planes` can tell them apart. Those are the walls' there,
/// facing the air, and the lattice's. Its root is its first node.
std::vector<PlaneTree::Node> growPartTree(std::span<const PartSample> samples, std::span<const vec4> planes);

}  // namespace lt
