// A ray does not end on a pane. It brings back what its end gives, through the pane's filter, and besides that what the
// pane reflects. So a pane is no wall to anything else that traces rays, and what passes it has no noise.
#pragma once

#include <utility>

#include "level/level.h"

namespace lt {

/// Panes that are closer than this along a ray are in one place, as on the edge between two facets of one.
constexpr float kSamePanePlace = 1e-4f;

/// Calls `visit(distance, pane, isFront)` for each pane that a ray passes, nearest first. It must trace no panes
/// itself.
void forEachPaneAlong(const Geometry& geometry, vec3 from, vec3 direction, float reach, const auto& visit) {
    if (!geometry.paneCaster) return;
    std::array<float, 2> last{-1, -1};  // for each way of facing
    for (const auto [distance, pane] : geometry.paneCaster->passagesAlong(from, direction, reach)) {
        const bool isFront = dot(triangleOf(geometry.panes[pane]).doubleAreaNormal(), direction) < 0;
        if (distance - std::exchange(last.at(isFront), distance) >= kSamePanePlace) visit(distance, pane, isFront);
    }
}

/// What a pane lets through: in colour, and in w for the ambient.
vec4 filterOfPane(const Geometry& geometry, size_t pane);

/// The part of a pane that reflects, as a facet with its sides: a sheet, or a one-sided face of a slab. Its coverage is
/// that part's share, and may be 0.
Facet reflectingFacet(const Level& level, size_t pane);

/// Where a side of a pane takes its light from, if it lies in `place`. Across a doorway, that is only the area that it
/// faces: a blend with the other would let light through that the pane has stopped. bake/sweep/shade.comp does the
/// same.
Place placeFacedByPane(const AreaMap& map, Place place, vec3 normal);

/// A reflecting side of a pane that looks at a ray's start.
struct PaneHit {
    Hit hit;
    vec4 filter;  ///< of the panes before it, times its share that reflects
};

struct PanesAlong {
    std::vector<PaneHit> hits;
    vec4 filter{1};  ///< of them all, as Tracer::throughPanes() gives it
};

/// Those that `skips` names filter nothing, and still reflect.
PanesAlong tracePanes(const Level& level, vec3 from, vec3 direction, float reach,
                      const std::function<bool(const Surface&)>& skips = {});

}  // namespace lt
