#include "bake/generator.h"
#include "base/parallel.h"
#include "base/random.h"

namespace lt {
namespace {

/// Lines that start from one point, so that its area is looked up once for all of them.
constexpr size_t kLinesAPoint = 8;

/// The C++ build of bounce.glsl and cell_update.glsl.
struct CellUpdate : CellSampler {
    const CellSite* sites;
    CellState* states;

    static float sqrt(float value) { return std::sqrt(value); }

#include "bake/bounce.glsl"
#include "bake/cell_update.glsl"
};

class TraceGenerator : public Generator {
public:
    TraceGenerator(const Tracer& tracer, const CellPlan& plan, const BakeSettings& settings)
        : tracer_{tracer},
          plan_{plan},
          settings_{settings},
          states_(plan.sites.size()),
          source_(cellWordCount(plan.sites.size())) {}

    std::span<const CellReport> run(const Pass& pass, const std::function<void(float)>& tick) override {
        reports_.resize(pass.cells.size());
        const CellUpdate update = updateFrom(source_);
        const size_t chunk = (size_t{256} << 10) * coreCount() / pass.lines.size() + 1;
        for (size_t first = 0; first < reports_.size(); first += chunk) {
            tick(float(first) / float(reports_.size()));
            parallelFor(std::min(chunk, reports_.size() - first), [&](size_t i) {
                const uint cell = pass.cells[first + i];
                reports_[first + i] = update.foldPass(cell, traceCell(cell, pass, update), pass.keep, pass.number);
            });
        }
        return reports_;
    }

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

    float brightness(vec3 from, vec3 direction, const Sight& sight, AreaId area, const CellUpdate& cells,
                     uint random) const {
        if (sight.isBack() || (sight.kind == Sight::Kind::Front && !lit_)) return 0;
        if (settings_.visAreas && !tracer_.hasRoute(from, direction, area, sight)) return 0;
        if (sight.kind == Sight::Kind::Sky) return direction.y < 0 ? settings_.belowHorizon : 1;
        return std::min(sight.albedo, settings_.maxAlbedo) * cells.bouncedAmbient(uint(sight.place.area),
                                                                                  sight.place.portal, sight.point,
                                                                                  sight.normal, hashBits(random));
    }

    /// Adds the lines through one point of the cell, unless any of them shows that the point is inside a solid.
    void tracePoint(const CellSite& site, vec3 point, const std::array<const Line*, kLinesAPoint>& lines, uint random,
                    const CellUpdate& cells, CellSums& sums) const {
        std::array<std::array<Sight, 2>, kLinesAPoint> ends;
        for (size_t i = 0; i < kLinesAPoint; ++i) {
            for (int end = 0; end < 2; ++end) {
                ends[i][end] =
                    tracer_.look(point, end ? -lines[i]->direction : lines[i]->direction, random + lines[i]->random);
                if (ends[i][end].kind == Sight::Kind::SolidBack) return;
            }
        }
        const LsaoGrid& grid = cells.lsaoGrids[site.grid];
        for (size_t i = 0; i < kLinesAPoint; ++i) {
            const auto& [ahead, behind] = ends[i];
            // The sweep's rule, in gather.comp: only a room's air, well away from it, sees the back of a sheet.
            const auto isAirBeside = [&](const Sight& end, const Sight& other) {
                return !end.isBack() || (site.area != 0 && !other.isBack() && end.distance > site.size);
            };
            if (!isAirBeside(ahead, behind) || !isAirBeside(behind, ahead)) continue;
            const vec3 direction = lines[i]->direction;
            const std::array light{
                brightness(point, direction, ahead, AreaId(site.area), cells, random + lines[i]->random),
                brightness(point, -direction, behind, AreaId(site.area), cells, random - lines[i]->random)};
            const vec3 cosines = cells.lsaoTurn(grid.axisX, grid.axisY, grid.axisZ, direction);
            for (int face = 0; face < 6; ++face) {
                const float cosine = face % 2 ? -cosines[face / 2] : cosines[face / 2];
                const float weight = face == 2 && point.y < site.ground ? 0 : std::abs(cosine);
                sums.light[face] += weight * light[cosine < 0];
                sums.weight[face] += weight;
            }
        }
    }

    CellSums traceCell(uint cell, const Pass& pass, const CellUpdate& cells) const {
        const CellSite& site = plan_.sites[cell];
        const LsaoGrid& grid = plan_.layout->grids[site.grid];
        const mat3 axes = axesOf(grid) * site.size;
        Random random{pass.lines[0].random, cell};
        vec3 within{random.unit(), random.unit(), random.unit()};
        CellSums sums{};
        for (size_t first = 0; first < pass.lines.size(); first += kLinesAPoint) {
            within = fract(within + vec3{0.8191725f, 0.6710436f, 0.5497005f});  // an evenly spread sequence in a cube
            const vec3 point = site.centre + axes * (within - 0.5f);
            if (!(site.ownAir & kAllOwnAir) && tracer_.level().areas->placeAt(point).area != AreaId(site.area))
                continue;
            std::array<const Line*, kLinesAPoint> lines{};
            for (size_t i = 0; i < kLinesAPoint; ++i) lines[i] = &pass.lines[first + i];
            tracePoint(site, point, lines, random.bits(), cells, sums);
        }
        return sums;
    }

    const Tracer& tracer_;
    const CellPlan& plan_;
    BakeSettings settings_;
    std::vector<CellState> states_;
    std::vector<CellReport> reports_;
    std::vector<uint> source_;  ///< the cells that give surfaces their brightness
    bool lit_ = false;
};

}  // namespace

std::unique_ptr<Generator> makeTraceGenerator(const Tracer& tracer, const CellPlan& plan,
                                              const BakeSettings& settings) {
    return std::make_unique<TraceGenerator>(tracer, plan, settings);
}

}  // namespace lt
