// A cell holds the mean light of its air, and a surface takes that for its own. Beside a lit ledge the two are far
// apart: the wall under a cove is hidden from the hot spot on the ceiling, which most of the air before it sees. Finer
// cells hardly help, as the shadow is as thin as the ledge is deep. So there the cells are fitted to the surfaces:
//
//   1. Points are spread over the surfaces that read those cells.
//   2. Each gathers its light with rays. Where one ends, the direct light is traced and the bounce is read from the
//   cells.
//   3. The faces that the points read are scaled to make the squares of their errors least, in stops.
//
// A face that no surface reads keeps its air's light, and so does every colour's hue.
#include "bake/color/surface_fit.h"

#include <glm/gtc/constants.hpp>
#include <map>
#include <numbers>

#include "bake/parts/ledges.h"
#include "level/lights/direct_light.h"
#include "level/trace/sampling.h"

namespace lt {
namespace {

/// In cells: how far over and under a ledge's rim they are fitted.
constexpr float kFittedHeight = 2.5f;

float brightnessOf(vec3 light) {
    return dot(light, vec3{1});
}

struct FitPoint {
    vec3 position;
    vec3 normal;
    AreaId area;
    float weight;  ///< the surface that it stands for, in faces of a cell
    float light = 0;
};

/// The space round the lit ledges.
class LedgeZone {
public:
    LedgeZone(const GeneratorInput& input, std::span<const AreaId> areas) {
        const CellLayout& layout = *input.plan.layout;
        const std::vector<Screens> screens = findScreens(layout, input.tracer);
        for (const AreaId area : areas) {
            const LsaoGrid& grid = layout.grids[size_t(area)];
            for (const Facet& facet : screens[size_t(area)].facets) {
                const Box tile = triangleOf(facet).bounds();
                const vec3 reach = abs(vec3{grid.axisY}) * (kFittedHeight * grid.cellSize);
                const Box centres{tile.min - reach, tile.max + reach};
                boxes_.emplace_back(area, centres);
                read_.push_back(centres.grown(std::numbers::sqrt2_v<float> * grid.cellSize));
            }
        }
        tree_ = BoxTree{read_};
    }

    bool empty() const { return boxes_.empty(); }
    bool holds(const CellSite& site) const {
        return tree_.any({site.centre, site.centre}, [&](uint i) {
            return boxes_[i].first == AreaId(site.area) && boxes_[i].second.contains(site.centre);
        });
    }
    /// Whether something of the area in the box may read one of the cells that it holds.
    bool isReadFrom(const Box& box, AreaId area) const {
        return tree_.any(box, [&](uint i) { return boxes_[i].first == area; });
    }
    bool isNear(const Box& box) const { return tree_.any(box); }

private:
    std::vector<std::pair<AreaId, Box>> boxes_;
    std::vector<Box> read_;
    BoxTree tree_;
};

/// Step 1, for one patch.
void spreadPoints(const Triangle& patch, AreaId area, float cellSize, const LedgeZone& zone,
                  std::vector<FitPoint>& points) {
    constexpr float kMaxEdge = 0.5f;         // in cells
    constexpr float kMinWeight = 1.0f / 64;  // smaller pieces, such as a prop's, get a point by chance
    if (!(patch.area() > 0) || !zone.isReadFrom(patch.bounds(), area)) return;
    if (patch.edgeLength(patch.longestEdge()) > kMaxEdge * cellSize) {
        for (const Triangle& half : patch.halves()) spreadPoints(half, area, cellSize, zone, points);
        return;
    }
    const float weight = patch.area() / (cellSize * cellSize);
    if (Random{seedAt(patch.centre())}.unit() * kMinWeight < weight)
        points.push_back({patch.centre(), patch.normal(), area, std::max(weight, kMinWeight)});
}

std::vector<FitPoint> findFitPoints(const GeneratorInput& input, const LedgeZone& zone) {
    const std::vector<Surface>& surfaces = input.level.geometry->surfaces;
    return parallelCollect<FitPoint>(surfaces.size(), 1024, [&](size_t s, std::vector<FitPoint>& points) {
        if (!zone.isNear(surfaces[s].triangle.bounds())) return;
        for (int side = 0; side < surfaces[s].sideCount(); ++side)
            input.level.forEachPatch(surfaces[s], side, [&](const Triangle& patch, Place place) {
                // A doorway reads two areas' cells.
                if (place.portal == kNoPortal)
                    spreadPoints(patch, place.area, input.plan.layout->grids[size_t(place.area)].cellSize, zone,
                                 points);
            });
    });
}

/// Step 2.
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

    /// It also weighs the point by how open its view is, as nobody sees the wall behind a cupboard.
    void gather(FitPoint& point, int rays) const {
        constexpr float kCrevice = 0.1f;  // metres
        const Tracer& tracer = input_.tracer;
        const vec3 from = point.position + point.normal * kLift;
        if (tracer.trace(from, point.normal).kind == Hit::Kind::SolidBack) {
            point.weight = 0;
            return;
        }
        const mat3 axes = frameAround(point.normal);
        Random random{seedAt(from)};
        const float turn = random.unit();
        vec3 sum{0};
        int open = 0;
        for (int i = 0; i < rays; ++i) {
            const float spread = (float(i) + random.unit()) / float(rays);
            sum += fromEmitters(from, point.normal, point.area, spread, random);
            // A Fibonacci spiral on the disc, lifted to the hemisphere.
            const float angle = 2 * kPi * glm::fract(turn + float(i) * glm::golden_ratio<float>());
            const vec3 direction =
                axes * vec3{std::sqrt(spread) * vec2{std::cos(angle), std::sin(angle)}, std::sqrt(1 - spread)};
            const Hit hit = tracer.trace(from, direction, random.bits());
            open += int(!hit.isBack() && hit.distance > kCrevice);
            if (hit.kind == Hit::Kind::Front && tracer.hasRoute(from, direction, point.area, hit))
                sum += reflectedAt(hit, random) * vec3{tracer.throughPanes(from, direction, hit.distance)};
        }
        point.light = brightnessOf(sum) / float(rays);
        point.weight *= float(open) / float(rays);
    }

private:
    vec3 fromEmitters(vec3 point, vec3 normal, AreaId area, float spread, Random& random) const {
        const auto sample = light_.emitters.sample(point, area, {spread, random.unit(), random.unit()});
        if (!sample || dot(sample->direction, normal) <= 0) return vec3{0};
        return sample->light * dot(sample->direction, normal) * direct_.passing(*sample, point, area, random.bits());
    }

    vec3 reflectedAt(const Hit& hit, Random& random) const {
        const vec3 point = hit.point + hit.normal * kLift;
        vec3 arriving = cells_.layerLight(kLsaoLampLayer, hit.place, hit.point, hit.normal);
        arriving += direct_.fromAnyLamp(light_.lamps, point, hit.normal, hit.place.area, random);
        arriving += fromEmitters(point, hit.normal, hit.place.area, random.unit(), random);
        return surfaceLight(SideCodes::facetColor(input_.level.geometry->facetColors[hit.facet]),
                            input_.settings.maxAlbedo, arriving);
    }

    const GeneratorInput& input_;
    const LayerLight& light_;
    DirectLight direct_;
    std::vector<uint> bounced_;
    CellSampler cells_;
};

/// Step 3.
class FaceFitter {
public:
    FaceFitter(const CellPlan& plan, const CellColors& layer, const LedgeZone& zone)
        : plan_{plan}, cells_{*plan.layout, {}}, layer_{layer}, zone_{zone} {}

    void add(const FitPoint& point) {
        const LsaoGrid& grid = cells_.lsaoGrids[size_t(point.area)];
        const auto corners = cells_.lsaoCornersAt(grid, point.position, point.normal);
        const vec3 n = point.normal * axesOf(grid);
        Reading reading{point.weight, point.light};
        float found = 0;
        for (int corner = 0; corner < 8; ++corner) {
            const uint cell = cells_.lsaoCornerCell(grid.bricks, corners, corner).x;
            if (cell == kLsaoNoCell) continue;
            const float weight = cells_.lsaoCornerWeight(corners, corner);
            found += weight;
            for (int axis = 0; axis < 3; ++axis) {
                const size_t word = size_t{6} * cell + cells_.lsaoFacesOf(n)[axis];
                const float light = weight * n[axis] * n[axis] * brightnessOf(lsaoDecodeColor(layer_[word]));
                if (light > 0) reading.shares.emplace_back(faceOf(word), light);
            }
        }
        if (found > 0.999f && !reading.shares.empty()) readings_.push_back(std::move(reading));
    }

    /// Each face moves by the mean error of its points, each weighted by how much of its light the face gives it.
    void step() {
        /// As much surface as this is taken to have the air's light, so that a face that is hardly read stays as it is.
        constexpr float kAirWeight = 0.002f;
        /// No error counts for more. A point that a shadow's edge divides from the others cannot be helped.
        constexpr float kMaxStops = 2;
        std::vector<vec2> sums;  // of the weighted errors, and of the weights
        sums.reserve(faces_.size());
        for (const Face& face : faces_) sums.emplace_back(-kAirWeight * std::log2(face.gain), kAirWeight);
        for (const Reading& reading : readings_) {
            float read = 0;
            for (const auto& [face, light] : reading.shares) read += light * faces_[face].gain;
            const float error = std::clamp(std::log2(reading.light / read), -kMaxStops, kMaxStops);
            for (const auto& [face, light] : reading.shares)
                sums[face] += vec2{error, 1} * (reading.weight * light * faces_[face].gain / read);
        }
        for (size_t i = 0; i < faces_.size(); ++i)
            if (faces_[i].isFitted) faces_[i].gain *= std::exp2(sums[i].x / sums[i].y);
    }

    void write(CellColors& layer) const {
        for (const Face& face : faces_)
            if (face.isFitted) layer[face.word] = encodeColor(lsaoDecodeColor(layer[face.word]) * face.gain);
    }

private:
    struct Face {
        size_t word;
        bool isFitted;
        float gain = 1;
    };
    struct Reading {
        float weight;
        float light;
        std::vector<std::pair<uint, float>> shares;  ///< what each face gives it before the fit
    };

    uint faceOf(size_t word) {
        const auto [known, isNew] = numbers_.try_emplace(word, uint(faces_.size()));
        if (isNew) faces_.push_back({word, zone_.holds(plan_.sites[word / 6])});
        return known->second;
    }

    const CellPlan& plan_;
    CellSampler cells_;
    const CellColors& layer_;
    const LedgeZone& zone_;
    std::map<size_t, uint> numbers_;
    std::vector<Face> faces_;
    std::vector<Reading> readings_;
};

}  // namespace

void fitToSurfaces(CellColors& layer, const GeneratorInput& input, const LayerLight& light,
                   std::span<const AreaId> areas, const Progress& progress) {
    constexpr size_t kRayBudget = 1'000'000;
    constexpr size_t kMinRays = 64;
    constexpr size_t kMaxRays = 256;
    /// More would sharpen the edges of shadows until they ring.
    constexpr int kSteps = 4;
    const LedgeZone zone{input, areas};
    if (zone.empty()) return;
    std::vector<FitPoint> points = findFitPoints(input, zone);
    const auto rays = int(std::clamp(kRayBudget / (points.size() + 1), kMinRays, kMaxRays));
    const Gatherer gatherer{input, light};
    parallelFor(points.size(), progress, "lighting ledges", [&](size_t i) { gatherer.gather(points[i], rays); });

    FaceFitter fitter{input.plan, layer, zone};
    for (const FitPoint& point : points)
        if (point.weight > 0) fitter.add(point);
    for (int step = 0; step < kSteps; ++step) fitter.step();
    fitter.write(layer);
}

}  // namespace lt
