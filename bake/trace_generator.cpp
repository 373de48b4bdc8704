#include <atomic>
#include <glm/ext/vector_float1.hpp>

#include "bake/host_generator.h"

namespace lt {
namespace {

template <class Cells>
class TraceGenerator : public HostGenerator<Cells> {
    using Base = HostGenerator<Cells>;
    using Base::input;
    using typename Base::PacketSums;
    using Brightness = glm::vec<Cells::kChannels, float>;

public:
    using Base::Base;

    double rays() const override { return double(rays_); }

private:
    Brightness brightness(vec3 from, vec3 direction, const Hit& hit, AreaId area, const Cells& cells,
                          uint random) const {
        const BakeSettings& settings = input().settings;
        const bool isSky = hit.kind == Hit::Kind::Sky;
        const bool isBlack = Cells::kChannels == 1 ? !isSky && !this->hasFedBack() : isSky;
        if (isBlack) return Brightness{0};
        if (settings.visAreas && !input().tracer.hasRoute(from, direction, area, hit)) return Brightness{0};
        if (isSky) return Brightness{skyBrightness(direction.y, settings.belowHorizon)};
        const auto seen = uint(hit.place.area);
        if constexpr (Cells::kChannels == 1)
            return Brightness{surfaceBrightness(
                hit.albedo, settings.maxAlbedo,
                cells.bouncedAmbient(seen, hit.place.portal, hit.point, hit.normal, hashBits(random)))};
        else
            return surfaceLight(SideCodes::facetColor(input().level.facetColors[hit.facet]), settings.maxAlbedo,
                                cells.bouncedLight(seen, hit.place.portal, hit.point, hit.normal, hashBits(random)));
    }

    PacketSums traceCells(std::span<const uint> indices, const Pass& pass, const Cells& cells) override {
        PacketSums sums{};
        const auto addWeights = [&](size_t c, vec3, uint, const std::array<float, 6>& weights) {
            for (int face = 0; face < 6; ++face) sums[c].weight[face] += weights[face];
        };
        const auto addRay = [&](size_t c, const CellRay& ray) {
            const CellSite& site = input().plan.sites[indices[c]];
            const Brightness light =
                brightness(ray.from, ray.direction, ray.hit, AreaId(site.area), cells, ray.random) * ray.weight;
            forFacesSeeing(cells.lsaoGrids[site.grid], site, ray.from, ray.direction, [&](int face, float weight) {
                for (int k = 0; k < Cells::kChannels; ++k)
                    sums[c].light[face * Cells::kChannels + k] += weight * light[k];
            });
        };
        rays_ += traceCellLines(input(), indices, pass.lines, Cells::kChannels > 1,
                                input().settings.visAreas ? &aims_ : nullptr, addWeights, addRay);
        return sums;
    }

    Aims aims_{*input().level.areas};
    std::atomic<size_t> rays_ = 0;
};

}  // namespace

std::unique_ptr<Generator> makeTraceGenerator(const GeneratorInput& input) {
    if (input.sources) return std::make_unique<TraceGenerator<ColorCells>>(input);
    return std::make_unique<TraceGenerator<AmbientCells>>(input);
}

}  // namespace lt
