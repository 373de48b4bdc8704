#pragma once

#include "geometry/plane_tree.h"

namespace lt {

/// A point of air between eight cells, in cells from the first of them, and the parts of those that it reads.
struct PartSample {
    vec3 point;
    uint parts;
};

/// A tree that gives each sample its `parts`. Its planes face along the `normals`, which are those of the walls there,
/// the commonest first. Each lies half way between the samples on its two sides, and so in the middle of its wall.
/// Samples nearer to each other than `minGap` are never parted. Its root is its first node.
std::vector<PlaneTree::Node> growPartTree(std::vector<PartSample> samples, std::span<const vec3> normals, float minGap);

}  // namespace lt
