#pragma once

#include "base/settings.h"
#include "scene/scene.h"

namespace lt {

/// Reads a .gltf or .glb with the tags of its side file. Throws InputError.
Scene loadScene(const std::filesystem::path& path, const SceneSettings& settings = {});

/// The defaults, under the settings of the scene's side file.
Settings sceneSettings(const std::filesystem::path& path);

}  // namespace lt
