#include "bake/gpu/small_facets.h"

#include <numeric>

#include "level/panes.h"
#include "level/trace/pane_hits.h"

namespace lt {
namespace {

constexpr float kMaxFacetPixels = 6;
constexpr size_t kFacetsABlock = 1024;

/// Far from the fine cells, a facet is seen only at a slant or by the coarse ones, so it may be larger.
void splitForPixels(const Triangle& triangle, const FinePixels& fine, const auto& visit) {
    constexpr float kMaxAngle = 0.25f;
    const Box bounds = triangle.bounds();
    const float away = length(max(max(bounds.min - fine.bounds.max, fine.bounds.min - bounds.max), 0.0f));
    const float maxEdge = kMaxFacetPixels * std::clamp(kMaxAngle * away / kMaxFacetPixels, fine.size,
                                                       std::max(fine.coarseSize, fine.size));
    if (!(triangle.edgeLength(triangle.longestEdge()) > maxEdge)) return visit(triangle);
    for (const Triangle& half : triangle.halves()) splitForPixels(half, fine, visit);
}

Facet withCorners(const Facet& facet, const Triangle& t) {
    return {t[0], facet.front, t[1], facet.back, t[2], facet.bits};
}

}  // namespace

SmallFacets::SmallFacets(const Level& level, const FinePixels& pixels) : level_{level}, pixels_{pixels} {
    const Geometry& geometry = *level.geometry;
    for (size_t pane = 0; pane < geometry.panes.size(); ++pane)
        if (reflectingShare(geometry.panes[pane]) > 0) reflectingPanes_.push_back(pane);
    wholeCount_ = geometry.facets.size() + geometry.panes.size() + reflectingPanes_.size();
    starts_.resize((wholeCount_ + kFacetsABlock - 1) / kFacetsABlock + 1);
    parallelFor(starts_.size() - 1, [&](size_t block) {
        size_t count = 0;
        for (size_t i = block * kFacetsABlock; i < std::min((block + 1) * kFacetsABlock, wholeCount_); ++i)
            splitForPixels(triangleOf(whole(i).facet), pixels, [&](const Triangle&) { ++count; });
        starts_[block + 1] = count;
    });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
}

SmallFacets::Piece SmallFacets::whole(size_t index) const {
    const Geometry& geometry = *level_.geometry;
    if (index < geometry.facets.size())
        return {level_.facetAt(index), geometry.facetColors[index], &geometry.surfaceOf(FacetId(index))};
    index -= geometry.facets.size();
    if (index < geometry.panes.size())
        return {geometry.panes[index], geometry.paneColors[index], &geometry.surfaces[geometry.paneSurfaces[index]]};
    index -= geometry.panes.size();
    const FacetId id = facetIdOfPane(geometry, reflectingPanes_[index]);
    Facet facet = reflectingFacet(level_, reflectingPanes_[index]);
    const uint kind = SideCodes::facetKind(facet.bits) == kSheet ? kReflectingSheet : kReflectingFace;
    facet.bits = kind << 24 | (facet.bits & 0xffffff);
    return {facet, geometry.facetColors[id], &geometry.surfaceOf(id)};
}

void SmallFacets::forEach(size_t firstBlock, size_t lastBlock, const Visit& visit) const {
    parallelFor(lastBlock - firstBlock, [&](size_t offset) {
        const size_t block = firstBlock + offset;
        size_t next = starts_[block];
        for (size_t i = block * kFacetsABlock; i < std::min((block + 1) * kFacetsABlock, wholeCount_); ++i) {
            Piece piece = whole(i);
            splitForPixels(triangleOf(piece.facet), pixels_, [&](const Triangle& t) {
                piece.facet = withCorners(piece.facet, t);
                visit(next++, piece);
            });
        }
    });
}

void SmallFacets::forEachInRuns(const std::function<void(size_t, size_t)>& begin, const Visit& visit,
                                const std::function<void()>& end) const {
    constexpr size_t kAtOnce = 1'000'000;
    for (size_t first = 0, last = 0; last + 1 < starts_.size(); first = last) {
        while (last + 1 < starts_.size() && starts_[last] - starts_[first] < kAtOnce) ++last;
        begin(starts_[first], starts_[last] - starts_[first]);
        forEach(first, last, visit);
        end();
    }
}

std::vector<Facet> smallPortalFaces(const Level& level, const FinePixels& pixels) {
    return parallelCollect<Facet>(level.portalFaces.size(), kFacetsABlock, [&](size_t i, std::vector<Facet>& faces) {
        const Facet& face = level.portalFaces[i];
        splitForPixels(triangleOf(face), pixels, [&](const Triangle& t) { faces.push_back(withCorners(face, t)); });
    });
}

}  // namespace lt
