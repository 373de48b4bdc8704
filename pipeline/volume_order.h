#pragma once

#include "lsao/area_map.h"
#include "scene/scene.h"

namespace lt {

/// Puts the scene's areas and portals in the order in which a stored map has them. A bake's cells know portals by
/// number, and an export may have reordered the nodes since.
void orderVolumesAs(const AreaMap& stored, Scene& scene);

/// Whether each number stands for the same area or portal in both maps.
bool haveSameNumbers(const AreaMap& a, const AreaMap& b);

}  // namespace lt
