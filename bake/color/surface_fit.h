#pragma once

#include "bake/color/ledge_zone.h"
#include "level/lights/emitter_tree.h"

namespace lt {

/// Takes the direct light of emitters in the cells' air, and gives it for bouncing: in the zone, that on the surfaces.
CellColors emittedOnSurfaces(CellColors emitted, const GeneratorInput& input, const LedgeZone& zone,
                             const EmitterTree& emitters);

/// All that lights one of the lamps' layers.
struct LayerLight {
    std::span<const PlacedLamp> lamps;
    const EmitterTree& emitters;
    const CellColors& bounced;  ///< the cells, without the direct light of either
};

/// Changes the layer's cells in the zone, so that they give the surfaces there their light.
void fitToSurfaces(CellColors& layer, const GeneratorInput& input, const LedgeZone& zone, const LayerLight& light,
                   const Progress& progress);

}  // namespace lt
