// A cell holds the mean light of its air, and a surface takes that for its own. Beside a lit ledge the two are far
// apart: the wall under a cove is hidden from the hot spot on the ceiling, which most of the air before it sees. Finer
// cells hardly help, as the shadow is as thin as the ledge is deep. So there the cells are fitted to the surfaces:
//
//   1. Each patch of the surfaces gathers its light with rays. Where one ends, the direct light is traced and the
//      bounce is read from the cells.
//   2. In a few steps, each face is scaled by the mean error of its patches, in stops. Each counts by how much of its
//      light that face gives it, so the squares of the errors grow less.
//
// A face that no surface reads keeps its air's light, and every face keeps its hue.
#include "bake/color/surface_fit.h"

#include <map>

#include "bake/parts/ledges.h"
#include "base/spiral.h"
#include "level/lights/direct_light.h"
#include "level/trace/pane_hits.h"
#include "level/trace/sampling.h"

namespace lt {
namespace {

float brightnessOf(vec3 light) {
    return dot(light, vec3{1});
}

struct Gathered {
    float light = 0;
    float openness = 0;  ///< the share of its view that is no crevice, as nobody sees the wall behind a cupboard
};

/// Step 1.
class Gatherer {
public:
    Gatherer(const GeneratorInput& input, const LayerLight& light)
        : input_{input},
          light_{light},
          direct_{input.tracer, true},
          bounced_{packLayer(*input.plan.layout, light.bounced)},
          cells_{*input.plan.layout, {}} {
        cells_.lsaoLampWords = bounced_.data();
    }

    Gathered gather(const LedgeZone::Patch& patch, int rays) const {
        constexpr float kCrevice = 0.1f;  // metres
        const Tracer& tracer = input_.tracer;
        const vec3 normal = patch.triangle.normal();
        const vec3 from = patch.triangle.centre() + normal * kLift;
        const mat3 axes = frameAround(normal);
        Random random{seedAt(from)};
        const float turn = 2 * kPi * random.unit();
        vec3 sum{0};
        int open = 0;
        for (int i = 0; i < rays; ++i) {
            const float spread = (float(i) + random.unit()) / float(rays);
            sum += direct_.fromEmitters(light_.emitters, from, normal, patch.area, spread, random);
            // A Fibonacci spiral on the disc, lifted to the hemisphere.
            const vec3 direction = axes * vec3{std::sqrt(spread) * spiralDirection(i, turn), std::sqrt(1 - spread)};
            const Hit hit = tracer.trace(from, direction, random.bits());
            open += int(!hit.isBack() && hit.distance > kCrevice);
            const auto add = [&](const Hit& lit, vec3 filter) {
                if (lit.kind == Hit::Kind::Front && tracer.hasRoute(from, direction, patch.area, lit))
                    sum += reflectedAt(lit, random) * filter;
            };
            const PanesAlong panes = tracePanes(input_.level, from, direction, hit.distance);
            add(hit, panes.filter);
            for (const PaneHit& pane : panes.hits) add(pane.hit, pane.filter);
        }
        return {brightnessOf(sum) / float(rays), float(open) / float(rays)};
    }

private:
    vec3 reflectedAt(const Hit& hit, Random& random) const {
        const vec3 point = hit.point + hit.normal * kLift;
        vec3 arriving = cells_.layerLight(kLsaoLampLayer, hit.place, hit.point, hit.normal);
        arriving += direct_.fromAnyLamp(light_.lamps, point, hit.normal, hit.place.area, random);
        arriving += direct_.fromEmitters(light_.emitters, point, hit.normal, hit.place.area, random.unit(), random);
        return surfaceLight(SideCodes::facetColor(input_.level.geometry->facetColors[hit.facet]),
                            input_.settings.maxAlbedo, arriving);
    }

    const GeneratorInput& input_;
    const LayerLight& light_;
    DirectLight direct_;
    std::vector<uint> bounced_;
    CellSampler cells_;
};

/// By place in CellColors, for the zone's own faces that are read: the mean of `valueOf(patch, face)`, whose w is a
/// weight.
std::map<size_t, vec3> meansByFace(const CellPlan& plan, const LedgeZone& zone, const auto& valueOf) {
    /// A face that less surface than this reads is left alone. It is a square of a thirtieth of a cell.
    constexpr float kMinSurface = 0.001f;
    std::map<size_t, vec4> sums;
    for (size_t p = 0; p < zone.patches().size(); ++p) {
        for (const auto& [face, weight] : zone.patches()[p].faces) {
            const vec4 value = valueOf(p, face);
            sums[face] += vec4{vec3{value}, 1} * (value.w * weight * zone.patches()[p].weight);
        }
    }
    std::map<size_t, vec3> means;
    for (const auto& [face, sum] : sums)
        if (sum.w > kMinSurface && zone.holds(plan.sites[face / 6])) means[face] = vec3{sum} / sum.w;
    return means;
}

}  // namespace

// The air beside a strip has far more or far less of its light than the surfaces there, by how the cells happen to lie.
// With the plain mean of its surfaces a face makes them reflect, in all, just what they really do.
CellColors emittedOnSurfaces(CellColors emitted, const GeneratorInput& input, const LedgeZone& zone,
                             const EmitterTree& emitters) {
    constexpr int kRays = 48;
    if (emitters.empty()) return emitted;
    const DirectLight direct{input.tracer, true};
    std::vector<vec3> lights(zone.patches().size());
    parallelFor(lights.size(), [&](size_t p) {
        const LedgeZone::Patch& patch = zone.patches()[p];
        const vec3 normal = patch.triangle.normal();
        Random random{seedAt(patch.triangle.centre()), 1};
        vec3 sum{0};
        for (int i = 0; i < kRays; ++i) {
            const vec3 point = patch.triangle.at(spreadWeights(i, kRays)) + normal * kLift;
            sum += direct.fromEmitters(emitters, point, normal, patch.area, random.unit(), random);
        }
        lights[p] = sum / float(kRays);
    });
    for (const auto& [face, light] :
         meansByFace(input.plan, zone, [&](size_t p, size_t) { return vec4{lights[p], 1}; }))
        emitted[face] = encodeColor(light);
    return emitted;
}

void fitToSurfaces(CellColors& layer, const GeneratorInput& input, const LedgeZone& zone, const LayerLight& light,
                   const Progress& progress) {
    constexpr float kRayBudget = 1.5e6f;
    constexpr float kMinRays = 64;
    constexpr float kMaxRays = 384;
    /// More steps would sharpen the edges of shadows until they ring.
    constexpr int kSteps = 4;
    /// No error counts for more, as a patch in a streak that is finer than the cells cannot be helped.
    constexpr float kMaxStops = 2;
    const std::vector<LedgeZone::Patch>& patches = zone.patches();
    if (patches.empty()) return;
    // Finer cells have more patches, and show the noise of each no less.
    float count = 0;
    for (const LedgeZone::Patch& patch : patches) {
        const float cellSize = input.plan.layout->grids[size_t(patch.area)].cellSize;
        count += std::pow(cellSize / ledgeScaleFor(cellSize), 2.0f);
    }
    const auto rays = int(std::clamp(kRayBudget / count, kMinRays, kMaxRays));
    const Gatherer gatherer{input, light};
    std::vector<Gathered> gathered(patches.size());
    parallelFor(patches.size(), progress, "lighting ledges",
                [&](size_t p) { gathered[p] = gatherer.gather(patches[p], rays); });

    const auto brightnessAt = [&](size_t face) { return brightnessOf(lsaoDecodeColor(layer[face])); };
    const auto errorOf = [&](size_t p, size_t face) {
        float read = 0;
        for (const auto& [other, weight] : patches[p].faces) read += weight * brightnessAt(other);
        if (read == 0) return vec4{0};
        const float stops = std::clamp(std::log2(gathered[p].light / read), -kMaxStops, kMaxStops);
        return vec4{vec3{stops}, gathered[p].openness * brightnessAt(face) / read};
    };
    for (int step = 0; step < kSteps; ++step)
        for (const auto& [face, stops] : meansByFace(input.plan, zone, errorOf))
            layer[face] = encodeColor(lsaoDecodeColor(layer[face]) * exp2(stops));
}

}  // namespace lt
