#pragma once

#include "base/settings.h"
#include "level/trace/tracer.h"
#include "lsao/bake.h"
#include "scene/tags/new_volume.h"

namespace lt {

/// For each area, a look that leaves it dim but readable, and lets what is seen through its portals blind.
/// It counts the baked light and the lamps. Patches of sun are left to blaze.
std::vector<Look> looksFromLight(const Level& level, const Tracer& tracer, const Bake& bake,
                                 const RenderSettings& settings);

/// A scene box with that look for each area that has none.
std::vector<NewVolume> inferSceneBoxes(const Level& level, const Tracer& tracer, const Bake& bake,
                                       const RenderSettings& settings);

}  // namespace lt
