#include "scene/load.h"

#include "scene/gltf_file.h"
#include "scene/tag_reader.h"

namespace lt {

Scene loadScene(const std::filesystem::path& path, const SceneSettings& settings) {
    GltfFile file{path};
    Scene scene{.path = path, .scale = settings.scale};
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
    applyTags(scene, std::move(sources), readSideFile(path), settings);
    return scene;
}

Settings sceneSettings(const std::filesystem::path& path) {
    const SideFile side = readSideFile(path);
    Settings settings;
    applySettings(settings, side.settings, side.path);
    return settings;
}

}  // namespace lt
