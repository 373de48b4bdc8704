#include "bake/color/emitter_generator.h"

#include "bake/host_generator.h"
#include "level/lights/direct_light.h"

namespace lt {
namespace {

class EmitterGenerator : public HostGenerator<ColorCells> {
public:
    EmitterGenerator(const GeneratorInput& input, const EmitterTree& emitters)
        : HostGenerator{input}, emitters_{emitters}, direct_{input.tracer, false} {}

private:
    static constexpr size_t kRaysAPoint = 4;

    /// By the light rule, for one of the pass's lines through the point.
    bool isAir(const CellSite& site, vec3 point, const Line& line) const {
        const Hit ahead = input().tracer.trace(point, line.direction, line.random);
        const Hit behind = input().tracer.trace(point, -line.direction, line.random);
        return TracedLine{point, line, ahead, behind}.isInAir(input(), site, true);
    }

    void traceCell(uint index, const Pass& pass, const ColorCells& cells, TermSums sums) const {
        constexpr float kMeanCosine = 0.5f;  // the weight that a line has in the other generators
        const CellSite& site = input().plan.sites[index];
        const size_t points = pass.lines.size() / kRaysAPoint;
        Random random{pass.lines[0].random + 1, index};
        const float shift = random.unit();
        CellPoints starts{index, pass.lines};
        for (size_t p = 0; p < points; ++p) {
            const std::optional<vec3> start = starts.next(input(), site);
            if (!start || !isAir(site, *start, pass.lines[p])) continue;
            const vec3 point = *start;
            const auto area = AreaId(site.area);
            const auto weightOf = [&](int face) { return faceWeight(face, kMeanCosine, point.y < site.ground); };
            for (int face = 0; face < 6; ++face) sums[0].weight[face] += kRaysAPoint * weightOf(face);
            for (size_t ray = 0; ray < kRaysAPoint; ++ray) {
                // Each point's rays are spread over the emitters, and the next point's lie between them.
                const float spread = glm::fract(shift + float(ray * points + p) / float(pass.lines.size()));
                const auto sample = emitters_.sample(point, area, {spread, random.unit(), random.unit()});
                const vec3 light =
                    sample ? sample->light * direct_.passing(*sample, point, area, random.bits()) : vec3{0};
                if (!sample || light == vec3{0}) continue;
                const std::optional<uvec2> doors =
                    input().route(point, sample->direction, sample->distance + kLampRadius, area, sample->area);
                CellSums* own = doors ? sumsThrough(input().terms, index, sums, *doors) : nullptr;
                const vec3 cosines = cells.inGrid(site.grid, sample->direction);
                for (int face = 0; own && face < 6; ++face)
                    for (int c = 0; c < 3; ++c)
                        own->light[3 * face + c] +=
                            weightOf(face) * std::max(faceCosine(face, cosines), 0.0f) * light[c];
            }
        }
    }

    void traceCells(std::span<const uint> indices, const Pass& pass, const ColorCells& cells,
                    std::span<const TermSums> sums) override {
        for (size_t c = 0; c < indices.size(); ++c) traceCell(indices[c], pass, cells, sums[c]);
    }

    const EmitterTree& emitters_;
    DirectLight direct_;
};

}  // namespace

std::unique_ptr<Generator> makeEmitterGenerator(const GeneratorInput& input, const EmitterTree& emitters) {
    return std::make_unique<EmitterGenerator>(input, emitters);
}

}  // namespace lt
