#pragma once

#include "lsao/bake.h"
#include "scene/scene.h"

namespace lt {

/// What one run of the colour bake fills: the sun's layer, or that of one lamp group. Each group has a run of its own,
/// so that its light can be weighted later, and so that a change to one lamp leaves the other groups as they are.
struct LayerSlot {
    uint layer;     ///< kLsaoLampLayer or kLsaoSunLayer
    int group = 0;  ///< for the lamps: in Scene::lampGroups
    std::string name;

    /// What the bake has there, if that is lit by the sources with this hash; or null.
    const ColorLayer* findIn(const Bake& bake, uint64_t sourceHash) const;
    void put(Bake& bake, ColorLayer baked) const;
    void clear(Bake& bake) const;
};

/// Each of the scene's lamp groups, and then the sun.
std::vector<LayerSlot> layerSlotsOf(const Scene& scene);

/// Takes the light of those groups out of the bake that the scene no longer has.
void dropLostGroups(Bake& bake, const Scene& scene);

}  // namespace lt
