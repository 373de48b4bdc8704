#pragma once

#include "base/settings.h"
#include "level/trace/tracer.h"
#include "lsao/bake.h"
#include "validation/finding.h"

namespace lt {

/// Why the leak check would have nothing to examine in the scene, if that is so. It takes no time.
std::optional<std::string> whyNothingToCheck(const Scene& scene, const ValidateSettings& settings);

/// Every leak of a level, ranked and with IDs. It needs no OpenGL. Throws Cancelled if `progress` says so.
std::vector<Finding> findLeaks(const Level& level, const Tracer& openTracer, const Bake& openBake,
                               const Settings& settings, const Progress& progress = {});

}  // namespace lt
