#pragma once

#include <string>
#include <vector>

#include "scene/gltf/gltf_container.h"

namespace lt {

/// Decodes what EXT_meshopt_compression and KHR_draco_mesh_compression hold into further buffers, and points the
/// file's views and primitives at those. Throws InputError, or Json::exception for JSON of the wrong form.
void decompress(GltfContainer& file, std::vector<std::string>& buffers);

}  // namespace lt
