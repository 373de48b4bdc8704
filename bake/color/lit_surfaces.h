#pragma once

#include "bake/generator.h"

namespace lt {

/// In square metres: a face counts as read by at least this much surface, as a photon may land where no point did.
constexpr float kMinLitSurface = 2e-4f;

/// The direct light of the lamps in the marked areas, as each cell must give it to the surfaces that read it.
CellColors lightSurfaces(const GeneratorInput& input, std::span<const PlacedLamp> lamps, const std::vector<bool>& areas,
                         const Progress& progress);

/// How many photons each of so many lamps sends out.
uint photonsALamp(const GeneratorInput& input, size_t lamps);

/// How many points stand for a side of a facet: none if it faces no marked area.
uint pointsOnSide(const GeneratorInput& input, const std::vector<bool>& areas, const Triangle& side, SideCode code);

}  // namespace lt
