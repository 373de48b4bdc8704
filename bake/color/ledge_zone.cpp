#include "bake/color/ledge_zone.h"

#include <numbers>

#include "bake/parts/ledges.h"
#include "level/trace/sampling.h"

namespace lt {
namespace {

/// None if some of its cells are missing, as at the edge of the exterior's.
std::vector<std::pair<size_t, float>> facesReadAt(const CellLayout& layout, AreaId area, vec3 point, vec3 normal) {
    const CellSampler cells{layout, {}};
    const LsaoGrid& grid = layout.grids[size_t(area)];
    const auto corners = cells.lsaoCornersAt(grid, point, normal);
    const vec3 n = normal * axesOf(grid);
    std::vector<std::pair<size_t, float>> faces;
    float found = 0;
    for (int corner = 0; corner < 8; ++corner) {
        const uint cell = cells.lsaoCornerCell(grid.bricks, corners, corner).x;
        for (int axis = 0; axis < 3 && cell != kLsaoNoCell; ++axis) {
            const float weight = cells.lsaoCornerWeight(corners, corner) * n[axis] * n[axis];
            if (weight > 1e-5f) faces.emplace_back(size_t{6} * cell + cells.lsaoFacesOf(n)[axis], weight);
            found += weight;
        }
    }
    if (found < 0.999f) faces.clear();
    return faces;
}

}  // namespace

LedgeZone::LedgeZone(const GeneratorInput& input, std::span<const AreaId> areas) {
    constexpr float kHeight = 2.5f;  // in ledgeScaleFor(), over and under a ledge's rim
    if (areas.empty()) return;
    const CellLayout& layout = *input.plan.layout;
    const std::vector<Screens> screens = findScreens(layout, input.tracer);
    std::vector<Box> readers;
    for (const AreaId area : areas) {
        const LsaoGrid& grid = layout.grids[size_t(area)];
        const vec3 reach = abs(vec3{grid.axisY}) * (kHeight * ledgeScaleFor(grid.cellSize));
        for (const Facet& facet : screens[size_t(area)].facets) {
            const Box tile = triangleOf(facet).bounds();
            centres_.emplace_back(area, Box{tile.min - reach, tile.max + reach});
            readers.push_back(centres_.back().second.grown(std::numbers::sqrt2_v<float> * grid.cellSize));
        }
    }
    if (readers.empty()) return;
    readers_ = BoxTree{readers};

    const std::vector<Surface>& surfaces = input.level.geometry->surfaces;
    patches_ = parallelCollect<Patch>(surfaces.size(), 1024, [&](size_t s, std::vector<Patch>& patches) {
        if (!readers_.any(surfaces[s].triangle.bounds())) return;
        for (int side = 0; side < surfaces[s].sideCount(); ++side)
            input.level.forEachPatch(surfaces[s], side, [&](const Triangle& triangle, Place place) {
                // A doorway reads two areas' cells.
                if (place.portal == kNoPortal) addPatches(input, triangle, place.area, patches);
            });
    });
}

bool LedgeZone::holds(const CellSite& site) const {
    return readers_.any({site.centre, site.centre}, [&](uint i) {
        return centres_[i].first == AreaId(site.area) && centres_[i].second.contains(site.centre);
    });
}

void LedgeZone::addPatches(const GeneratorInput& input, const Triangle& triangle, AreaId area,
                           std::vector<Patch>& patches) const {
    constexpr float kMaxEdge = 0.5f;         // in cells
    constexpr float kMinWeight = 1.0f / 64;  // smaller patches, such as a prop's, are kept by chance
    if (!(triangle.area() > 0) || !readers_.any(triangle.bounds(), [&](uint i) { return centres_[i].first == area; }))
        return;
    const float cellSize = input.plan.layout->grids[size_t(area)].cellSize;
    if (triangle.edgeLength(triangle.longestEdge()) > kMaxEdge * cellSize) {
        for (const Triangle& half : triangle.halves()) addPatches(input, half, area, patches);
        return;
    }
    const vec3 centre = triangle.centre();
    const vec3 normal = triangle.normal();
    const float weight = triangle.area() / (cellSize * cellSize);
    const bool isKept = Random{seedAt(centre)}.unit() * kMinWeight < weight;
    if (!isKept || input.tracer.trace(centre + normal * kLift, normal).kind == Hit::Kind::SolidBack) return;
    auto faces = facesReadAt(*input.plan.layout, area, centre, normal);
    if (!faces.empty()) patches.push_back({triangle, area, std::max(weight, kMinWeight), std::move(faces)});
}

}  // namespace lt
