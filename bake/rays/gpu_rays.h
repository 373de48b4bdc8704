#pragma once

#include "bake/gpu/gpu_level.h"
#include "base/gl/program.h"

namespace lt {

/// Binds all that rays.glsl reads but the terms' tables, and builds the hierarchy if the level has none yet.
/// Throws MachineError.
void bindForRays(const GeneratorInput& input, GpuLevel& level, const gl::Program& program);

/// In GpuLevel::shadows, for a facet that casts none. Any other has the number of its fitting, or 0.
constexpr uint kShadowless = ~0u;

}  // namespace lt
