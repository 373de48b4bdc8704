#pragma once

#include "level/level.h"

namespace lt {

/// The scene with all its surfaces outdoors, and no volumes or lamps: something to draw until its rooms are found. It
/// needs no map of the air. Its geometry fits the scene as it is tagged, so openLevel() can go on from there.
Level previewLevel(const Scene& tagged);

}  // namespace lt
