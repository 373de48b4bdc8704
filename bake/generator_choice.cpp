#include "bake/generator_choice.h"

#include <fmt/core.h>

#include "base/error.h"

namespace lt {

GeneratorChoice::GeneratorChoice(const GeneratorInput& input, const BakeHooks& hooks) {
    const bool asked = input.settings.generator == GeneratorKind::Sweep;
    bool hasGpu = false;
    try {
        if (input.settings.generator != GeneratorKind::Trace) {
            if (!gl::hasContext()) context_.emplace();
            hasGpu = !gl::isSoftwareRenderer();
        }
        if (asked || hasGpu) {
            generator_ = makeSweepGenerator(input, hooks.memory ? *hooks.memory : ownMemory_);
            kind_ = GeneratorKind::Sweep;
            isOnGpu_ = hasGpu;
            return;
        }
    } catch (const MachineError& error) {
        if (asked && gl::hasContext()) throw;
        if (hooks.warn && (asked || hasGpu || !gl::hasContext()))
            hooks.warn(fmt::format("using the trace generator: {}", error.what()));
    }
    generator_ = makeTraceGenerator(input);
}

}  // namespace lt
