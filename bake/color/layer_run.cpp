#include "bake/color/layer_run.h"

#include "level/lights/emitter_tree.h"

namespace lt {
namespace {

/// A layer gets this part of the ambient's lines, and the emitters this part again, as their lines cost more. The
/// filter makes up for it, so that all the layers together take no longer than the ambient. A layer with a sky image
/// stands in for the ambient, and gets all its lines.
constexpr uint kLayerPart = 4;
constexpr uint kEmitterPart = 3;
/// Door terms have few lines to begin with.
constexpr uint kLayerTermPart = 2;

}  // namespace

CellColors sumOf(CellColors a, const CellColors& b) {
    parallelFor(b.size(), [&](size_t i) {
        if (b[i] != 0) a[i] = a[i] == 0 ? b[i] : encodeColor(lsaoDecodeColor(a[i]) + lsaoDecodeColor(b[i]));
    });
    return a;
}

LayerRun::LayerRun(const GeneratorInput& input, GeneratorChoice& choice, const std::vector<bool>& areas,
                   std::vector<float> floors, const Progress& progress, const KeptCells& kept)
    : input_{input}, choice_{choice}, areas_{areas}, floors_{std::move(floors)}, progress_{progress}, kept_{kept} {
    cells_ = parallelCollect<uint>(input.plan.sites.size(), 16384, [&](size_t cell, std::vector<uint>& cells) {
        const CellSite& site = input.plan.sites[cell];
        if (!kept.has(cell) && mayHaveOwnAir(site) && areas[site.area]) cells.push_back(uint(cell));
    });
}

LineBudget LayerRun::budget(LineSpeed speed) const {
    if (input_.terms) return lineBudgetFor(*input_.terms, input_.settings, speed).dividedBy(kLayerTermPart);
    LineBudget lines = lineBudgetFor(input_.plan, input_.settings, speed).dividedBy(input_.sky ? 1 : kLayerPart);
    lines.floors = floors_;
    return lines;
}

std::vector<uint> LayerRun::cellsBeside(const EmitterTree& emitters) const {
    std::vector<Box> boxes;
    boxes.reserve(emitters.emitters().size());
    for (const Emitter& emitter : emitters.emitters()) boxes.push_back(emitter.triangle.bounds());
    const BoxTree tree{boxes};
    return parallelCollect<uint>(cells_.size(), 4096, [&](size_t i, std::vector<uint>& cells) {
        const CellSite& site = input_.plan.sites[cells_[i]];
        if (tree.any(Box{site.centre, site.centre}.grown(1.5f * site.size))) cells.push_back(cells_[i]);
    });
}

CellColors LayerRun::emitted(const EmitterTree& emitters) {
    if (emitters.empty()) return {};
    Generator& generator = choice_.makeForEmitters(input_, emitters);
    const uint seed = input_.settings.seed;
    const LineBudget usual = budget(choice_.emitterSpeed()).dividedBy(kEmitterPart);
    runSchedule(generator, input_.plan, cells_, usual, 0, seed, {partOf(progress_, 0, 0.2f)});
    // Beside an emitter, a small corner of a cell may have nearly all its light. A cell whose points all miss that
    // seems quiet, so these get many points whatever their noise.
    constexpr size_t kNearBudget = 2'000'000;
    constexpr size_t kGpuNearBudget = 50'000'000;
    constexpr size_t kMaxNearLines = 2048;
    const std::vector<uint> near = input_.terms ? std::vector<uint>{} : cellsBeside(emitters);
    const size_t total = choice_.emitterSpeed() == LineSpeed::Gpu ? kGpuNearBudget : kNearBudget;
    if (const auto lines = uint(std::min(total / (near.size() + 1), kMaxNearLines)); lines > 4 * usual.least)
        runSchedule(generator, input_.plan, near, {usual.bouncing, usual.refining, lines, lines, usual.total, 0}, 0,
                    seed, {partOf(progress_, 0.2f, 0.25f)});
    return generator.cellWords(Filter::Measured);
}

CellColors LayerRun::direct(std::span<const PlacedLamp> lamps) {
    return choice_.lightSurfaces(input_, lamps, areas_, partOf(progress_, 0.25f, 0.3f));
}

CellColors LayerRun::bounced(CellColors sources, const std::function<void(Generator&)>& afterPass) {
    const int bounces = input_.settings.bounces;
    if (bounces == 0) std::ranges::fill(sources, 0);
    if (bounces == 0 && !input_.sky) return sources;
    GeneratorInput bouncing = input_;
    bouncing.sources = &sources;
    Generator& generator = choice_.make(bouncing);
    if (!kept_.isKept.empty()) generator.takeOver(kept_);
    const auto tell = [&](std::span<const CellReport>) {
        if (afterPass) afterPass(generator);
    };
    // The direct light on the surfaces is the first bounce.
    runSchedule(generator, input_.plan, cells_, budget(choice_.speed()),
                bounces == kAuto || input_.sky ? bounces : bounces - 1, input_.settings.seed,
                {partOf(progress_, 0.3f, 1), tell});
    return generator.cellWords(Filter::Measured);
}

}  // namespace lt
