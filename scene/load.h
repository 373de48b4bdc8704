#pragma once

#include "base/settings.h"
#include "scene/scene.h"
#include "scene/tags/side_file.h"

namespace lt {

struct NodeSource;

/// A .gltf or .glb that has been read, before its tags are applied. So other tags need no second reading.
class SceneFile {
public:
    /// Throws InputError.
    SceneFile(const std::filesystem::path& path, const SceneSettings& settings);

    /// Throws InputError. An `earlier` tagging saves time, and changes nothing.
    Scene tagged(const SideFile& side, const Scene* earlier = nullptr) const;

    const std::filesystem::path& path() const { return untagged_.path; }
    const SceneSettings& settings() const { return settings_; }
    /// Its own, and those of its buffers and images.
    const std::vector<std::filesystem::path>& files() const { return files_; }

private:
    SceneSettings settings_;
    Scene untagged_;  ///< but for its nodes
    SharedList<Node> nodes_;
    std::vector<std::filesystem::path> files_;
    std::shared_ptr<const std::vector<NodeSource>> sources_;
};

/// Reads a .gltf or .glb with the tags of its side file. Throws InputError.
Scene loadScene(const std::filesystem::path& path, const SceneSettings& settings = {});

/// `defaults`, under the settings of the scene's side file.
Settings sceneSettings(const std::filesystem::path& path, Settings defaults = {});

}  // namespace lt
