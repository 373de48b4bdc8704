#pragma once

#include "level/level.h"

namespace lt {

/// What may spare resolveLevel() some of its work, or stand in for it.
struct Known {
    /// Of the same file with other tags. It is shared if it fits, and its map of the air with it.
    std::shared_ptr<const Geometry> geometry;
    /// A stored bake's areas and portals, which take the place of the scene's.
    std::shared_ptr<const AreaMap> areas;
    /// What packZoning() gave for this very scene.
    std::string zoning;
    /// Of a level with that geometry.
    std::shared_ptr<const VolumeShapes> shapes;
    /// Of the same geometry and areas.
    std::shared_ptr<const Owners> owners;
    /// With other tags. If it has the same geometry, all that the change does not reach is taken from it.
    const Level* earlier = nullptr;
};

/// Takes a scene's tags as they are, and infers nothing. Throws InputError for a name that no area has.
Level resolveLevel(std::shared_ptr<const Scene> scene, const Progress& progress = {}, Known known = {});

}  // namespace lt
