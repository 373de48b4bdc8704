#pragma once

#include "bake/generator.h"
#include "level/lights/lamp.h"

namespace lt {

/// The direct light that the lamps give the surfaces, as those read it from their cells. A generator that takes these
/// for its sources bakes the lamps' bounce. Only the `areas` that are marked can get any.
CellColors lightSurfaces(const GeneratorInput& input, std::span<const PlacedLamp> lamps, const std::vector<bool>& areas,
                         const Progress& progress);

}  // namespace lt
