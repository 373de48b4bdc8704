#include "bake/generator_choice.h"

#include <fmt/core.h>

#include "bake/color/emitter_generator.h"
#include "bake/color/lit_surfaces.h"
#include "bake/gpu/gpu_generator.h"
#include "bake/rays/gpu_first_light.h"

namespace lt {

GeneratorChoice::GeneratorChoice(GeneratorKind wanted, const BakeHooks& hooks) : wanted_{wanted}, hooks_{hooks} {
    if (wanted == GeneratorKind::Trace) return;
    try {
        if (!gl::hasContext()) memory().context.emplace();
        isOnGpu_ = !gl::isSoftwareRenderer();
        if (isOnGpu_ || wanted == GeneratorKind::Sweep) kind_ = GeneratorKind::Sweep;
        tracesOnGpu_ = kind_ == GeneratorKind::Sweep && gl::takesGpuPaths();
    } catch (const MachineError& error) {
        fallBack(error);
    }
}

void GeneratorChoice::fallBack(const MachineError& error) {
    if (wanted_ == GeneratorKind::Sweep && gl::hasContext()) throw error;
    if (hooks_.warn) hooks_.warn(fmt::format("using the trace generator: {}", error.what()));
    kind_ = GeneratorKind::Trace;
    isOnGpu_ = false;
    tracesOnGpu_ = false;
}

void GeneratorChoice::prepareFor(const Level& level, const Work& work) const {
    if (kind_ != GeneratorKind::Sweep || ((work.inColor || work.hasTerms) && !hasAllSlots())) return;
    for (const bool hasTerms : {true, false}) {
        if (hasTerms && !work.hasTerms) continue;
        const std::string defines = kernelDefines(work.inColor, hasTerms);
        gl::compileAhead("bake/sweep/gather.comp", defines + paneDefines(level));
        for (const char* shader : {"bake/sweep/shade.comp", "bake/gpu/encode.comp"}) gl::compileAhead(shader, defines);
        gl::compileAhead("bake/gpu/encode.comp", defines + kFilterDefine);
        if (!work.inColor) continue;
        const std::string grey = kernelDefines(false, hasTerms);
        if (work.hasEmitters) gl::compileAhead("bake/rays/emitters.comp", defines);
        if (work.hasLamps) gl::compileAhead("bake/rays/light_surfaces.comp", grey + kPhotonsDefine);
        gl::compileAhead("bake/rays/light_surfaces.comp", grey);
    }
}

Generator& GeneratorChoice::make(const GeneratorInput& input) {
    generator_.reset();
    try {
        if (kind_ == GeneratorKind::Sweep) generator_ = makeSweepGenerator(input, memory());
    } catch (const MachineError& error) {
        fallBack(error);
    }
    if (!generator_) generator_ = makeTraceGenerator(input);
    return *generator_;
}

Generator& GeneratorChoice::makeForEmitters(const GeneratorInput& input, const EmitterTree& emitters) {
    generator_.reset();
    try {
        if (tracesOnGpu_) generator_ = makeGpuEmitterGenerator(input, emitters, memory());
    } catch (const MachineError&) {
        tracesOnGpu_ = false;
    }
    if (!generator_) generator_ = makeEmitterGenerator(input, emitters);
    return *generator_;
}

CellColors GeneratorChoice::lightSurfaces(const GeneratorInput& input, std::span<const PlacedLamp> lamps,
                                          const std::vector<bool>& areas, const Progress& progress) {
    generator_.reset();
    if (lamps.empty()) return CellColors(ColorCells::wordCount(input.plan.sites.size()));
    try {
        if (tracesOnGpu_) return lightSurfacesOnGpu(input, lamps, areas, memory(), progress);
    } catch (const MachineError&) {
        tracesOnGpu_ = false;
    }
    return lt::lightSurfaces(input, lamps, areas, progress);
}

}  // namespace lt
