#include <atomic>
#include <glm/ext/vector_float1.hpp>

#include "bake/host_generator.h"
#include "level/trace/light_rule.h"

namespace lt {
namespace {

template <class Cells>
class TraceGenerator : public HostGenerator<Cells> {
    using Base = HostGenerator<Cells>;
    using Base::input;
    using Base::kLinesAPoint;
    using typename Base::CellSums;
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
        if (!givesLight(hit.end()) || isBlack) return Brightness{0};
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

    void addLine(const CellSite& site, vec3 point, const Line& line, uint random, const Hit& ahead, const Hit& behind,
                 const Cells& cells, CellSums& sums) const {
        if (!this->isLineInAir(site, point, line.direction, ahead, behind)) return;
        const std::array light{
            brightness(point, line.direction, ahead, AreaId(site.area), cells, random + line.random),
            brightness(point, -line.direction, behind, AreaId(site.area), cells, random - line.random)};
        const vec3 cosines = cells.inGrid(site.grid, line.direction);
        for (int face = 0; face < 6; ++face) {
            const float cosine = faceCosine(face, cosines);
            const float weight = faceWeight(face, cosine, point.y < site.ground);
            for (int c = 0; c < Cells::kChannels; ++c)
                sums.light[face * Cells::kChannels + c] += weight * light[cosine < 0][c];
            sums.weight[face] += weight;
        }
    }

    using Ends = std::array<std::array<std::array<Hit, RayPacket::kSize>, 2>, kLinesAPoint>;

    /// Drops a point from the packet once a line shows that it is inside a solid. Gives the number of rays.
    size_t findEnds(RayPacket& packet, std::span<const Line> lines, Ends& ends) const {
        size_t rays = 0;
        for (size_t i = 0; i < 2 * kLinesAPoint; ++i) {
            const auto used = size_t(std::ranges::count(packet.used, true));
            if (used == 0) break;
            rays += used;
            const Line& line = lines[i / 2];
            auto& hits = ends[i / 2][i % 2];
            input().tracer.trace(packet, i % 2 ? -line.direction : line.direction, line.random, hits);
            for (size_t c = 0; c < RayPacket::kSize; ++c) packet.used[c] &= hits[c].kind != Hit::Kind::SolidBack;
        }
        return rays;
    }

    /// Cells that follow each other are neighbours, so their rays are coherent.
    PacketSums traceCells(std::span<const uint> indices, const Pass& pass, const Cells& cells) override {
        const std::vector<CellSite>& sites = input().plan.sites;
        std::array<vec3, RayPacket::kSize> starts{};
        for (size_t c = 0; c < indices.size(); ++c) starts[c] = Base::firstStart(indices[c], pass);
        PacketSums sums{};
        Ends ends;
        size_t rays = 0;
        for (size_t first = 0; first < pass.lines.size(); first += kLinesAPoint) {
            RayPacket packet;
            for (size_t c = 0; c < indices.size(); ++c) {
                packet.points[c] = this->nextPoint(sites[indices[c]], starts[c]);
                packet.randoms[c] = hashBits(indices[c] + hashBits(pass.lines[first].random));
                packet.used[c] = this->isInOwnArea(sites[indices[c]], packet.points[c]);
            }
            rays += findEnds(packet, std::span{pass.lines}.subspan(first), ends);
            for (size_t c = 0; c < indices.size(); ++c)
                for (size_t i = 0; packet.used[c] && i < kLinesAPoint; ++i)
                    addLine(sites[indices[c]], packet.points[c], pass.lines[first + i], packet.randoms[c],
                            ends[i][0][c], ends[i][1][c], cells, sums[c]);
        }
        rays_ += rays;
        return sums;
    }

    std::atomic<size_t> rays_ = 0;
};

}  // namespace

std::unique_ptr<Generator> makeTraceGenerator(const GeneratorInput& input) {
    if (input.sources) return std::make_unique<TraceGenerator<ColorCells>>(input);
    return std::make_unique<TraceGenerator<AmbientCells>>(input);
}

}  // namespace lt
