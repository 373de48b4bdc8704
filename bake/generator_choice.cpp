#include "bake/generator_choice.h"

#include <fmt/core.h>

#include "base/error.h"

namespace lt {

GeneratorChoice::GeneratorChoice(GeneratorKind wanted, const BakeHooks& hooks) : wanted_{wanted}, hooks_{hooks} {
    if (wanted == GeneratorKind::Trace) return;
    try {
        if (!gl::hasContext()) context_.emplace();
        isOnGpu_ = !gl::isSoftwareRenderer();
        if (isOnGpu_ || wanted == GeneratorKind::Sweep) kind_ = GeneratorKind::Sweep;
    } catch (const MachineError& error) {
        fallBack(error);
    }
}

void GeneratorChoice::fallBack(const MachineError& error) {
    if (wanted_ == GeneratorKind::Sweep && gl::hasContext()) throw error;
    if (hooks_.warn) hooks_.warn(fmt::format("using the trace generator: {}", error.what()));
    kind_ = GeneratorKind::Trace;
    isOnGpu_ = false;
}

void GeneratorChoice::prepareForAmbient() {
    try {
        if (kind_ == GeneratorKind::Sweep) compileSweep();
    } catch (const MachineError& error) {
        fallBack(error);
    }
}

Generator& GeneratorChoice::make(const GeneratorInput& input) {
    try {
        if (kind_ == GeneratorKind::Sweep)
            generator_ = makeSweepGenerator(input, hooks_.memory ? *hooks_.memory : ownMemory_);
    } catch (const MachineError& error) {
        fallBack(error);
    }
    if (!generator_) generator_ = makeTraceGenerator(input);
    return *generator_;
}

}  // namespace lt
