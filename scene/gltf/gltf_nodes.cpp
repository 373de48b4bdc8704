#include <fmt/core.h>

#include <glm/gtc/type_ptr.hpp>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "scene/gltf/gltf_file.h"

namespace lt {
namespace {

glm::dquat unitRotation(double x, double y, double z, double w) {
    return normalize(glm::dquat{w, x, y, z});  // GLM makes the identity of a zero quaternion
}

Node readNode(const GltfFile& file, const gltf::Node& source, int parent) {
    Node node{.name = source.name, .parent = parent};
    if (source.matrix.size() == 16) node.matrix = glm::make_mat4(source.matrix.data());
    if (source.translation.size() == 3) node.transform.translation = glm::make_vec3(source.translation.data());
    if (source.scale.size() == 3) node.transform.scale = glm::make_vec3(source.scale.data());
    if (const auto& r = source.rotation; r.size() == 4) node.transform.rotation = unitRotation(r[0], r[1], r[2], r[3]);
    if (source.mesh >= 0) {
        const gltf::Mesh& mesh = file.item(file.model.meshes, source.mesh, "mesh");
        const std::vector<double>& weights = source.weights.empty() ? mesh.weights : source.weights;
        node.morphWeights.assign(weights.begin(), weights.end());
    }
    return node;
}

std::vector<int> rootsOf(const GltfFile& file) {
    const gltf::Model& model = file.model;
    if (!model.scenes.empty()) return file.item(model.scenes, std::max(model.scene, 0), "scene").nodes;
    std::set<int> roots;
    for (int i = 0; i < int(model.nodes.size()); ++i) roots.insert(i);
    for (const gltf::Node& node : model.nodes)
        for (const int child : node.children) roots.erase(child);
    return {roots.begin(), roots.end()};
}

Skin readSkin(const GltfFile& file, const gltf::Skin& source, const std::vector<int>& sceneNodes) {
    Skin skin;
    const GltfFile::Numbers binds =
        source.inverseBindMatrices >= 0 ? file.read(source.inverseBindMatrices) : GltfFile::Numbers{16};
    for (const int joint : source.joints) {
        const size_t first = skin.joints.size() * 16;
        skin.jointFromMesh.push_back(first + 16 <= binds.values.size() ? glm::make_mat4(&binds.values[first])
                                                                       : dmat4{1});
        skin.joints.push_back(file.item(sceneNodes, joint, "node"));
    }
    return skin;
}

std::optional<Channel> readChannel(const GltfFile& file, const gltf::Animation& animation,
                                   const gltf::AnimationChannel& source, const std::vector<int>& sceneNodes) {
    constexpr std::array<std::string_view, 4> kPaths{"translation", "rotation", "scale", "weights"};
    const auto* path = std::ranges::find(kPaths, source.path);
    if (path == kPaths.end() || source.node < 0 || file.item(sceneNodes, source.node, "node") < 0) return {};

    const gltf::AnimationSampler& sampler = file.item(animation.samplers, source.sampler, "animation sampler");
    Channel channel{.node = sceneNodes[source.node],
                    .path = Channel::Path(path - kPaths.begin()),
                    .interpolation = sampler.interpolation == "STEP"          ? Interpolation::Step
                                     : sampler.interpolation == "CUBICSPLINE" ? Interpolation::CubicSpline
                                                                              : Interpolation::Linear};
    const std::vector<double> times = file.read(sampler.input).values;
    const std::vector<double> values = file.read(sampler.output).values;
    channel.times.assign(times.begin(), times.end());
    channel.values.assign(values.begin(), values.end());
    const size_t keys = times.size() * (channel.interpolation == Interpolation::CubicSpline ? 3 : 1);
    channel.width = *path == "rotation" ? 4 : *path == "weights" && keys > 0 ? values.size() / keys : 3;
    if (values.empty() || values.size() != keys * channel.width || !std::ranges::is_sorted(times))
        file.fail(fmt::format("has times and values that do not match in the animation '{}'", animation.name));
    return channel;
}

}  // namespace

std::vector<int> readNodes(const GltfFile& file, Scene& scene) {
    std::vector<int> fileNodes;
    std::vector<bool> seen(file.model.nodes.size());
    const auto add = [&](int index, int parent) {
        const gltf::Node& source = file.item(file.model.nodes, index, "node");
        if (seen[index])
            file.fail(fmt::format("has node {} ('{}') under two parents, or under itself", index, source.name));
        seen[index] = true;
        fileNodes.push_back(index);
        Node& node = scene.nodes.emplace_back(readNode(file, source, parent));
        node.indexInFile = index;
        node.isHidden = !source.visible || (parent >= 0 && scene.nodes[parent].isHidden);
    };
    for (const int root : rootsOf(file)) add(root, -1);
    for (size_t i = 0; i < fileNodes.size(); ++i)  // NOLINT(modernize-loop-convert): it grows
        for (const int child : file.model.nodes[fileNodes[i]].children) add(child, int(i));
    return fileNodes;
}

void readMotion(const GltfFile& file, const std::vector<int>& fileNodes, const std::string& playing, Scene& scene) {
    std::vector<int> sceneNodes(file.model.nodes.size(), -1);
    for (int i = 0; i < int(fileNodes.size()); ++i) {
        sceneNodes[fileNodes[i]] = i;
        const gltf::Node& node = file.model.nodes[fileNodes[i]];
        if (node.camera < 0) continue;
        const gltf::Camera& camera = file.item(file.model.cameras, node.camera, "camera");
        // Blender 3 puts a camera on a child, "NAME_Orientation", of the object that the artist named.
        const bool isHelper = node.name.ends_with("_Orientation") && scene.nodes[i].parent >= 0;
        std::string name = node.name.empty() && !camera.name.empty()
                               ? camera.name
                               : scene.nodeName(isHelper ? scene.nodes[i].parent : i);
        if (name == "(unnamed)") name = fmt::format("camera {}", scene.cameras.size() + 1);
        const bool flat = camera.type == "orthographic";
        scene.cameras.push_back({std::move(name), i, flat ? 1 : std::clamp(float(camera.yfov), 0.001f, 3.0f),
                                 flat ? float(std::abs(camera.ymag) * scene.scale) : 0, camera.name,
                                 float(std::clamp(camera.znear * scene.scale, 0.0, 1e6))});
    }
    for (const gltf::Skin& skin : file.model.skins) scene.skins.push_back(readSkin(file, skin, sceneNodes));

    // A file may hold one animation for each object, or several clips for one. All play that do not compete.
    std::vector<Animation> all;
    std::vector<std::string> names;
    for (const gltf::Animation& source : file.model.animations) {
        Animation animation{names.emplace_back(source.name)};
        for (const gltf::AnimationChannel& channel : source.channels)
            if (auto read = readChannel(file, source, channel, sceneNodes))
                animation.duration =
                    std::max(animation.duration, animation.channels.emplace_back(std::move(*read)).times.back());
        all.insert(!playing.empty() && source.name == playing ? all.begin() : all.end(), std::move(animation));
    }
    if (!playing.empty() && std::ranges::find(names, playing) == names.end())
        throw InputError{file.path, fmt::format("it has no animation '{}' for scene.animation{}", playing,
                                                didYouMean(playing, names))};
    std::set<std::pair<int, Channel::Path>> taken;
    for (Animation& animation : all) {
        if (std::ranges::any_of(animation.channels, [&](const Channel& c) { return taken.contains({c.node, c.path}); }))
            continue;
        for (const Channel& channel : animation.channels) taken.emplace(channel.node, channel.path);
        scene.animations.push_back(std::move(animation));
    }
}

void readLamps(const GltfFile& file, const std::vector<int>& fileNodes, Scene& scene) {
    for (int i = 0; i < int(fileNodes.size()); ++i) {
        const int index = file.model.nodes[fileNodes[i]].light;
        if (scene.nodes[i].isHidden || index < 0) continue;
        const gltf::Light& light = file.item(file.model.lights, index, "light");
        const dvec3 color = light.color.size() == 3 ? glm::make_vec3(light.color.data()) : dvec3{1};
        scene.lamps.push_back({light.type == "directional" ? Lamp::Kind::Directional
                               : light.type == "spot"      ? Lamp::Kind::Spot
                                                           : Lamp::Kind::Point,
                               i,
                               clamp(color * light.intensity, 0.0, 1e12),
                               float(std::clamp(light.range * scene.scale, 0.0, 1e6)),
                               {light.innerConeAngle, light.outerConeAngle}});
    }
}

std::vector<dmat4> readPlacements(const GltfFile& file, const gltf::Node& node) {
    if (!node.instances) return {dmat4{1}};
    const gltf::Attributes& attributes = *node.instances;
    // Any attribute gives the number of instances, an application's own too.
    size_t count = 0;
    for (const auto& [name, accessor] : attributes)
        count = std::max(count, file.item(file.model.accessors, accessor, "accessor").count);
    if (count > kMaxInstances)
        throw InputError{file.path, fmt::format("it has over {} instances; split the level", kMaxInstances)};
    std::vector<Transform> transforms(attributes.empty() ? 1 : count);
    const auto read = [&](const char* name, const auto& store) {
        if (!attributes.contains(name)) return;
        const GltfFile::Numbers numbers = file.read(attributes.at(name));
        for (size_t i = 0; i < numbers.count(); ++i) store(transforms[i], numbers.at(i));
    };
    read("TRANSLATION", [](Transform& t, vec4 v) { t.translation = v; });
    read("ROTATION", [](Transform& t, vec4 v) { t.rotation = unitRotation(v.x, v.y, v.z, v.w); });
    read("SCALE", [](Transform& t, vec4 v) { t.scale = v; });
    std::vector<dmat4> placements;
    placements.reserve(transforms.size());
    for (const Transform& transform : transforms) placements.push_back(transform.matrix());
    return placements;
}

}  // namespace lt
