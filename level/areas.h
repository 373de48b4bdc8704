#pragma once

#include "level/surfaces.h"

namespace lt {

/// The parts of each of the scene's area volumes.
std::vector<VolumeParts> areaVolumes(const Scene& scene, std::vector<std::string>& warnings);

/// Groups the volumes into areas, joins them by the portals, and fills the level's area map, cell sizes and forced
/// areas.
void findAreas(Level& level, const std::vector<VolumeParts>& volumes, const Solids& solids);

}  // namespace lt
