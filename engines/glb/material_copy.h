#pragma once

#include "engines/glb/glb_builder.h"
#include "scene/gltf/gltf_container.h"
#include "scene/scene.h"

namespace lt {

/// Writes the scene's materials under their own indices, as its file has them, and takes their images along. A map
/// whose image the scene could not read is left out.
void copyMaterials(GltfContainer& source, const Scene& scene, GlbBuilder& glb);

}  // namespace lt
