#pragma once

#include "level/level.h"
#include "scene/pieces.h"

namespace lt {

/// The insides of a level's solids.
class Solids {
public:
    explicit Solids(std::vector<std::vector<Triangle>> pieces);
    bool contains(vec3 point) const;

private:
    std::vector<std::vector<Triangle>> pieces_;
    BoxTree tree_;
};

/// Fills the level's surfaces and tells solids from sheets. `volumes` are the areas', as a closed piece round one is
/// a room and no solid.
Solids gatherSurfaces(Level& level, const std::vector<VolumeParts>& volumes);

}  // namespace lt
