#include "engines/glb/level_glb.h"

#include <glm/gtc/type_ptr.hpp>

#include "base/error.h"
#include "base/parallel.h"
#include "engines/glb/material_copy.h"
#include "engines/glb/mesh_copy.h"
#include "engines/movers.h"
#include "engines/place_numbers.h"
#include "scene/gltf/gltf_file.h"
#include "scene/gltf/lamp_json.h"
#include "scene/pose.h"

namespace lt {
namespace {

constexpr const char* kLampExtension = "KHR_lights_punctual";

/// Whether the name has one of Godot's import hints, such as "Crate-rigid.001".
bool hasHint(const std::string& name, std::initializer_list<std::string> hints) {
    return std::ranges::any_of(hints, [&](const std::string& hint) {
        return matchesPattern(name, "*[-_]" + hint) || matchesPattern(name, "*$" + hint + "*");
    });
}

/// What one node of the export draws of an instance.
struct DrawnPart {
    std::optional<SidePlaces> places;  ///< none if the shader is to find them
    std::vector<MeshPatch> patches;    ///< none for the whole mesh
    size_t mesh = 0;                   ///< in the export
    bool castsShadow = true;
};

std::vector<DrawnPart> drawnPartsOf(const Level& level, const Tracer& tracer, InstanceId id, const Pose& rest) {
    const Instance& instance = level.scene->instances[id];
    const std::vector<Primitive>& primitives = level.scene->meshes[instance.mesh].primitives;
    if (std::ranges::all_of(primitives, [](const Primitive& p) { return p.indices.empty(); })) return {};
    // In Godot it moves, and each part would be a body of its own.
    if (hasHint(level.scene->nodes[instance.node].name, {"rigid", "vehicle", "wheel"})) return {DrawnPart{}};
    if (const std::optional<AreaId> forced = level.forcedAreas[id]) return {{SidePlaces{int(*forced), int(*forced)}}};
    const bool deforms = instance.skin >= 0 || std::ranges::any_of(primitives, [](const Primitive& p) {
                             return !p.targets.empty() || !p.skins.empty();
                         });
    if (instance.role != Role::Static || deforms) return {DrawnPart{}};
    std::vector<DrawnPart> parts;
    for (auto& [places, patches] : splitByPlace(level, tracer, id, isMirrored(instance, rest)))
        parts.push_back({places, std::move(patches)});
    return parts;
}

/// An engine cannot spare one lamp a mesh's shadow, so a lamp's fitting becomes a part that casts none.
void splitOffFittings(const Level& level, InstanceId id, std::vector<DrawnPart>& parts) {
    const Instance& instance = level.scene->instances[id];
    for (DrawnPart& part : parts) part.castsShadow = instance.castsShadow;
    const auto isFitting = [&](const MeshPatch& patch) {
        return level.fittings.ofTriangle(id, patch.primitive, patch.firstIndex) != 0;
    };
    for (size_t i = 0, count = parts.size(); i < count && instance.castsShadow && !level.fittings.empty(); ++i) {
        std::vector<MeshPatch> patches =
            parts[i].patches.empty() ? wholePatches(level.scene->meshes[instance.mesh]) : parts[i].patches;
        const auto own = size_t(std::ranges::count_if(patches, isFitting));
        parts[i].castsShadow = own < patches.size();
        if (own == 0 || own == patches.size()) continue;
        DrawnPart fitting{.places = parts[i].places, .castsShadow = false};
        std::ranges::copy_if(patches, std::back_inserter(fitting.patches), isFitting);
        std::erase_if(patches, isFitting);
        parts[i].patches = std::move(patches);
        parts.push_back(std::move(fitting));
    }
}

Json matrixJson(const dmat4& matrix) {
    return std::vector<double>(value_ptr(matrix), value_ptr(matrix) + 16);
}

/// The length of the prefix that would make a volume of the node, or 0.
size_t volumePrefixOf(const std::string& name) {
    for (const std::string_view prefix : kVolumePrefixes)
        if (name.starts_with(prefix)) return prefix.size();
    return 0;
}

class LevelGlbWriter {
public:
    LevelGlbWriter(const SceneFile& file, const Level& level)
        : level_{level},
          scene_{*level.scene},
          source_{readContainer(file.path(), file.settings().outsideFiles)},
          decoded_{file.path(), file.settings().outsideFiles},
          parts_(scene_.instances.size()),
          instancesOf_(scene_.nodes.size()),
          copies_(decoded_.model.nodes.size(), -1) {
        checkUnchanged();
        for (size_t i = 0; i < scene_.instances.size(); ++i) instancesOf_[scene_.instances[i].node].push_back(i);
    }

    std::string write(const Tracer& tracer, Colliders colliders, const Progress& progress) {
        const Pose rest = restPose(scene_);
        parallelFor(parts_.size(), progress, "splitting surfaces", [&](size_t i) {
            parts_[i] = drawnPartsOf(level_, tracer, InstanceId(i), rest);
            splitOffFittings(level_, InstanceId(i), parts_[i]);
        });
        copyMaterials(source_, scene_, glb_);
        addMeshes();
        addNodes();
        if (colliders == Colliders::Kept) addColliders();
        addLampsAndCameras();
        for (const gltf::Animation& animation : decoded_.model.animations) addAnimation(animation);
        for (size_t i = 0; i < scene_.nodes.size(); ++i)
            for (const size_t instance : instancesOf_[i]) addInstance(instance, instancesOf_[i].size() == 1);
        for (size_t r = 0; r < level_.movingRooms.size(); ++r) carriedBy(level_.movingRooms[r].node)["carries"] = r;
        markLeaves();
        for (size_t i = 0; const Mover& mover : findMovers(scene_)) carriedBy(mover.node)["mover"] = i++;
        if (const Json& asset = source_.root.at("asset"); asset.contains("copyright"))
            glb_.root["asset"]["copyright"] = asset["copyright"];
        return glb_.encode();
    }

private:
    /// The file is read again for all that a scene does not hold, and may have been saved since.
    void checkUnchanged() const {
        Scene now;
        now.materials.resize(decoded_.model.materials.size() + 1);
        readNodes(decoded_, now);
        const auto isOwn = [](const Node& node) { return node.indexInFile >= 0; };
        if (now.materials.size() != scene_.materials.size() || decoded_.model.meshes.size() != scene_.meshes.size() ||
            std::ssize(now.nodes) != std::ranges::count_if(scene_.nodes, isOwn) ||
            !std::ranges::equal(now.nodes, std::span{scene_.nodes}.first(now.nodes.size()), {}, &Node::indexInFile,
                                &Node::indexInFile))
            throw InputError{scene_.path, "it has changed since it was opened; export it again"};
    }

    /// Parts with the same patches share a mesh.
    void addMeshes() {
        std::map<int, std::vector<DrawnPart*>> byMesh;
        for (size_t i = 0; i < parts_.size(); ++i)
            for (DrawnPart& part : parts_[i]) byMesh[scene_.instances[i].mesh].push_back(&part);
        for (const auto& [index, parts] : byMesh) {
            const MeshCopier copier{decoded_, index, scene_.meshes[index]};
            std::map<std::string_view, size_t> written;
            for (DrawnPart* part : parts) {
                const std::string_view bytes{reinterpret_cast<const char*>(part->patches.data()),
                                             part->patches.size() * sizeof(MeshPatch)};
                if (!written.contains(bytes)) {
                    Json mesh = keysOf(source_.root.at("meshes").at(index), {"name", "weights", "extras"});
                    mesh["primitives"] =
                        copier.write(glb_, bytes.empty() ? wholePatches(scene_.meshes[index]) : part->patches);
                    written[bytes] = glb_.add("meshes", std::move(mesh));
                }
                part->mesh = written[bytes];
            }
        }
    }

    static Json keysOf(const Json& object, std::initializer_list<const char*> keys) {
        Json some = Json::object();
        for (const char* key : keys)
            if (object.contains(key)) some[key] = object[key];
        return some;
    }

    /// All but the volumes and their shapes, unless something else hangs on those.
    std::vector<bool> findKeptNodes() const {
        std::vector<bool> isVolume(scene_.nodes.size());
        const auto mark = [&](const auto& tags) {
            for (const auto& tag : tags)
                if (tag.volume.nodeIndex >= 0) isVolume[tag.volume.nodeIndex] = true;
        };
        mark(scene_.areas);
        mark(scene_.portals);
        mark(scene_.ridingAreas);
        mark(scene_.ridingPortals);
        mark(scene_.sceneBoxes);
        std::vector<bool> kept(scene_.nodes.size());
        for (const SceneCamera& camera : scene_.cameras) kept[camera.node] = true;
        for (const Lamp& lamp : scene_.lamps) kept[lamp.node] = true;
        for (const Instance& instance : scene_.instances) {
            kept[instance.node] = true;
            for (const int joint : instance.skin < 0 ? std::vector<int>{} : scene_.skins[instance.skin].joints)
                kept[joint] = true;
        }
        for (size_t i = kept.size(); i-- > 0;) {
            const Node& node = scene_.nodes[i];
            const bool isShape = node.name.empty() && node.parent >= 0 && isVolume[node.parent];
            if (node.indexInFile >= 0 && !isVolume[i] && !isShape && volumePrefixOf(node.name) == 0) kept[i] = true;
            if (kept[i] && node.parent >= 0) kept[node.parent] = true;
        }
        return kept;
    }

    void addNodes() {
        const std::vector<bool> kept = findKeptNodes();
        Json roots = Json::array();
        for (size_t i = 0; i < kept.size(); ++i) {
            if (!kept[i] || scene_.nodes[i].indexInFile < 0) continue;
            const Node& node = scene_.nodes[i];
            Json copy = keysOf(sourceOf(int(i)), {"matrix", "translation", "rotation", "scale", "extras"});
            if (!node.name.empty()) copy["name"] = node.name.substr(volumePrefixOf(node.name));
            if (const glm::dquat r = node.transform.rotation; copy.contains("rotation"))
                copy["rotation"] = {r.x, r.y, r.z, r.w};
            copies_[node.indexInFile] = int(glb_.add("nodes", std::move(copy)));
            Json& siblings = node.parent < 0 ? roots : copyOf(node.parent)["children"];
            siblings.push_back(copies_[node.indexInFile]);
        }
        for (const Lamp& lamp : scene_.lamps) {
            const Node& node = scene_.nodes[lamp.node];
            if (node.indexInFile >= 0) continue;
            const size_t copy = sideNodes_[lamp.node] = glb_.add("nodes", nodeOf(node));
            (node.parent < 0 ? roots : copyOf(node.parent)["children"]).push_back(copy);
        }
        if (const double s = scene_.scale; s != 1 && !roots.empty())
            roots = Json::array({glb_.add("nodes", {{"name", "metres"}, {"scale", {s, s, s}}, {"children", roots}})});
        glb_.root["scene"] = glb_.add("scenes", roots.empty() ? Json::object() : Json{{"nodes", roots}});
    }

    const Json& sourceOf(int node) const { return source_.root.at("nodes").at(scene_.nodes[node].indexInFile); }
    Json& copyOf(int node) {
        const int own = scene_.nodes[node].indexInFile;
        return glb_.root["nodes"][own < 0 ? sideNodes_.at(node) : size_t(copies_[own])];
    }

    /// What the node's extras hold for the add-ons.
    Json& carriedBy(int node) {
        Json& extras = copyOf(node)["extras"];
        if (!extras.is_object()) extras = Json::object();
        if (!extras["lighttight"].is_object()) extras["lighttight"] = Json::object();
        return extras["lighttight"];
    }

    void addColliders() {
        for (size_t i = 0; i < scene_.nodes.size(); ++i) {
            const Node& node = scene_.nodes[i];
            if (node.indexInFile < 0 || copies_[node.indexInFile] < 0 || node.isHidden || !instancesOf_[i].empty() ||
                !hasHint(node.name, {"colonly", "convcolonly", "occonly", "navmesh"}))
                continue;
            const int index = decoded_.model.nodes[node.indexInFile].mesh;
            const std::vector<MeshPatch> patches =
                index < 0 ? std::vector<MeshPatch>{} : wholePatches(scene_.meshes[index]);
            if (patches.empty()) continue;
            const Json primitives = MeshCopier{decoded_, index, scene_.meshes[index]}.write(glb_, patches);
            const size_t mesh = glb_.add("meshes", {{"primitives", primitives}});
            copyOf(int(i))["mesh"] = mesh;
            carriedBy(int(i))["undrawn"] = true;
        }
    }

    /// An add-on finds them by their index in the scene's file, as level.json gives it.
    void markLeaves() {
        for (const Leaves& leaves : level_.leaves)
            for (const size_t leaf : leaves.instances)
                carriedBy(scene_.instances[leaf].node)["leaf"] = scene_.nodes[scene_.instances[leaf].node].indexInFile;
    }

    void addLampsAndCameras() {
        for (const SceneCamera& camera : scene_.cameras) {
            const size_t index =
                glb_.add("cameras", source_.root.at("cameras").at(asSize(sourceOf(camera.node).at("camera"))));
            copyOf(camera.node)["camera"] = index;
        }
        Json lights = Json::array();
        for (const Lamp& lamp : scene_.lamps) {
            copyOf(lamp.node)["extensions"][kLampExtension]["light"] = lights.size();
            lights.push_back(lightOf(lamp, 1, 1));
            carriedBy(lamp.node)["group"] = scene_.lampGroups[lamp.group];
            carriedBy(lamp.node)["lamp"] = lamp.name;
            if (lamp.radius > 0) carriedBy(lamp.node)["radius"] = lamp.radius;
            if (!lamp.castsShadow) carriedBy(lamp.node)["castsShadow"] = false;
        }
        if (!lights.empty()) glb_.root["extensions"][kLampExtension]["lights"] = lights;
    }

    size_t copyAccessor(int accessor, GlbBuilder::Use use) {
        if (const auto known = accessors_.find({accessor, use}); known != accessors_.end()) return known->second;
        const GltfFile::Numbers numbers = decoded_.read(accessor);
        if (numbers.values.empty()) decoded_.fail("has an accessor with no elements");
        return accessors_[{accessor, use}] = glb_.addAccessor(
                   std::vector<float>(numbers.values.begin(), numbers.values.end()), numbers.width, use);
    }

    /// Also one that the scene does not play.
    void addAnimation(const gltf::Animation& animation) {
        Json copy{{"name", animation.name}};
        for (const gltf::AnimationChannel& channel : animation.channels) {
            const int node = channel.node < 0 ? -1 : decoded_.item(copies_, channel.node, "node");
            if (node < 0 || (channel.path == "weights" && !drawsOwnMesh(channel.node))) continue;
            const gltf::AnimationSampler& sampler = decoded_.item(animation.samplers, channel.sampler, "sampler");
            const size_t index = copy["samplers"].size();
            copy["channels"].push_back({{"sampler", index}, {"target", {{"node", node}, {"path", channel.path}}}});
            copy["samplers"].push_back({{"input", copyAccessor(sampler.input, GlbBuilder::Use::Times)},
                                        {"output", copyAccessor(sampler.output, GlbBuilder::Use::Other)},
                                        {"interpolation", sampler.interpolation}});
        }
        if (copy.contains("channels")) glb_.add("animations", std::move(copy));
    }

    bool drawsOwnMesh(int indexInFile) const {
        const std::vector<size_t>& own =
            instancesOf_[std::ranges::find(scene_.nodes, indexInFile, &Node::indexInFile) - scene_.nodes.begin()];
        return own.size() == 1 && !glb_.root.at("nodes").at(copies_[indexInFile]).contains("extensions") &&
               parts_[own[0]].size() == 1 && scene_.instances[own[0]].nodeFromMesh == dmat4{1};
    }

    size_t skinFor(int index) {
        if (skins_.contains(index)) return skins_[index];
        const gltf::Skin& skin = decoded_.model.skins.at(index);
        Json copy{{"name", skin.name}};
        for (const int joint : skin.joints) copy["joints"].push_back(copies_.at(joint));
        if (skin.inverseBindMatrices >= 0)
            copy["inverseBindMatrices"] = copyAccessor(skin.inverseBindMatrices, GlbBuilder::Use::Other);
        return skins_[index] = glb_.add("skins", std::move(copy));
    }

    /// On its own node if it is whole and alone there, and otherwise on new children.
    void addInstance(size_t index, bool isAlone) {
        const Instance& instance = scene_.instances[index];
        const bool isMoved = instance.nodeFromMesh != dmat4{1};
        for (const DrawnPart& part : parts_[index]) {
            const AreaMap& map = *level_.areas;
            const std::string area = !part.places ? ""
                                     : part.places->front() == kHiddenPlace
                                         ? "hidden"
                                         : map.name(areaOfPlace(map, part.places->front()));
            Json drawing = keysOf(sourceOf(instance.node), {"weights"});
            drawing["mesh"] = part.mesh;
            if (instance.skin >= 0) drawing["skin"] = skinFor(instance.skin);
            Json& carried = drawing["extras"]["lighttight"] = Json::object();
            if (part.places) carried = {{"area", area}, {"places", *part.places}};
            if (instance.role == Role::Sky) carried = {{"sky", true}};
            if (part.places && instance.role != Role::Static) carried["moves"] = true;
            if (!part.castsShadow) carried["castsShadow"] = false;
            // Godot keeps only one of a node's mesh and its lamp, and they would share their extras.
            const bool hasLamp = copyOf(instance.node).contains("extensions");
            if (isAlone && !hasLamp && !isMoved && parts_[index].size() == 1) {
                copyOf(instance.node).merge_patch(drawing);
                continue;
            }
            // The node's own name comes last, as Godot reads hints from the end of a name.
            drawing["name"] = (area.empty() ? "" : area + " ") + scene_.nodeName(instance.node);
            if (isMoved) drawing["matrix"] = matrixJson(instance.nodeFromMesh);
            const size_t child = glb_.add("nodes", std::move(drawing));
            copyOf(instance.node)["children"].push_back(child);
        }
    }

    const Level& level_;
    const Scene& scene_;
    GltfContainer source_;
    GltfFile decoded_;
    GlbBuilder glb_;
    std::vector<std::vector<DrawnPart>> parts_;     ///< by instance
    std::vector<std::vector<size_t>> instancesOf_;  ///< by the scene's node
    std::vector<int> copies_;                       ///< by the file's node, its index in the export, or -1
    std::map<std::pair<int, GlbBuilder::Use>, size_t> accessors_;
    std::map<int, size_t> skins_;
    std::map<int, size_t> sideNodes_;  ///< from those that the side file's lamps have added to their copies
};

}  // namespace

std::string encodeLevelGlb(const SceneFile& file, const Level& level, const Tracer& tracer, Colliders colliders,
                           const Progress& progress) {
    try {
        return LevelGlbWriter{file, level}.write(tracer, colliders, progress);
    } catch (const Json::exception& error) {
        throw InputError{file.path(), std::string{"it is not whole, valid glTF: "} + error.what()};
    }
}

}  // namespace lt
