#pragma once

#include "scene/scene.h"

namespace lt {

/// Floats hold a millimetre out to about this far from the origin.
constexpr double kMaxReach = 16384;

/// Puts the scene's origin in the middle of what stands still, and sets its bounds. Throws InputError if it is too
/// large.
void placeOrigin(Scene& scene);

}  // namespace lt
