#pragma once

#include "bake/generator.h"
#include "level/lights/emitter_tree.h"

namespace lt {

/// All that lights one of the lamps' layers.
struct LayerLight {
    std::span<const PlacedLamp> lamps;
    const EmitterTree& emitters;
    const CellColors& bounced;  ///< the cells, without the direct light of either
};

/// Changes the layer's cells round the lit ledges of some areas, so that they give the surfaces there their light.
void fitToSurfaces(CellColors& layer, const GeneratorInput& input, const LayerLight& light,
                   std::span<const AreaId> areas, const Progress& progress);

}  // namespace lt
