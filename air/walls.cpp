#include "air/walls.h"

#include "air/props.h"
#include "air/rooms/shut_leaves.h"
#include "base/parallel.h"

namespace lt {
namespace {

/// Cut-out surfaces that stop less light than this are foliage or a grille, and divide no air.
constexpr float kMinWallCoverage = 0.75f;
/// Of 255. A facet with over a tenth cut out is a window's glazing.
constexpr uint kMinOpaqueCoverage = 231;

/// By instance: whether its cut-out surfaces are mostly holes.
std::vector<bool> findFoliage(const Geometry& geometry) {
    std::vector<double> surplus(geometry.scene->instances.size());
    for (const Surface& surface : geometry.surfaces)
        if (surface.isCutOut) surplus[surface.instance] -= kMinWallCoverage * surface.triangle.area();
    for (size_t f = 0; f < geometry.facets.size(); ++f) {
        const Facet& facet = geometry.facets[f];
        if (const Surface& surface = geometry.surfaceOf(FacetId(f)); surface.isCutOut)
            surplus[surface.instance] += triangleOf(facet).area() * float(SideCodes::facetCoverage(facet.bits)) / 255;
    }
    std::vector<bool> isFoliage;
    isFoliage.reserve(surplus.size());
    for (const double covered : surplus) isFoliage.push_back(covered < 0);
    return isFoliage;
}

}  // namespace

Walls::Walls(const Geometry& geometry) {
    const std::vector<bool> isFoliage = findFoliage(geometry);
    const std::vector<Standing> standings = findProps(geometry);
    std::array<std::vector<Triangle>, 3> sets;  // by Standing
    const auto add = [&](const Triangle& t, uint kind, Standing standing) {
        sets[size_t(standing)].push_back(t);
        if (standing == Standing::Detail) return;
        facets_.push_back(makeFacet(t, kind == kPane ? kSheet : kind));
        kinds_.push_back(uint8_t(kind));
    };
    for (size_t s = 0; s < geometry.surfaces.size(); ++s)
        if (const Surface& surface = geometry.surfaces[s]; !surface.isCutOut && !surface.isDegenerate())
            add(surface.triangle, surface.kind, standings[s]);
    for (size_t f = 0; f < geometry.facets.size(); ++f) {
        const Facet& facet = geometry.facets[f];
        const Surface& surface = geometry.surfaceOf(FacetId(f));
        if (!surface.isCutOut || isFoliage[surface.instance] || !(triangleOf(facet).area() > 1e-12f)) continue;
        const bool isOpaque = SideCodes::facetCoverage(facet.bits) >= kMinOpaqueCoverage;
        add(triangleOf(facet), isOpaque ? surface.kind : kPane, standings[geometry.facetSurfaces[f]]);
    }
    firstLeaf_ = sets[0].size();
    for (const Triangle& pane : panesOfShutLeaves(geometry)) add(pane, kPane, Standing::Wall);
    inParallel([&] { caster_ = std::make_unique<RayCaster>(facets_); },
               [&] { structure = TriangleSet{std::move(sets[0])}; }, [&] { props = TriangleSet{std::move(sets[1])}; },
               [&] { detail = TriangleSet{std::move(sets[2])}; });
}

}  // namespace lt
