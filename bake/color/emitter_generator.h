#pragma once

#include "bake/generator.h"
#include "level/lights/emitter_tree.h"

namespace lt {

/// Gives the cells the direct light of emissive surfaces, in colour. Its lines are aimed at those: a small bright one
/// that lines met only by chance would leave blotches. The tree must outlive it.
std::unique_ptr<Generator> makeEmitterGenerator(const GeneratorInput& input, const EmitterTree& emitters);

}  // namespace lt
