#pragma once

#include "level/geometry.h"

namespace lt {

/// Gives the geometry its panes: the parts of its surfaces that dim or tint the light that passes. The facets
/// must be made first, as the panes' base colours and surfaces follow theirs in `facetColors` and `facetSurfaces`.
void makePanes(Geometry& geometry);

/// A pane's place in those two.
inline FacetId facetIdOfPane(const Geometry& geometry, size_t pane) {
    return FacetId(geometry.facets.size() + pane);
}

/// The part of a pane that does not transmit, and so reflects with its base colour. It is held as the coverage.
inline float reflectingShare(const Facet& pane) {
    return float(SideCodes::facetCoverage(pane.bits)) / 255;
}

/// Of that part.
inline float albedoOfPane(const Geometry& geometry, size_t pane) {
    return std::min(luminance(SideCodes::facetColor(geometry.facetColors[facetIdOfPane(geometry, pane)])), 1.0f);
}

}  // namespace lt
