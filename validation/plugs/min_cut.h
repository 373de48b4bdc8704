#pragma once

#include <span>
#include <vector>

#include "geometry/geometry.h"

namespace lt {

/// It joins two nodes both ways.
struct GraphEdge {
    uint from, to;
    double capacity;
};

/// The indices of those edges, of the least capacity in all, without which no path leads from `source` to `sink`.
std::vector<size_t> findMinCut(size_t nodeCount, std::span<const GraphEdge> edges, uint source, uint sink);

}  // namespace lt
