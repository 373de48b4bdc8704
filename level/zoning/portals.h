#pragma once

#include "lsao/area_map.h"
#include "scene/tags/tags.h"

namespace lt {

/// A narrower gap is a crack. It is a hair under 15 cm, so that a gap of just that width is an opening.
constexpr float kMinOpeningWidth = 0.1493f;

/// The most that a flat portal grows each way.
constexpr float kMaxPortalGrowth = 0.5f;

/// Finds a portal's shape, the way through it, and which of the map's areas lie at its two ends. Its `joins` are not
/// looked at. The portal has no parts if its shape has no opening.
Portal shapePortal(const PortalTag& tag, const AreaMap& volumes);

}  // namespace lt
