#pragma once

#include <map>

#include "bake/generator.h"

namespace lt {

/// The direct light that each cell must give the surfaces that read it.
struct SurfaceLight {
    CellColors colors;
    /// By cell and by set of doors, the part of that which has come through those doors.
    std::map<std::pair<uint, DoorSet>, std::array<vec3, 6>> throughDoors;
};

/// Of the lamps, in the marked areas.
SurfaceLight lightSurfaces(const GeneratorInput& input, std::span<const PlacedLamp> lamps,
                           const std::vector<bool>& areas, const Progress& progress);

}  // namespace lt
