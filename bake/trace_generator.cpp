#include <atomic>

#include "bake/cached_rays.h"

namespace lt {
namespace {

/// The cells beyond those that have this many lines in a pass are traced anew each time. A line's rays take at most 38
/// bytes, or 57 in colour, in each of the passes that are cached.
constexpr size_t kMaxCachedLines = 4'000'000;

template <class Cells>
class TraceGenerator : public HostGenerator<Cells> {
    using Base = HostGenerator<Cells>;
    using Base::input;
    using typename Base::CellSums;
    using typename Base::TermSums;
    using Cached = CachedRays<Cells>;
    using Brightness = typename Cached::Brightness;

public:
    using Base::Base;

    std::span<const CellReport> run(const Pass& pass, const std::function<void(float)>& tick) override {
        if (!pass.isRough) {
            cache_ = {};
            roughPasses_ = 0;
            return Base::run(pass, tick);
        }
        if (roughPasses_ == 0) {
            const size_t count = std::min(pass.cells.size(), kMaxCachedLines / pass.lines.size());
            cachedCells_ = count == 0 ? 0 : pass.cells[count - 1] + 1;
        }
        cache_[roughPasses_ % kDistinctRoughPasses].resize(cachedCells_);
        const std::span<const CellReport> reports = Base::run(pass, tick);
        ++roughPasses_;
        return reports;
    }

    double rays() const override { return double(rays_); }

private:
    void traceCells(std::span<const uint> indices, const Pass& pass, const Cells& cells,
                    std::span<const TermSums> sums) override {
        const size_t cached = pass.isRough ? std::ranges::lower_bound(indices, cachedCells_) - indices.begin() : 0;
        if (cached < indices.size()) traceAndLight(indices.subspan(cached), pass, cells, sums.subspan(cached));
        std::vector<Cached>& own = cache_[roughPasses_ % kDistinctRoughPasses];
        if (cached > 0 && roughPasses_ < kDistinctRoughPasses) {
            const std::span<const Cached> found = findRays(indices.first(cached), pass, cells, sums);
            for (size_t c = 0; c < cached; ++c) own[indices[c]] = found[c];
        }
        for (size_t c = 0; c < cached; ++c) own[indices[c]].lightWith(cells, indices[c], sums[c]);
    }

    void traceAndLight(std::span<const uint> indices, const Pass& pass, const Cells& cells,
                       std::span<const TermSums> sums) {
        if (input().terms) {
            const std::span<const Cached> found = findRays(indices, pass, cells, sums);
            for (size_t c = 0; c < indices.size(); ++c) found[c].lightWith(cells, indices[c], sums[c]);
            return;
        }
        trace(indices, pass, sums, [&](size_t c, const CellRay& ray, uvec2) {
            const Hit& hit = ray.hit;
            const auto area = uint(hit.place.area);
            const vec3 point = cells.bouncePoint(hit.point, ray.direction);
            Brightness light;
            if constexpr (Cells::kChannels == 1)
                light =
                    Brightness{cells.bouncedAmbient(area, hit.place.portal, point, hit.normal, hashBits(ray.random))};
            else
                light = cells.bouncedLight(area, hit.place.portal, point, hit.normal, hashBits(ray.random));
            add(sums[c][0], indices[c], ray, reflected(hit, light));
        });
    }

    /// They last until this thread's next call.
    std::span<const Cached> findRays(std::span<const uint> indices, const Pass& pass, const Cells& cells,
                                     std::span<const TermSums> sums) {
        thread_local std::array<Cached, RayPacket::kSize> found;
        for (Cached& own : found) {
            own.rays.clear();
            own.doors.clear();
        }
        trace(indices, pass, sums, [&](size_t c, const CellRay& ray, uvec2 doors) {
            const Hit& hit = ray.hit;
            const vec3 point = cells.bouncePoint(hit.point, ray.direction);
            const uvec2 picked =
                cells.pickCell(uint(hit.place.area), hit.place.portal, point, hit.normal, hashBits(ray.random));
            if (picked.x == kLsaoNoCell) return;
            typename Cached::Ray cached{picked.x, {}, {}, reflected(hit, ray.filtered(Brightness{ray.weight}))};
            const vec3 normal = cells.inGrid(picked.y, hit.normal);
            for (int axis = 0; axis < 3; ++axis)
                cached.from.set(2 * axis + int(normal[axis] < 0), normal[axis] * normal[axis]);
            forFacesOf(indices[c], ray, [&](int face, float weight) { cached.to.set(face, weight); });
            found[c].rays.push_back(cached);
            if (!input().terms) return;
            // A surface in a doorway also reads the other side's cells.
            const bool readsOtherSide = input().wholePlan().sites[picked.x].area != uint(hit.place.area);
            found[c].doors.push_back(readsOtherSide ? doors | input().terms->portalMasks[hit.place.portal] : doors);
        });
        for (size_t c = 0; c < indices.size(); ++c) found[c].unbounced.assign(sums[c].begin(), sums[c].end());
        return found;
    }

    /// Adds the lines' weights and the sky's light to the sums, and calls `addBounce(place, ray, doors)` for each ray
    /// that has a route to a surface.
    void trace(std::span<const uint> indices, const Pass& pass, std::span<const TermSums> sums, const auto& addBounce) {
        const BakeSettings& settings = input().settings;
        const auto addWeights = [&](size_t c, const std::array<float, 6>& weights) {
            for (int face = 0; face < 6; ++face) sums[c][0].weight[face] += weights[face];
        };
        const auto addRay = [&](size_t c, const CellRay& ray) {
            const bool isSky = ray.hit.kind == Hit::Kind::Sky;
            const bool isBlack =
                Cells::kChannels == 1 ? !isSky && !this->hasFedBack() && !pass.isRough : isSky && !input().sky;
            const auto area = AreaId(input().plan.sites[indices[c]].area);
            const std::optional<uvec2> doors =
                isBlack ? std::nullopt
                        : input().route(ray.from, ray.direction, ray.hit.distance, area, ray.hit.place.area);
            if (!doors) return;
            if (!isSky)
                addBounce(c, ray, *doors);
            else if (CellSums* own = sumsThrough(input().terms, indices[c], sums[c], *doors))
                add(*own, indices[c], ray, skyAlong(ray.direction));
        };
        rays_ += traceCellLines(input(), indices, pass.lines, Cells::kChannels > 1,
                                settings.visAreas ? &aims_ : nullptr, addWeights, addRay);
    }

    Brightness skyAlong(vec3 direction) const {
        if constexpr (Cells::kChannels == 1)
            return Brightness{skyBrightness(direction.y, input().settings.belowHorizon)};
        else
            return input().sky->along(direction);
    }

    Brightness reflected(const Hit& hit, Brightness light) const {
        const float maxAlbedo = input().settings.maxAlbedo;
        if constexpr (Cells::kChannels == 1)
            return Brightness{surfaceBrightness(hit.albedo, maxAlbedo, light.x)};
        else
            return surfaceLight(SideCodes::facetColor(input().level.geometry->facetColors[hit.facet]), maxAlbedo,
                                light);
    }

    void forFacesOf(uint cell, const CellRay& ray, const auto& visit) const {
        const CellSite& site = input().plan.sites[cell];
        forFacesSeeing(input().plan.layout->grids[site.grid], site, ray.from, ray.direction, visit);
    }

    void add(CellSums& sums, uint cell, const CellRay& ray, Brightness light) const {
        light = ray.filtered(light) * ray.weight;
        forFacesOf(cell, ray, [&](int face, float weight) {
            for (int k = 0; k < Cells::kChannels; ++k) sums.light[face * Cells::kChannels + k] += weight * light[k];
        });
    }

    Aims aims_{*input().level.areas};
    std::array<std::vector<Cached>, kDistinctRoughPasses> cache_;  ///< by pass and cell
    uint cachedCells_ = 0;
    uint roughPasses_ = 0;
    std::atomic<size_t> rays_ = 0;
};

}  // namespace

std::unique_ptr<Generator> makeTraceGenerator(const GeneratorInput& input) {
    if (input.sources) return std::make_unique<TraceGenerator<ColorCells>>(input);
    return std::make_unique<TraceGenerator<AmbientCells>>(input);
}

}  // namespace lt
