#pragma once

#include "bake/tracer.h"
#include "base/settings.h"
#include "lsao/bake.h"

namespace lt {

struct BakeHooks {
    Progress progress;
    /// Given the light so far, a few times a second.
    std::function<void(Bake)> onSnapshot;
    std::function<void(const std::string&)> warn;
};

struct BakeResult {
    Bake bake;
    GeneratorKind generator = GeneratorKind::Trace;
    int bounces = 0;
    double lines = 0;  ///< summed over the cells
    double seconds = 0;
};

/// Uses this thread's OpenGL context, or makes one, if the settings ask for the sweep; with no OpenGL 4.5 it traces.
/// Throws Cancelled if the progress hook returns false.
BakeResult bakeLevel(const Tracer& tracer, const BakeSettings& settings, const BakeHooks& hooks = {});

}  // namespace lt
