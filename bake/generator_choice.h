#pragma once

#include "bake/baker.h"
#include "bake/generator.h"
#include "bake/schedule.h"
#include "bake/sweep/sweep_memory.h"
#include "base/error.h"
#include "base/gl/context.h"

namespace lt {

/// The generator that the settings ask for, or that suits the machine, with the OpenGL context that it may need.
class GeneratorChoice {
public:
    /// It uses this thread's context, or makes one. With no OpenGL 4.5 it traces. The hooks must outlive it.
    GeneratorChoice(GeneratorKind wanted, const BakeHooks& hooks);

    /// Does what needs no level, so that it can go on while the cells are placed.
    void prepareForAmbient();
    /// Call it once. The kind may change, if the sweep turns out not to fit.
    Generator& make(const GeneratorInput& input);

    GeneratorKind kind() const { return kind_; }
    LineSpeed speed() const {
        return isOnGpu_ ? LineSpeed::Gpu : kind_ == GeneratorKind::Trace ? LineSpeed::Aimed : LineSpeed::Cpu;
    }

private:
    void fallBack(const MachineError& error);

    GeneratorKind wanted_;
    const BakeHooks& hooks_;
    std::optional<gl::HeadlessContext> context_;
    SweepMemory ownMemory_;
    std::unique_ptr<Generator> generator_;
    GeneratorKind kind_ = GeneratorKind::Trace;
    bool isOnGpu_ = false;
};

}  // namespace lt
