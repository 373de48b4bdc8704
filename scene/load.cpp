#include "scene/load.h"

#include "scene/gltf_file.h"
#include "scene/tag_reader.h"

namespace lt {

SceneFile::SceneFile(const std::filesystem::path& path, const SceneSettings& settings)
    : settings_{settings}, untagged_{.path = path, .scale = settings.scale} {
    GltfFile file{path};
    Scene& scene = untagged_;
    readMaterials(file, scene);
    readMeshes(file, scene);
    const std::vector<int> fileNodes = readNodes(file, scene);
    readMotion(file, fileNodes, settings.animation, scene);

    std::vector<NodeSource> sources;
    for (const int index : fileNodes) {
        const tinygltf::Node& node = file.model.nodes[index];
        if (node.skin >= 0) file.item(file.model.skins, node.skin, "skin");
        sources.push_back(
            {.mesh = node.mesh,
             .skin = node.skin,
             .isCamera = node.camera >= 0,
             .extensions = file.json(node.extensions_json_string),
             .extras = file.json(node.extras_json_string),
             .meshExtras = file.json(node.mesh >= 0 ? file.model.meshes[node.mesh].extras_json_string : ""),
             .placements = readPlacements(file, node)});
    }
    sources_ = std::make_shared<std::vector<NodeSource>>(std::move(sources));
}

Scene SceneFile::tagged(const SideFile& side) const& {
    return SceneFile{*this}.tagged(side);
}

Scene SceneFile::tagged(const SideFile& side) && {
    applyTags(untagged_, *sources_, side, settings_);
    return std::move(untagged_);
}

Scene loadScene(const std::filesystem::path& path, const SceneSettings& settings) {
    return SceneFile{path, settings}.tagged(readSideFile(path));
}

Settings sceneSettings(const std::filesystem::path& path, Settings defaults) {
    const SideFile side = readSideFile(path);
    applySettings(defaults, side.settings, side.path);
    return defaults;
}

}  // namespace lt
