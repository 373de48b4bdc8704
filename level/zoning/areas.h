#pragma once

#include "level/level.h"
#include "scene/pieces.h"

namespace lt {

/// The parts of each of the scene's area volumes.
std::vector<VolumeParts> areaVolumes(const Scene& scene, std::vector<std::string>& warnings);

/// Gives the level a stored bake's area map, and forces areas by their names there.
void adoptAreas(Level& level, std::shared_ptr<const AreaMap> areas);

/// Whether the map was made among this very scene's surfaces, as far as its fences tell.
bool fitsSurfaces(const AreaMap& map, const Scene& scene);

/// Groups the volumes into areas, joins them by the portals, and fills the level's area map, cell sizes and forced
/// areas. The `earlier` shapes must be among the surfaces of the level's geometry.
void findAreas(Level& level, std::span<const Surface> surfaces, const Solids& solids,
               const std::vector<VolumeParts>& volumes, const VolumeShapes* earlier = nullptr);

}  // namespace lt
