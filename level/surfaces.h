#pragma once

#include "level/surface.h"
#include "scene/scene.h"

namespace lt {

/// The triangles of the scene's static instances, at rest. None is yet known to be a solid's.
std::vector<Surface> placeSurfaces(const Scene& scene);

/// Clears `isCutOut` where the texels cut nothing out, so that such a surface is a wall in any alpha mode.
void findCutOuts(const Scene& scene, std::span<Surface> surfaces);

/// Of those of the surfaces, in their usual order, that are the instance's.
Box boundsOfInstance(std::span<const Surface> surfaces, InstanceId instance);

}  // namespace lt
