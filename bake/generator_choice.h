#pragma once

#include "bake/bake_memory.h"
#include "bake/baker.h"
#include "bake/generator.h"
#include "bake/schedule.h"
#include "base/error.h"

namespace lt {

class EmitterTree;

/// The generators that the settings ask for, or that suit the machine, with the OpenGL context that they may need.
class GeneratorChoice {
public:
    /// It uses this thread's context, or makes one. With no OpenGL 4.5 it traces. The hooks must outlive it.
    GeneratorChoice(GeneratorKind wanted, const BakeHooks& hooks);

    /// What the runs that are to come will do.
    struct Work {
        bool inColor = false;
        bool hasTerms = false;
        bool hasLamps = false;  ///< besides a sun
        bool hasEmitters = false;
    };
    /// On a machine's first bake, the driver takes seconds for each large shader. This has it take them side by side.
    void prepareFor(const Level& level, const Work& work) const;
    /// It lasts until the next generator is made, or surfaces are lit. The kind may change, if the sweep turns out not
    /// to fit.
    Generator& make(const GeneratorInput& input);

    /// The first light of a layer is traced on the GPU if the sweep runs on one and the level fits, or else on the CPU.
    Generator& makeForEmitters(const GeneratorInput& input, const EmitterTree& emitters);
    CellColors lightSurfaces(const GeneratorInput& input, std::span<const PlacedLamp> lamps,
                             const std::vector<bool>& areas, const Progress& progress);

    BakeMemory& memory() { return hooks_.memory ? *hooks_.memory : ownMemory_; }
    GeneratorKind kind() const { return kind_; }
    LineSpeed speed() const {
        return isOnGpu_ ? LineSpeed::Gpu : kind_ == GeneratorKind::Trace ? LineSpeed::Aimed : LineSpeed::Cpu;
    }
    LineSpeed emitterSpeed() const { return isOnGpu_ && tracesOnGpu_ ? LineSpeed::Gpu : LineSpeed::Aimed; }

private:
    void fallBack(const MachineError& error);

    GeneratorKind wanted_;
    const BakeHooks& hooks_;
    BakeMemory ownMemory_;
    std::unique_ptr<Generator> generator_;
    GeneratorKind kind_ = GeneratorKind::Trace;
    bool isOnGpu_ = false;
    bool tracesOnGpu_ = false;
};

}  // namespace lt
