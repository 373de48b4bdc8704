#pragma once

#include "validation/footage/footage.h"

namespace lt {

/// By tile: whether it is left out, as a HUD is.
using TileMask = std::vector<bool>;

/// Captures may start this many seconds apart.
constexpr double kMaxOffset = 30;

/// How much later a moment of `first`, between the two seconds, comes in `other`. Throws InputError if nothing happens
/// in them, or they do not show one shot.
double findOffset(const Footage& first, const Footage& other, glm::dvec2 range, const TileMask& mask);

}  // namespace lt
