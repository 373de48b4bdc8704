#pragma once

#include "bake/parts/part_tree.h"
#include "geometry/polygon.h"

namespace lt {

/// One side of a facet of a sheet, as far as it lies between eight cells. It is in cells from the first of them.
struct SheetSide {
    Polygon polygon;  ///< just before the facet
    vec4 plane;
    uint parts;                     ///< those of the nearest point that sees it
    std::span<const uint> sameAir;  ///< those of all the points that hang together with that one
};

/// A sheet has no thickness, so a plane that is right for the samples can still leave a piece of a facet on its wrong
/// side. This divides the leaves of a tree from growPartTree() until each side reads its own air.
std::vector<PlaneTree::Node> followSheets(std::vector<PlaneTree::Node> tree, std::span<const SheetSide> sides,
                                          std::span<const PartSample> samples, std::span<const vec4> planes);

}  // namespace lt
