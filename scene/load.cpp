#include "scene/load.h"

#include <fmt/core.h>
#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "scene/gltf/gltf_file.h"
#include "scene/lamp_units.h"
#include "scene/tags/side_lamps.h"
#include "scene/tags/tag_reader.h"

namespace lt {
namespace {

/// Extras belong to every tool, so what is no caption of ours is passed over.
std::vector<Caption> captionsIn(const Json& extras) {
    std::vector<Caption> captions;
    if (!extras.contains("captions")) return captions;
    for (const Json& item : extras["captions"])
        if (item.is_object() && item.value("from", Json{}).is_number() && item.value("to", Json{}).is_number() &&
            item.value("text", Json{}).is_string())
            captions.push_back({item["from"], item["to"], item["text"], item.value("wipe", Json{}) == true});
    return captions;
}

}  // namespace

SceneFile::SceneFile(const std::filesystem::path& path, const SceneSettings& settings) try
    : settings_{settings},
      untagged_{.path = path, .scale = settings.scale, .textureBytes = size_t(settings.textureMemory) << 20} {
    GltfFile file{path, settings.outsideFiles};
    files_ = file.files;
    files_.push_back(path);
    Scene& scene = untagged_;
    scene.warnings = file.warnings;
    readMaterials(file, settings.clearGlass, scene);
    readMeshes(file, scene);
    const std::vector<int> fileNodes = readNodes(file, scene);
    readMotion(file, fileNodes, settings.animation, scene);

    readLamps(file, fileNodes, scene);
    convertLampUnits(file.model.generator, scene);
    warnOfTooMuchLight(scene);

    std::vector<NodeSource> sources;
    size_t placements = 0;
    for (const int index : fileNodes) {
        const gltf::Node& node = file.model.nodes[index];
        if (node.skin >= 0) file.item(file.model.skins, node.skin, "skin");
        sources.push_back({.mesh = node.mesh,
                           .skin = node.skin,
                           .isCamera = node.camera >= 0,
                           .extensions = node.extensions,
                           .extras = node.extras,
                           .meshExtras = node.mesh >= 0 ? file.model.meshes[node.mesh].extras : Json::object(),
                           .placements = readPlacements(file, node)});
        placements += sources.back().placements.size();
        if (placements > kMaxInstances) file.fail(fmt::format("has over {} nodes and instances", kMaxInstances));
    }
    for (SceneCamera& camera : scene.cameras) camera.captions = captionsIn(sources[camera.node].extras);
    const std::vector<std::string> ignored = splitList(settings.ignore);
    const std::vector<std::string> characters = splitList(settings.characters);
    parallelFor(sources.size(), [&](size_t i) {
        const auto matches = [&](const std::string& pattern) { return matchesPattern(scene.nodes[i].name, pattern); };
        sources[i].matchesIgnored = std::ranges::any_of(ignored, matches);
        sources[i].matchesCharacters = std::ranges::any_of(characters, matches);
    });
    nodes_ = SharedList{std::exchange(scene.nodes, {})};
    sources_ = std::make_shared<std::vector<NodeSource>>(std::move(sources));
} catch (const std::bad_alloc&) {
    throwOutOfMemory(MemoryUse::Triangles);
}

Scene SceneFile::tagged(const SideFile& side, const Scene* earlier) const try {
    Scene scene = untagged_;
    scene.nodes.reserve(nodes_.size() + side.volumes.size() + side.lamps.size());
    resizeInParallel(scene.nodes, nodes_.size());
    parallelFor(nodes_.size(), [&](size_t i) { scene.nodes[i] = nodes_[i]; });
    applyTags(scene, *sources_, side, settings_, earlier);
    applySideLamps(scene, side);
    return scene;
} catch (const std::bad_alloc&) {
    throwOutOfMemory(MemoryUse::Triangles);
}

Scene loadScene(const std::filesystem::path& path, const SceneSettings& settings) {
    return SceneFile{path, settings}.tagged(readSideFile(path));
}

Settings sceneSettings(const std::filesystem::path& path, Settings defaults) {
    const SideFile side = readSideFile(path);
    const bool allowed = defaults.scene.outsideFiles;
    applySettings(defaults, side.settings, side.path);
    if (defaults.scene.outsideFiles && !allowed)
        throw InputError{side.path,
                         "it comes with the scene, so it cannot allow scene.outsideFiles; give that with --set"};
    return defaults;
}

}  // namespace lt
