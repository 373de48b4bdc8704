#include "bake/generator_choice.h"

#include <fmt/core.h>

#include "bake/color/emitter_generator.h"
#include "bake/color/lit_surfaces.h"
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

void GeneratorChoice::prepareForAmbient() {
    try {
        if (kind_ == GeneratorKind::Sweep) compileSweep();
    } catch (const MachineError& error) {
        fallBack(error);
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
