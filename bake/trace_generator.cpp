#include <atomic>

#include "bake/generator.h"
#include "base/assert.h"
#include "base/parallel.h"
#include "base/random.h"
#include "level/trace/light_rule.h"

namespace lt {
namespace {

/// Lines that start from one point, so that its area is looked up once for all of them.
constexpr size_t kLinesAPoint = 8;

/// The C++ build of bounce.glsl and cell_update.glsl.
struct CellUpdate : CellSampler {
    const CellSite* sites;
    CellState* states;

    static float sqrt(float value) { return std::sqrt(value); }

#include "bake/cells/bounce.glsl"
#include "bake/cells/cell_update.glsl"
};

class TraceGenerator : public Generator {
public:
    TraceGenerator(const Level& level, const Tracer& tracer, const CellPlan& plan, const BakeSettings& settings)
        : level_{level},
          tracer_{tracer},
          plan_{plan},
          settings_{settings},
          states_(plan.sites.size()),
          source_(cellWordCount(plan.sites.size())) {}

    std::span<const CellReport> run(const Pass& pass, const std::function<void(float)>& tick) override {
        LT_ASSERT(pass.lines.size() % kLinesAPoint == 0);
        reports_.resize(pass.cells.size());
        const CellUpdate update = updateFrom(source_);
        const size_t chunk = RayPacket::kSize * coreCount() * std::max(size_t{16384} / pass.lines.size(), size_t{4});
        for (size_t first = 0; first < reports_.size(); first += chunk) {
            tick(float(first) / float(reports_.size()));
            const size_t last = std::min(first + chunk, reports_.size());
            parallelFor((last - first + RayPacket::kSize - 1) / RayPacket::kSize, [&](size_t packet) {
                const size_t start = first + packet * RayPacket::kSize;
                const auto cells = pass.cells.subspan(start, std::min(RayPacket::kSize, last - start));
                const auto sums = traceCells(cells, pass, update);
                for (size_t i = 0; i < cells.size(); ++i)
                    reports_[start + i] = update.accumulatePass(cells[i], sums[i], pass.keep, pass.number);
            });
        }
        return reports_;
    }

    double rays() const override { return double(rays_); }

    void takeOver(const KeptCells& kept) override {
        states_ = kept.states(*plan_.layout);
        source_ = kept.cellWords;
        lit_ = true;
    }

    void feedBack(uint pass) override {
        source_ = encode(source_, pass);
        lit_ = true;
    }

    std::vector<uint> cellWords() override { return encode(encode(source_, kAllPasses), kAllPasses); }

private:
    CellUpdate updateFrom(const std::vector<uint>& words) {
        return {{*plan_.layout, words}, plan_.sites.data(), states_.data()};
    }

    std::vector<uint> encode(const std::vector<uint>& before, uint pass) {
        std::vector<uint> words(before.size());
        const CellUpdate update = updateFrom(before);
        parallelFor(words.size() / 3, [&](size_t pair) {
            const uvec3 packed = update.encodePair(uint(pair), uint(states_.size()), pass);
            for (int i = 0; i < 3; ++i) words[3 * pair + i] = packed[i];
        });
        return words;
    }

    float brightness(vec3 from, vec3 direction, const Hit& hit, AreaId area, const CellUpdate& cells,
                     uint random) const {
        if (!givesLight(hit.end()) || (hit.kind == Hit::Kind::Front && !lit_)) return 0;
        if (settings_.visAreas && !tracer_.hasRoute(from, direction, area, hit)) return 0;
        if (hit.kind == Hit::Kind::Sky) return skyBrightness(direction.y, settings_.belowHorizon);
        const float ambient =
            cells.bouncedAmbient(uint(hit.place.area), hit.place.portal, hit.point, hit.normal, hashBits(random));
        return surfaceBrightness(hit.albedo, settings_.maxAlbedo, ambient);
    }

    void addLine(const CellSite& site, vec3 point, const Line& line, uint random, const Hit& ahead, const Hit& behind,
                 const CellUpdate& cells, CellSums& sums) const {
        if (!isInAir(ahead.end(), ahead.distance / site.size, behind.end(), behind.distance / site.size, site.area))
            return;
        const std::array light{
            brightness(point, line.direction, ahead, AreaId(site.area), cells, random + line.random),
            brightness(point, -line.direction, behind, AreaId(site.area), cells, random - line.random)};
        const LsaoGrid& grid = cells.lsaoGrids[site.grid];
        const vec3 cosines = cells.lsaoTurn(grid.axisX, grid.axisY, grid.axisZ, line.direction);
        for (int face = 0; face < 6; ++face) {
            const float cosine = faceCosine(face, cosines);
            const float weight = faceWeight(face, cosine, point.y < site.ground);
            sums.light[face] += weight * light[cosine < 0];
            sums.weight[face] += weight;
        }
    }

    using Ends = std::array<std::array<std::array<Hit, RayPacket::kSize>, 2>, kLinesAPoint>;

    /// Drops a point from the bundle once a line shows that it is inside a solid. Gives the number of rays.
    size_t findEnds(RayPacket& packet, std::span<const Line> lines, Ends& ends) const {
        size_t rays = 0;
        for (size_t i = 0; i < 2 * kLinesAPoint; ++i) {
            const auto used = size_t(std::ranges::count(packet.used, true));
            if (used == 0) break;
            rays += used;
            const Line& line = lines[i / 2];
            auto& hits = ends[i / 2][i % 2];
            tracer_.trace(packet, i % 2 ? -line.direction : line.direction, line.random, hits);
            for (size_t c = 0; c < RayPacket::kSize; ++c) packet.used[c] &= hits[c].kind != Hit::Kind::SolidBack;
        }
        return rays;
    }

    /// Cells that follow each other are neighbours, so their rays are coherent.
    std::array<CellSums, RayPacket::kSize> traceCells(std::span<const uint> indices, const Pass& pass,
                                                      const CellUpdate& cells) {
        std::array<vec3, RayPacket::kSize> starts{};
        for (size_t c = 0; c < indices.size(); ++c) {
            Random random{pass.lines[0].random, indices[c]};
            starts[c] = {random.unit(), random.unit(), random.unit()};
        }
        std::array<CellSums, RayPacket::kSize> sums{};
        Ends ends;
        size_t rays = 0;
        for (size_t first = 0; first < pass.lines.size(); first += kLinesAPoint) {
            RayPacket packet;
            for (size_t c = 0; c < indices.size(); ++c) {
                const CellSite& site = plan_.sites[indices[c]];
                starts[c] = fract(starts[c] + vec3{0.8191725f, 0.6710436f, 0.5497005f});  // evenly spread in a cube
                packet.points[c] =
                    site.centre + axesOf(plan_.layout->grids[site.grid]) * (starts[c] - 0.5f) * site.size;
                packet.randoms[c] = hashBits(indices[c] + hashBits(pass.lines[first].random));
                packet.used[c] =
                    (site.ownAir & kOneArea) || level_.areas->placeAt(packet.points[c]).area == AreaId(site.area);
            }
            rays += findEnds(packet, std::span{pass.lines}.subspan(first), ends);
            for (size_t c = 0; c < indices.size(); ++c)
                for (size_t i = 0; packet.used[c] && i < kLinesAPoint; ++i)
                    addLine(plan_.sites[indices[c]], packet.points[c], pass.lines[first + i], packet.randoms[c],
                            ends[i][0][c], ends[i][1][c], cells, sums[c]);
        }
        rays_ += rays;
        return sums;
    }

    const Level& level_;
    const Tracer& tracer_;
    const CellPlan& plan_;
    BakeSettings settings_;
    std::vector<CellState> states_;
    std::vector<CellReport> reports_;
    std::vector<uint> source_;  ///< the cells that give surfaces their brightness
    bool lit_ = false;
    std::atomic<size_t> rays_ = 0;
};

}  // namespace

std::unique_ptr<Generator> makeTraceGenerator(const Level& level, const Tracer& tracer, const CellPlan& plan,
                                              const BakeSettings& settings) {
    return std::make_unique<TraceGenerator>(level, tracer, plan, settings);
}

}  // namespace lt
