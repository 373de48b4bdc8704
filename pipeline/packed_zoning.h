#pragma once

#include "level/level.h"

namespace lt {

/// A level's air and sides, as they lie in memory. So only the same build can read them.
std::string packZoning(const Level& level);

/// Takes the place of finding them, for a level with the same volumes as the one that was packed. It does nothing,
/// and says so, unless the surfaces are the same too, and in the same order.
bool unpackZoning(Level& level, std::string_view packed);

}  // namespace lt
