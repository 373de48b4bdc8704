#include "level/trace/pane_hits.h"

#include "level/panes.h"

namespace lt {
namespace {

constexpr float kAcrossPortal = 0.5f;  ///< the cosine between their normals; a pane within 60 degrees closes a doorway

Hit hitOnPane(const Level& level, size_t pane, bool isFront, vec3 point, float distance) {
    const Facet facet = reflectingFacet(level, pane);
    const vec3 normal = triangleOf(facet).normal() * (isFront ? 1.0f : -1.0f);
    const std::optional<Place> place = level.placeAt(isFront ? facet.front : facet.back, point);
    return {.kind = place ? Hit::Kind::Front : Hit::Kind::Hidden,
            .distance = distance,
            .point = point,
            .normal = normal,
            .place = place ? placeFacedByPane(*level.areas, *place, normal) : Place{},
            .albedo = SideCodes::facetAlbedo(facet.bits),
            .facet = facetIdOfPane(*level.geometry, pane)};
}

}  // namespace

vec4 filterOfPane(const Geometry& geometry, size_t pane) {
    return {SideCodes::facetColor(geometry.paneColors[pane]), SideCodes::facetAlbedo(geometry.panes[pane].bits)};
}

Facet reflectingFacet(const Level& level, size_t pane) {
    const Geometry& geometry = *level.geometry;
    const SurfaceId surface = geometry.paneSurfaces[pane];
    return makeFacet(triangleOf(geometry.panes[pane]), geometry.surfaces[surface].isBacked ? kOneSided : kSheet,
                     level.sides[surface], uint(std::lround(albedoOfPane(geometry, pane) * 65535)),
                     SideCodes::facetCoverage(geometry.panes[pane].bits));
}

Place placeFacedByPane(const AreaMap& map, Place place, vec3 normal) {
    if (place.portal == kNoPortal) return place;
    const Portal& portal = map.portals()[place.portal];
    const float facing = dot(normal, portal.axes[2]);
    return std::abs(facing) > kAcrossPortal ? Place{facing > 0 ? portal.front : portal.back} : place;
}

PanesAlong tracePanes(const Level& level, vec3 from, vec3 direction, float reach,
                      const std::function<bool(const Surface&)>& skips) {
    const Geometry& geometry = *level.geometry;
    PanesAlong panes;
    // Of two faces back to back, either may come first, and the one that looks at the ray is not behind the other.
    vec4 arriving{1};
    float last = -1;
    forEachPaneAlong(geometry, from, direction, reach, [&](float distance, size_t pane, bool isFront) {
        if (distance - std::exchange(last, distance) >= kSamePanePlace) arriving = panes.filter;
        const Surface& surface = geometry.surfaces[geometry.paneSurfaces[pane]];
        const vec4 filter = skips && skips(surface) ? vec4{1} : filterOfPane(geometry, pane);
        panes.filter *= filter;
        if (surface.isBacked && !isFront) return;
        if (const float share = reflectingShare(geometry.panes[pane]); share > 0)
            panes.hits.push_back(
                {hitOnPane(level, pane, isFront, from + direction * distance, distance), arriving * share});
        arriving *= filter;
    });
    return panes;
}

}  // namespace lt
