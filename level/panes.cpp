// A ray is filtered once for each front that it meets. A slab of glass has two faces and one front, whichever way it is
// crossed. So each of its faces filters by the square root, and nothing that follows needs to know a ray's direction.
// What does not transmit reflects: a sheet on both sides, and a slab on its outside.
#include "level/panes.h"

#include "base/parallel.h"
#include "geometry/groups.h"
#include "scene/pieces.h"
#include "scene/pose.h"

namespace lt {
namespace {

constexpr float kFinestPane = 0.125f;  ///< metres; a stained window's colours are told apart down to this
constexpr double kMaxPanes = 50000;
constexpr float kMaxThickness = 0.8f;
/// What passes this much of every channel is left out, such as the soft edges of leaves.
constexpr float kNearlyClear = 0.95f;

/// Marks the faces that have another close behind them, back to back. Double-sided ones have two fronts each, unless
/// their piece is closed.
void markBacked(Geometry& geometry, const std::vector<SurfaceId>& chosen) {
    std::vector<Triangle> triangles;
    triangles.reserve(chosen.size());
    for (const SurfaceId s : chosen) triangles.push_back(geometry.surfaces[s].triangle);
    std::vector<bool> isClosed(chosen.size());
    const auto instanceOf = [&](SurfaceId s) { return geometry.surfaces[s].instance; };
    for (size_t first = 0, count = 0; first < chosen.size(); first += count) {
        count = std::ranges::equal_range(chosen, instanceOf(chosen[first]), {}, instanceOf).size();
        for (const Piece& piece : findPieces(std::span{triangles}.subspan(first, count)))
            for (const uint i : piece.triangles) isClosed[first + i] = piece.closed;
    }
    const TriangleSet all{std::move(triangles)};
    parallelFor(chosen.size(), [&](size_t i) {
        const auto hasOneFront = [&](size_t k) { return isClosed[k] || !geometry.surfaces[chosen[k]].doubleSided; };
        const Triangle& own = all.triangles()[i];
        const vec3 from = own.centre() + own.normal() * 1e-4f;
        const vec3 step = -own.normal() * kMaxThickness;
        if (!hasOneFront(i)) return;
        all.tree().forEachAlong({from, from + step}, [&](uint k) {
            const Triangle& other = all.triangles()[k];
            const float t = other.intersect(from, step).value_or(-1);
            if (t >= 0 && t <= 1 && dot(other.doubleAreaNormal(), step) > 0 && hasOneFront(k))
                geometry.surfaces[chosen[i]].isBacked = true;
        });
    });
}

struct Pane {
    Triangle triangle;
    SurfaceId surface;
    vec3 filter;
    vec4 reflected;  ///< in w its share that does not transmit, and before that the base colour times that share
};

class PaneCutter {
public:
    PaneCutter(const Geometry& geometry, SurfaceId index, const Pose& rest, float finest)
        : scene_{*geometry.scene},
          index_{index},
          surface_{geometry.surfaces[index]},
          material_{scene_.materials[geometry.primitiveOf(surface_).material]},
          corners_{geometry.verticesOf(surface_, isMirrored(scene_.instances[surface_.instance], rest))},
          finest_{finest} {}

    /// Splits all the way down, then joins again the halves that filter and reflect alike.
    std::vector<Pane> cut(const Triangle& t) const {
        constexpr float kAlike = 0.02f;
        constexpr float kAlikeReflected = 0.08f;  // as for the albedo of facets
        if (isEven() || !(t.edgeLength(t.longestEdge()) > finest_)) return {meanOver(t)};
        const auto halves = t.halves();
        std::vector<Pane> panes = cut(halves[0]);
        std::ranges::copy(cut(halves[1]), std::back_inserter(panes));
        const Pane& a = panes[0];
        const Pane& b = panes[1];
        if (panes.size() > 2 || maxOf(abs(a.filter - b.filter)) > kAlike ||
            maxOf(abs(vec3{a.reflected - b.reflected})) > kAlikeReflected)
            return panes;
        return {{t, index_, (a.filter + b.filter) / 2.0f, (a.reflected + b.reflected) / 2.0f}};
    }

private:
    bool isEven() const {
        return material_.baseColorMap.texture < 0 && material_.transmissionMap.texture < 0 &&
               material_.metallicRoughnessMap.texture < 0 && corners_[0].color == corners_[1].color &&
               corners_[1].color == corners_[2].color;
    }

    /// As Pane::reflected. The filter is 1 - alpha, plus the part of alpha times the colour that is transmitted.
    vec4 reflectedAt(const Vertex& vertex, vec3 filter) const {
        const vec4 base = clamp(scene_.baseColorAt(material_, vertex), 0.0f, 1.0f);
        const vec3 color{base};
        const float alpha = material_.alphaMode == AlphaMode::Blend ? base.a : 1;
        const float own = luminance(color);
        if (!(own > 0)) return vec4{0};
        const float transmitted = luminance(filter - (1 - alpha)) / own;
        return vec4{color * (material_.albedo.value_or(own) / own), 1} * std::clamp(alpha - transmitted, 0.0f, 1.0f);
    }

    /// Where it is a wall, its facets stop the light.
    Pane meanOver(const Triangle& t) const {
        const int points = isEven() ? 1 : 12;
        vec4 filters{0};
        vec4 reflected{0};
        for (int i = 0; i < points; ++i) {
            const Vertex vertex = interpolate(corners_, surface_.triangle.weightsAt(t.at(spreadWeights(i, points))));
            const std::optional<vec3> filter = scene_.filterAt(material_, vertex);
            if (!filter) continue;
            filters += vec4{*filter, 1};
            if (*filter != vec3{1}) reflected += reflectedAt(vertex, *filter);
        }
        if (filters.w == 0) return {t, index_, vec3{1}, vec4{0}};
        return {t, index_, vec3{filters} / filters.w, reflected / filters.w};
    }

    const Scene& scene_;
    SurfaceId index_;
    const Surface& surface_;
    const Material& material_;
    std::array<Vertex, 3> corners_;
    float finest_;
};

}  // namespace

void makePanes(Geometry& geometry) {
    const Scene& scene = *geometry.scene;
    if (std::ranges::none_of(scene.materials, &Material::filtersLight)) return;
    std::vector<SurfaceId> chosen;
    double area = 0;
    for (size_t s = 0; s < geometry.surfaces.size(); ++s) {
        const Surface& surface = geometry.surfaces[s];
        if ((surface.kind != kPane && !surface.isCutOut) || surface.isDuplicate || surface.isDegenerate() ||
            !scene.materials[geometry.primitiveOf(surface).material].filtersLight())
            continue;
        chosen.push_back(SurfaceId(s));
        area += surface.triangle.area();
    }
    markBacked(geometry, chosen);

    const Pose rest = restPose(scene);
    const float finest = std::max(kFinestPane, float(std::sqrt(6 * area / kMaxPanes)));
    for (const Pane& pane : parallelCollect<Pane>(chosen.size(), 16, [&](size_t i, std::vector<Pane>& list) {
             for (const Pane& part :
                  PaneCutter{geometry, chosen[i], rest, finest}.cut(geometry.surfaces[chosen[i]].triangle))
                 if (minOf(part.filter) < kNearlyClear && part.triangle.area() > 0) list.push_back(part);
         })) {
        const vec4 whole{pane.filter, luminance(pane.filter)};
        const vec4 own = geometry.surfaces[pane.surface].isBacked ? sqrt(whole) : whole;
        const auto coverage = uint(std::lround(pane.reflected.w * 255));
        geometry.panes.push_back(
            makeFacet(pane.triangle, kPane, {}, uint(std::lround(std::min(own.w, 1.0f) * 65535)), coverage));
        geometry.facetColors.push_back(coverage > 0 ? packFacetColor(vec3{pane.reflected} / pane.reflected.w) : 0);
        geometry.facetSurfaces.push_back(pane.surface);
        geometry.paneColors.push_back(packFacetColor(own));
        geometry.paneSurfaces.push_back(pane.surface);
    }
    if (!geometry.panes.empty()) geometry.paneCaster = std::make_unique<RayCaster>(geometry.panes);
}

}  // namespace lt
