// Finds the direct light on the surfaces once, so that no line of a bake needs a shadow ray.
//
// A surface reads its light from eight cells, and from three faces of each. Here the same weights run the other way:
// what a point reflects is shared out among those faces, and so is what it would reflect of a light of 1. Their ratio
// is the light that the face must give its surfaces for them to reflect, in all, just what they really do. So a patch
// of sun is blurred over a cell, but none of its power is lost or made, and none leaves its area.
//
// A lamp's light is followed from the lamp, as photons. Points on the surfaces would miss the hot spot behind a lamp
// that is close to a wall. The sun has no hot spots, and is tested at those points.
#include "bake/color/lit_surfaces.h"

#include <deque>

#include "level/lights/direct_light.h"
#include "level/trace/pane_hits.h"
#include "level/trace/sampling.h"

namespace lt {
namespace {

/// Points on the surfaces, along a cell.
constexpr float kPointsACell = 2.5f;

/// Six sums for each cell that gets any; cells in open air get none.
class FaceSums {
public:
    explicit FaceSums(size_t cells) : places_(cells, kLsaoNoCell) {}

    void add(uint cell, uint face, vec3 value) {
        if (value == vec3{0}) return;
        if (places_[cell] == kLsaoNoCell) {
            places_[cell] = uint(sums_.size());
            sums_.emplace_back().fill(vec3{0});
        }
        sums_[places_[cell]][face] += value;
    }
    bool has(size_t cell) const { return places_[cell] != kLsaoNoCell; }
    vec3 at(size_t cell, uint face) const { return has(cell) ? sums_[places_[cell]][face] : vec3{0}; }

private:
    std::vector<uint> places_;
    std::deque<std::array<vec3, 6>> sums_;
};

class ReflectionSums : CellSampler {
public:
    explicit ReflectionSums(const GeneratorInput& input)
        : CellSampler{*input.plan.layout, {}},
          input_{input},
          actual_{input.plan.sites.size()},
          ofUnitLight_{input.plan.layout->cellCount} {}

#include "bake/color/reflections.glsl"

    CellColors light() const {
        CellColors colors(ColorCells::wordCount(input_.plan.sites.size()));
        parallelFor(input_.plan.layout->cellCount, [&](size_t cell) {
            const auto [first, end] = termsOf(uint(cell));
            for (size_t term = first; term < end; ++term)
                for (uint face = 0; face < 6 && actual_.has(term); ++face)
                    colors[6 * term + face] =
                        encodeColor(actual_.at(term, face) / glm::max(ofUnitLight_.at(cell, face), kMinLitSurface));
        });
        return colors;
    }

private:
    std::pair<uint, uint> termsOf(uint cell) const {
        if (!input_.terms) return {cell, cell + 1};
        return {input_.terms->termStarts[cell], input_.terms->termStarts[cell + 1]};
    }
    uvec2 maskOfPortal(uint portal) const { return input_.terms ? input_.terms->portalMasks[portal] : uvec2{0}; }

    void addToFace(uint cell, uint face, float, vec3 actual, vec3 ofUnitLight, uvec2 doors) {
        ofUnitLight_.add(cell, face, ofUnitLight);
        const auto [first, end] = termsOf(cell);
        if (const uint term = input_.terms ? input_.terms->termFor(first, end, doors) : cell; term != kLsaoNoCell)
            actual_.add(term, face, actual);
    }

    const GeneratorInput& input_;
    FaceSums actual_;
    FaceSums ofUnitLight_;
};

using Reflection = ReflectionSums::Reflection;

/// Among the side's marked areas; infinite if it has none.
float finestCellOf(const GeneratorInput& input, const std::vector<bool>& areas, SideCode code) {
    if (code == kHiddenArea) return kInfinity;
    if (code >= kCutBit) {
        const Cut& cut = input.level.cuts[code - kCutBit];
        return std::min(finestCellOf(input, areas, cut.above), finestCellOf(input, areas, cut.below));
    }
    const uint area = SideCodes::codeArea(code);
    return areas[area] ? input.plan.layout->grids[area].cellSize : kInfinity;
}

class SurfaceLighter {
public:
    SurfaceLighter(const GeneratorInput& input, std::span<const PlacedLamp> lamps, const std::vector<bool>& areas)
        : input_{input}, areas_{areas}, direct_{input.tracer, input.settings.visAreas} {
        for (const PlacedLamp& lamp : lamps) {
            if (lamp.isDirectional())
                directional_.push_back(lamp);
            else
                local_.push_back(lamp);
        }
    }

    size_t lampCount() const { return local_.size(); }

    void addPhotons(size_t lamp, std::vector<Reflection>& reflections) const {
        const auto count = int(photonsALamp(input_, local_.size()));
        direct_.shootPhotons(local_[lamp], count, [&](const DirectLight::Photon& photon) {
            const Hit& hit = photon.hit;
            reflections.push_back({hit.point, hit.normal, uint(hit.place.area), hit.place.portal,
                                   photon.flux * albedoOf(hit.facet), vec3{0},
                                   doorsTo(local_[lamp], hit.point, hit.place.area)});
        });
    }

    /// The panes are numbered after the facets.
    void addPoints(size_t index, std::vector<Reflection>& reflections) const {
        const size_t facets = input_.level.geometry->facets.size();
        const bool isPane = index >= facets;
        const Facet facet = isPane ? reflectingFacet(input_.level, index - facets) : input_.level.facetAt(index);
        if (SideCodes::facetCoverage(facet.bits) == 0) return;
        const vec3 albedo = albedoOf(index) * (float(SideCodes::facetCoverage(facet.bits)) / 255);
        addPoints(triangleOf(facet), facet.front, albedo, isPane, reflections);
        if (SideCodes::facetKind(facet.bits) == kSheet)
            addPoints(triangleOf(facet).flipped(), facet.back, albedo, isPane, reflections);
    }

private:
    void addPoints(const Triangle& side, SideCode code, vec3 albedo, bool isPane,
                   std::vector<Reflection>& reflections) const {
        constexpr int kMaxPoints = 1024;  // a larger side is halved, as only a part of it may need fine points
        const auto count = int(pointsOnSide(input_, areas_, side, code));
        if (count == 0) return;
        if (count > kMaxPoints) {
            for (const Triangle& half : side.halves()) addPoints(half, code, albedo, isPane, reflections);
            return;
        }
        const vec3 normal = side.normal();
        const vec3 share = albedo * (side.area() / float(count));
        for (int i = 0; i < count; ++i) {
            const vec3 point = side.at(spreadWeights(i, count));
            std::optional<Place> place = input_.level.placeAt(code, point);
            // A floor reflects nothing where it runs on under a wall, and must not take a share of the light beside it.
            if (!place || input_.tracer.trace(point + normal * kLift, normal).kind == Hit::Kind::SolidBack) continue;
            if (isPane) place = placeFacedByPane(*input_.level.areas, *place, normal);
            const size_t own = reflections.size();
            reflections.push_back({point, normal, uint(place->area), place->portal, vec3{0}, share, uvec2{0}});
            for (const PlacedLamp& lamp : directional_) {
                const vec3 light = direct_.fromLamp(lamp, point + normal * kLift, normal, place->area, seedAt(point));
                if (light == vec3{0}) continue;
                if (const uvec2 doors = doorsTo(lamp, point + normal * kLift, place->area); doors == uvec2{0})
                    reflections[own].actual += light * share;
                else
                    reflections.push_back(
                        {point, normal, uint(place->area), place->portal, light * share, vec3{0}, doors});
            }
        }
    }

    uvec2 doorsTo(const PlacedLamp& lamp, vec3 point, AreaId area) const {
        if (!input_.terms) return uvec2{0};
        const float reach = lamp.isDirectional() ? kInfinity : distance(point, lamp.shape.position);
        return input_.route(point, vec3{lampAt(lamp.shape, point)}, reach, area, lamp.area).value_or(uvec2{0});
    }

    vec3 albedoOf(size_t facet) const {
        return surfaceLight(SideCodes::facetColor(input_.level.geometry->facetColors[facet]), input_.settings.maxAlbedo,
                            vec3{1});
    }

    const GeneratorInput& input_;
    const std::vector<bool>& areas_;
    DirectLight direct_;
    std::vector<PlacedLamp> directional_, local_;
};

}  // namespace

uint photonsALamp(const GeneratorInput& input, size_t lamps) {
    constexpr size_t kPhotonsACell = 4;
    return uint(std::clamp<size_t>(kPhotonsACell * input.plan.layout->cellCount / lamps, 4096, 65536));
}

uint pointsOnSide(const GeneratorInput& input, const std::vector<bool>& areas, const Triangle& side, SideCode code) {
    float cellSize = finestCellOf(input, areas, code);
    if (cellSize == kInfinity || !(side.area() > 0)) return 0;  // half a sliver may round to a line
    const CellLayout& layout = *input.plan.layout;
    if (layout.grids[0].coarser >= 0 && !input.level.areas->partTree().any(side.bounds()) &&
        !mayHaveCellsIn(layout, layout.grids[0], side.bounds()))
        cellSize = layout.grids[layout.grids[0].coarser].cellSize;
    const float spacing = cellSize / kPointsACell;
    const float points =
        std::max(side.area() / (spacing * spacing), side.edgeLength(side.longestEdge()) / (2 * spacing));
    return 1 + uint(std::min(points, 1e9f));
}

CellColors lightSurfaces(const GeneratorInput& input, std::span<const PlacedLamp> lamps, const std::vector<bool>& areas,
                         const Progress& progress) {
    const SurfaceLighter lighter{input, lamps, areas};
    ReflectionSums sums{input};
    // All cores trace, and one adds up, so that the order of the sums is always the same.
    const auto addAll = [&](size_t count, size_t step, const auto& reflect) {
        for (size_t first = 0; first < count; first += step) {
            report(progress, "lighting surfaces", float(first) / float(count));
            const auto some = [&](size_t i, std::vector<Reflection>& list) { reflect(first + i, list); };
            for (const Reflection& r : parallelCollect<Reflection>(std::min(step, count - first), step / 256 + 1, some))
                sums.addReflection(r);
        }
    };
    addAll(lighter.lampCount(), 32, [&](size_t i, auto& list) { lighter.addPhotons(i, list); });
    addAll(input.level.geometry->facetColors.size(), 8192, [&](size_t i, auto& list) { lighter.addPoints(i, list); });
    return sums.light();
}

}  // namespace lt
