#pragma once

#include "base/json.h"
#include "level/level.h"

namespace lt {

/// What an engine that loads the scene's own file must know to draw it as it was baked. Nodes go by their index in the
/// file. docs/library.md describes it.
Json describeSource(const Level& level);

/// For each of a door's leaves, where it is at even steps from shut to open; none if no animation moves them.
Json describeSwings(const Level& level, size_t door);

}  // namespace lt
