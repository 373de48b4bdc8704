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

/// What a point of a surface stands for, in light times square metres.
struct Reflection {
    vec3 point;
    vec3 normal;
    Place place;
    vec3 actual;
    vec3 ofUnitLight;
    DoorSet doors;  ///< that its light has come through
};

class ReflectionSums {
public:
    ReflectionSums(const AreaMap& map, const CellLayout& layout)
        : map_{map}, cells_{layout, {}}, firstOf_(layout.cellCount, kLsaoNoCell) {}

    void add(const Reflection& r) {
        if (r.place.portal == kNoPortal) return addTo(uint(r.place.area), r, 1);
        const LsaoPortal& doorway = cells_.lsaoPortals[r.place.portal];
        const float front = cells_.lsaoFrontShare(doorway, r.point, r.normal);
        addTo(doorway.front, r, front);
        addTo(doorway.back, r, 1 - front);
    }

    SurfaceLight light() const {
        const auto unitOf = [&](size_t cell, uint face) {
            constexpr float kMinSurface = 2e-4f;  // square metres; a photon may land where no point did
            return max(sums_[firstOf_[cell]][face].ofUnitLight, kMinSurface);
        };
        SurfaceLight light{CellColors(6 * firstOf_.size()), throughDoors_};
        parallelFor(firstOf_.size(), [&](size_t cell) {
            for (uint face = 0; face < 6 && firstOf_[cell] != kLsaoNoCell; ++face)
                light.colors[6 * cell + face] = encodeColor(sums_[firstOf_[cell]][face].actual / unitOf(cell, face));
        });
        for (auto& [key, faces] : light.throughDoors)
            for (uint face = 0; face < 6; ++face) faces[face] /= unitOf(key.first, face);
        return light;
    }

private:
    struct Sum {
        vec3 actual{0};
        vec3 ofUnitLight{0};
    };

    void addTo(uint area, const Reflection& r, float share) {
        DoorSet doors = r.doors;
        if (const auto door = area == uint(r.place.area) ? std::nullopt : map_.doorOf(r.place.portal)) doors.add(*door);
        const LsaoGrid& grid = cells_.lsaoGrids[area];
        const float missing = addTo(grid, r, doors, share);
        if (missing > 0 && grid.coarser >= 0) addTo(cells_.lsaoGrids[grid.coarser], r, doors, missing);
    }

    /// Gives the share that falls on cells which do not exist.
    float addTo(const LsaoGrid& grid, const Reflection& r, const DoorSet& doors, float share) {
        float missing = 0;
        const auto corners = cells_.lsaoCornersAt(grid, r.point, r.normal);
        const vec3 n = r.normal * axesOf(grid);
        const uvec3 faces = cells_.lsaoFacesOf(n);
        for (int corner = 0; corner < 8; ++corner) {
            const uint index = cells_.lsaoCornerCell(grid.bricks, corners, corner).x;
            const float weight = share * cells_.lsaoCornerWeight(corners, corner);
            if (index == kLsaoNoCell) {
                missing += weight;
                continue;
            }
            if (firstOf_[index] == kLsaoNoCell) {
                firstOf_[index] = uint(sums_.size());
                sums_.emplace_back();
            }
            const vec3 weights = n * n * weight;
            for (int axis = 0; axis < 3; ++axis) {
                Sum& sum = sums_[firstOf_[index]][faces[axis]];
                sum.actual += r.actual * weights[axis];
                sum.ofUnitLight += r.ofUnitLight * weights[axis];
                if (!doors.empty() && r.actual != vec3{0})
                    throughDoors_[{index, doors}][faces[axis]] += r.actual * weights[axis];
            }
        }
        return missing;
    }

    const AreaMap& map_;
    CellSampler cells_;
    decltype(SurfaceLight::throughDoors) throughDoors_;
    std::vector<uint> firstOf_;  ///< by cell, its place in `sums_`; cells in open air have none
    std::deque<std::array<Sum, 6>> sums_;
};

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
        constexpr size_t kPhotonsACell = 4;
        const auto count =
            int(std::clamp<size_t>(kPhotonsACell * input_.plan.sites.size() / local_.size(), 4096, 65536));
        direct_.shootPhotons(local_[lamp], count, [&](const DirectLight::Photon& photon) {
            const Hit& hit = photon.hit;
            reflections.push_back({hit.point, hit.normal, hit.place, photon.flux * albedoOf(hit.facet), vec3{0},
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
        constexpr float kCellsAPiece = 16;
        float cellSize = finestCellOf(code);
        if (cellSize == kInfinity || !(side.area() > 0)) return;  // half a sliver may round to a line
        const float edge = side.edgeLength(side.longestEdge());
        const CellLayout& layout = *input_.plan.layout;
        if (layout.grids[0].coarser >= 0 && !input_.level.areas->partTree().any(side.bounds()) &&
            !mayHaveCellsIn(layout, layout.grids[0], side.bounds())) {
            cellSize = layout.grids[layout.grids[0].coarser].cellSize;
        } else if (edge > kCellsAPiece * cellSize) {
            for (const Triangle& half : side.halves()) addPoints(half, code, albedo, isPane, reflections);
            return;
        }
        const float spacing = cellSize / kPointsACell;
        const int count = 1 + int(std::max(side.area() / (spacing * spacing), edge / (2 * spacing)));
        const vec3 normal = side.normal();
        const vec3 share = albedo * (side.area() / float(count));
        for (int i = 0; i < count; ++i) {
            const vec3 point = side.at(spreadWeights(i, count));
            std::optional<Place> place = input_.level.placeAt(code, point);
            // A floor reflects nothing where it runs on under a wall, and must not take a share of the light beside it.
            if (!place || input_.tracer.trace(point + normal * kLift, normal).kind == Hit::Kind::SolidBack) continue;
            if (isPane) place = placeFacedByPane(*input_.level.areas, *place, normal);
            const size_t own = reflections.size();
            reflections.push_back({point, normal, *place, vec3{0}, share});
            for (const PlacedLamp& lamp : directional_) {
                const vec3 light = direct_.fromLamp(lamp, point + normal * kLift, normal, place->area, seedAt(point));
                if (light == vec3{0}) continue;
                if (const DoorSet doors = doorsTo(lamp, point + normal * kLift, place->area); doors.empty())
                    reflections[own].actual += light * share;
                else
                    reflections.push_back({point, normal, *place, light * share, vec3{0}, doors});
            }
        }
    }

    DoorSet doorsTo(const PlacedLamp& lamp, vec3 point, AreaId area) const {
        if (input_.level.areas->doors().empty()) return {};
        const float reach = lamp.isDirectional() ? kInfinity : distance(point, lamp.shape.position);
        return input_.tracer.doorsOnRoute(point, vec3{lampAt(lamp.shape, point)}, reach, area, lamp.area)
            .value_or(DoorSet{});
    }

    vec3 albedoOf(size_t facet) const {
        return surfaceLight(SideCodes::facetColor(input_.level.geometry->facetColors[facet]), input_.settings.maxAlbedo,
                            vec3{1});
    }

    /// Among the side's areas that may get light; infinite if none may.
    float finestCellOf(SideCode code) const {
        if (code == kHiddenArea) return kInfinity;
        if (code >= kCutBit) {
            const Cut& cut = input_.level.cuts[code - kCutBit];
            return std::min(finestCellOf(cut.above), finestCellOf(cut.below));
        }
        const uint area = SideCodes::codeArea(code);
        return areas_[area] ? input_.plan.layout->grids[area].cellSize : kInfinity;
    }

    const GeneratorInput& input_;
    const std::vector<bool>& areas_;
    DirectLight direct_;
    std::vector<PlacedLamp> directional_, local_;
};

}  // namespace

SurfaceLight lightSurfaces(const GeneratorInput& input, std::span<const PlacedLamp> lamps,
                           const std::vector<bool>& areas, const Progress& progress) {
    if (lamps.empty()) return {CellColors(6 * input.plan.sites.size())};
    const SurfaceLighter lighter{input, lamps, areas};
    ReflectionSums sums{*input.level.areas, *input.plan.layout};
    // All cores trace, and one adds up, so that the order of the sums is always the same.
    const auto addAll = [&](size_t count, size_t step, const auto& reflect) {
        for (size_t first = 0; first < count; first += step) {
            report(progress, "lighting surfaces", float(first) / float(count));
            const auto some = [&](size_t i, std::vector<Reflection>& list) { reflect(first + i, list); };
            for (const Reflection& r : parallelCollect<Reflection>(std::min(step, count - first), step / 256 + 1, some))
                sums.add(r);
        }
    };
    addAll(lighter.lampCount(), 32, [&](size_t i, auto& list) { lighter.addPhotons(i, list); });
    addAll(input.level.geometry->facetColors.size(), 8192, [&](size_t i, auto& list) { lighter.addPoints(i, list); });
    return sums.light();
}

}  // namespace lt
