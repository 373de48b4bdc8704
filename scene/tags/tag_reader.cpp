#include "scene/tags/tag_reader.h"

#include <fmt/core.h>

#include <set>
#include <utility>
#include <variant>

#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "lsao/area_map.h"
#include "scene/hints.h"
#include "scene/lamp_groups.h"
#include "scene/origin.h"
#include "scene/pieces.h"
#include "scene/pose.h"
#include "scene/sky.h"
#include "scene/tags/look.h"
#include "scene/tags/side_lamps.h"
#include "scene/tags/side_nodes.h"
#include "scene/tags/tag_forms.h"
#include "scene/tags/tag_shapes.h"

namespace lt {
namespace {

using Warnings = std::vector<std::string>;

/// Those of a part of the scene that moves, and that has areas and no static surface.
void setRidingVolumesApart(Scene& scene) {
    const std::vector<bool> moved = findMovedNodes(scene);
    std::vector<int> roots(scene.nodes.size(), -1);  // the highest ancestor that moves
    for (int node = 0; node < int(roots.size()); ++node)
        if (const int parent = scene.nodes[node].parent; moved[node])
            roots[node] = parent >= 0 && moved[parent] ? roots[parent] : node;
    std::set<int> riding;
    for (const AreaTag& area : scene.areas) riding.insert(roots[area.volume.nodeIndex]);
    for (const Instance& instance : scene.instances)
        if (instance.role == Role::Static) riding.erase(roots[instance.node]);
    riding.erase(-1);
    const auto rides = [&](const auto& tag) { return riding.contains(roots[tag.volume.nodeIndex]); };
    std::ranges::copy_if(scene.areas, std::back_inserter(scene.ridingAreas), rides);
    std::ranges::copy_if(scene.portals, std::back_inserter(scene.ridingPortals), rides);
    std::erase_if(scene.areas, rides);
    std::erase_if(scene.portals, rides);
}

/// By node: the file's, and then those of the side file's volumes.
struct NodeSources {
    std::span<const NodeSource> own;
    std::vector<NodeSource> added;

    size_t size() const { return own.size() + added.size(); }
    const NodeSource& operator[](size_t node) const { return node < own.size() ? own[node] : added[node - own.size()]; }
};

class TagReader {
public:
    TagReader(Scene& scene, std::span<const NodeSource> sources, const SideFile& side)
        : scene_{scene}, sources_{sources}, side_{side}, fileNodeCount_{sources_.size()} {}

    void run(const SceneSettings& settings, const Scene* earlier) {
        addSideVolumes();
        children_.resize(sources_.size());
        isShape_.resize(sources_.size());
        for (int i = 0; i < int(sources_.size()); ++i)
            if (scene_.nodes[i].parent >= 0) children_[scene_.nodes[i].parent].push_back(i);
        findGroups();
        readSideNodes();
        findVolumes();
        addInstances(settings);
        tagLamps();
        findSkies(scene_, hasOwnRole_);
        if (earlier && scene_.hasInstancesOf(*earlier))
            std::tie(scene_.origin, scene_.bounds) = std::tie(earlier->origin, earlier->bounds);
        else
            placeOrigin(scene_);
        addVolumes();
        setRidingVolumesApart(scene_);
        if (side_.repeatedKey)
            scene_.warnings.push_back(
                fmt::format("the side file has the key '{}' twice, and only the last counts", *side_.repeatedKey));
        if (const auto hint = scaleHint(scene_)) scene_.warnings.push_back(*hint);
    }

private:
    struct Found {
        int node;
        VolumeKind kind;
        std::string name;
        TagValues tag;
        std::vector<int> shapeNodes;
        bool isNamed = false;
        dmat4 nodeFromShape{1};
    };

    /// What one node's tags say of volumes.
    struct NodeVolumes {
        std::vector<Found> found;
        std::vector<int> shapeNodes;
        Warnings warnings;
    };
    using VolumeTag = std::variant<AreaTag, PortalTag, SceneBox>;

    void addSideVolumes() {
        for (const Json& entry : side_.volumes) {
            const std::string owner = fmt::format("volume {}", sources_.size() - fileNodeCount_ + 1);
            scene_.nodes.push_back(readSideVolume(entry, {side_.path, owner}, scene_.warnings));
            sources_.added.push_back({.extensions = entry});
        }
    }

    void readSideNodes() {
        std::optional<Pose> rest;
        sideNodes_.emplace(SideNodes{scene_, side_, [&](int node, VolumeKind kind) {
                                         return middleOfOwnVolume(node, tagForms()[size_t(kind)],
                                                                  rest ? *rest : rest.emplace(restPose(scene_)));
                                     }});
    }

    /// As the scene alone has it, in the file's units.
    std::optional<dvec3> middleOfOwnVolume(int node, const TagForm& form, const Pose& rest) const {
        Warnings unheard;  // reading the node in earnest gives them
        std::optional<dvec3> middle;
        if (sources_[node].extensions.contains(form.extension) || isNamedAs(node, form, unheard)) {
            const std::vector<int> meshNodes = meshNodesOf(node);
            const dvec3 anchor{rest.worldFromNode[node][3]};
            Box box;
            forEachShape({node, form.kind, "", gather(node, form.extension, form.keys, meshNodes, unheard), meshNodes},
                         [&](const VolumeShape& shape, int holder) {
                             for (const Triangle& triangle : lt::trianglesOf(shape))
                                 for (const vec3 corner : triangle.corners)
                                     box.add(dvec3{rest.worldFromNode[holder] * dvec4{corner, 1}} - anchor);
                         });
            if (!box.empty()) middle = (anchor + dvec3{box.centre()}) / scene_.scale;
        }
        return middle;
    }

    const Json* sideTag(int node, const std::string& extension) const {
        return sideNodes_ ? sideNodes_->tagOf(node, extension) : nullptr;
    }

    TagValues gather(int node, const std::string& extension, const std::vector<std::string>& keys,
                     const std::vector<int>& meshNodes, Warnings& warnings) const {
        const Json* side = sideTag(node, extension);
        const bool inSideFile = size_t(node) >= fileNodeCount_;
        TagValues tag{
            inSideFile ? side_.path : scene_.path,
            fmt::format("node '{}'{}", scene_.nodeName(node), side ? " (or its entry in the side file)" : "")};
        if (side && side->is_null()) return tag;
        for (const int holder : meshNodes) tag.add(sources_[holder].meshExtras, keys, false, warnings);
        tag.add(sources_[node].extras, keys, false, warnings);
        tag.add(sources_[node].extensions.value(extension, Json{}), keys, true, warnings);
        if (side) tag.add(*side, keys, true, warnings);
        return tag;
    }

    /// The node if it has a mesh, or else its unnamed children that have.
    std::vector<int> meshNodesOf(int node) const {
        if (sources_[node].mesh >= 0) return {node};
        std::vector<int> nodes;
        for (const int child : children_[node])
            if (scene_.nodes[child].name.empty() && sources_[child].mesh >= 0) nodes.push_back(child);
        return nodes;
    }

    /// The kind of volume that the node's name or extension suggests.
    const TagForm* formOf(int node) const {
        const std::string name = lowerCase(scene_.nodes[node].name);
        const auto form = std::ranges::find_if(tagForms(), [&](const TagForm& f) {
            return name.starts_with(lowerCase(f.prefix)) || sources_[node].extensions.contains(f.extension);
        });
        return form == tagForms().end() ? nullptr : &*form;
    }

    /// An Empty such as VIS_all, which holds only volumes, is none itself unless it has been given a room's shape.
    void findGroups() {
        isGroup_.resize(sources_.size());
        for (int i = 0; i < int(fileNodeCount_); ++i) {
            const TagForm* own = children_[i].empty() ? nullptr : formOf(i);
            if (!own || !meshNodesOf(i).empty() || hasShape(sources_[i].extras) ||
                sources_[i].extensions.contains(own->extension))
                continue;
            const Node& node = scene_.nodes[i];
            const mat3 axes{node.matrix.value_or(node.transform.matrix())};
            const vec3 scale{length(axes[0]), length(axes[1]), length(axes[2])};
            const bool holdsItsKind =
                std::ranges::any_of(children_[i], [&](int child) { return formOf(child) == own; });
            isGroup_[i] = std::ranges::all_of(children_[i], [&](int child) { return formOf(child) != nullptr; }) &&
                          maxOf(abs(scale / (holdsItsKind ? scale.x : 1) - 1.0f)) < 1e-3f;
        }
    }

    bool isNamedAs(int node, const TagForm& kind, Warnings& warnings) const {
        const std::string& name = scene_.nodes[node].name;
        if (isGroup_[node] || sources_[node].isCamera || !lowerCase(name).starts_with(lowerCase(kind.prefix)))
            return false;
        if (name.starts_with(kind.prefix)) return true;
        const std::vector<int> meshNodes = meshNodesOf(node);
        bool isProp = meshNodes.empty() && !children_[node].empty();
        for (const int holder : meshNodes)
            isProp |= std::ranges::any_of(scene_.meshes[sources_[holder].mesh].primitives, &Primitive::hasOwnMaterial);
        if (isProp)
            warnings.push_back(fmt::format(
                "node '{}' has a material or parts, so it stays a prop; start its name with {} to make it a volume",
                name, kind.prefix));
        return !isProp;
    }

    void findVolume(int node, const TagForm& kind, NodeVolumes& volumes) const {
        const Json* side = sideTag(node, kind.extension);
        const bool hasExtension = sources_[node].extensions.contains(kind.extension);
        const std::string& name = scene_.nodes[node].name;
        const bool named = (!hasExtension || name.starts_with(kind.prefix)) && isNamedAs(node, kind, volumes.warnings);
        if (!named && !hasExtension && !side) return;

        const std::vector<int> meshNodes = meshNodesOf(node);
        TagValues tag = gather(node, kind.extension, kind.keys, meshNodes, volumes.warnings);
        const auto shapes = std::ranges::count_if(kShapeKeys, [&](const char* key) { return tag.has(key); });
        const bool removed = side && side->is_null();
        if (shapes > 1 && !side) tag.fail("it has more than one of box, footprint and mesh; keep one");
        if (shapes == 0 && !named && meshNodes.empty() && !removed)
            tag.fail(kind.extension + " has no shape; give it a box, a footprint or a mesh");
        for (const int holder : meshNodes)
            if (named || (shapes == 0 && !removed) || tag.number("mesh", 0, 1e9) == sources_[holder].mesh)
                volumes.shapeNodes.push_back(holder);
        if (removed) return;

        std::string volumeName = tag.text("name").value_or(named ? name.substr(kind.prefix.size()) : name);
        volumes.found.push_back({node, kind.kind, std::move(volumeName), std::move(tag), meshNodes, named});
    }

    void findVolumes() {
        volumes_.resize(sources_.size());
        readInParallel(sources_.size(), [&](size_t node) {
            for (const TagForm& kind : tagForms()) findVolume(int(node), kind, volumes_[node]);
        });
        size_t count = 0;
        for (NodeVolumes& volumes : volumes_) {
            std::ranges::copy(volumes.warnings, std::back_inserter(scene_.warnings));
            for (const int node : volumes.shapeNodes) isShape_[node] = true;
            for (Found& found : volumes.found) {
                ++count;
                if (found.name.empty()) found.name = fmt::format("unnamed {}", count);
            }
        }
    }

    /// Most nodes have none, and a large level has tens of thousands.
    bool mayHaveObjectTag(int node) const {
        const NodeSource& source = sources_[node];
        return !source.extras.empty() || !source.meshExtras.empty() || source.extensions.contains("LT_object") ||
               sideTag(node, "LT_object") != nullptr;
    }

    void addInstances(const SceneSettings& settings) {
        const TagValues noTag{{}, ""};
        const std::vector<bool> moved = findMovedNodes(scene_);
        std::vector<std::optional<Role>> roles(sources_.size());
        std::vector<std::pair<std::string, bool>> forcedAreas(sources_.size());  // and whether by extras
        std::vector<bool> castsShadow(sources_.size());
        std::vector<bool> isIgnoredByName(sources_.size());
        std::vector<std::string> leftOut;
        size_t triangles = 0;
        const auto mayHaveTag = tabulate<uint8_t>(fileNodeCount_, [&](size_t i) { return mayHaveObjectTag(int(i)); });
        for (int i = 0; i < int(fileNodeCount_); ++i) {
            Node& node = scene_.nodes[i];
            const NodeSource& source = sources_[i];
            const bool isRead = mayHaveTag[i] != 0 || source.skin >= 0;
            if (!isRead && children_[i].empty() && (source.mesh < 0 || isShape_[i])) continue;  // as a volume's node
            std::optional<TagValues> ownTag;
            if (isRead) ownTag = gather(i, "LT_object", {"visArea", "role", "castsShadow"}, {i}, scene_.warnings);
            const TagValues& tag = ownTag ? *ownTag : noTag;
            castsShadow[i] = readCastsShadow(tag).value_or(node.parent < 0 || castsShadow[node.parent]);
            if (node.parent >= 0) roles[i] = roles[node.parent];
            node.visArea = tag.orWarn("visArea", scene_.warnings, [&] { return tag.text("visArea"); }).value_or("");
            forcedAreas[i] = node.visArea.empty() && node.parent >= 0
                                 ? forcedAreas[node.parent]
                                 : std::pair{node.visArea, tag.isFromExtras("visArea")};
            if (source.matchesCharacters) roles[i] = Role::Character;
            const bool matches = source.matchesIgnored;
            if (matches) roles[i] = Role::Ignore;
            const auto own = tag.orWarn("role", scene_.warnings, [&] { return readRole(tag); });
            if (own) roles[i] = own;
            isIgnoredByName[i] = !own && roles[i] == Role::Ignore && (matches || isIgnoredByName[node.parent]);
            if (isIgnoredByName[i] && source.mesh >= 0 && !isShape_[i] && !node.isHidden)
                leftOut.push_back(scene_.nodeName(i));
            if (source.mesh < 0 || isShape_[i] || node.isHidden || roles[i] == Role::Ignore) continue;

            const Role role = roles[i].value_or(moved[i] || source.skin >= 0 ? Role::Dynamic : Role::Static);
            for (const Primitive& primitive : scene_.meshes[source.mesh].primitives) {
                triangles += primitive.indices.size() / 3 * source.placements.size();
                if (source.skin >= 0) checkSkin(primitive, scene_.skins[source.skin], tag);
            }
            if (triangles > kMaxTriangles)
                throw InputError{scene_.path, fmt::format("it has over {} triangles; split the level", kMaxTriangles)};
            if (scene_.instances.size() + source.placements.size() > kMaxInstances)
                throw InputError{scene_.path, fmt::format("it has over {} instances; split the level", kMaxInstances)};
            for (const dmat4& placement : source.placements)
                scene_.instances.push_back({i, source.mesh, source.skin, placement, role, forcedAreas[i].first,
                                            forcedAreas[i].second, castsShadow[i]});
            hasOwnRole_.resize(scene_.instances.size(), roles[i].has_value());
        }
        if (!leftOut.empty()) scene_.warnings.push_back(ignoredHint(leftOut, splitList(settings.ignore)));
    }

    std::optional<bool> readCastsShadow(const TagValues& tag) {
        return tag.orWarn("castsShadow", scene_.warnings, [&] { return tag.flag("castsShadow"); });
    }

    void tagLamp(Lamp& lamp, const TagValues& tag) {
        lamp.castsShadow = readCastsShadow(tag).value_or(lamp.castsShadow);
        const auto radius =
            tag.orWarn("radius", scene_.warnings, [&] { return tag.number("radius", 0, kMaxLampRadius); });
        lamp.radius = float(radius.value_or(lamp.radius));
        if (const auto group = tag.orWarn("group", scene_.warnings, [&] { return tag.text("group"); }))
            lamp.group = lampGroupNamed(scene_, *group);
    }

    void tagLamps() {
        for (Lamp& lamp : scene_.lamps) {
            // Blender 3 puts a lamp on a child, "NAME_Orientation", of the object that the artist tagged.
            const Node& node = scene_.nodes[lamp.node];
            for (const int holder : {node.name.ends_with("_Orientation") ? node.parent : -1, lamp.node})
                if (holder >= 0)
                    tagLamp(lamp, gather(holder, "LT_lamp", {"castsShadow", "radius", "group"}, {}, scene_.warnings));
        }
        const auto sunshine = [](const Lamp& lamp) {
            return lamp.kind == Lamp::Kind::Directional ? luminance(lamp.intensity) : 0;
        };
        const auto sun = std::ranges::max_element(scene_.lamps, {}, sunshine);
        if (sun == scene_.lamps.end() || !(sunshine(*sun) > 0)) return;
        scene_.sun = *sun;
        scene_.lamps.erase(sun);
    }

    static void checkSkin(const Primitive& primitive, const Skin& skin, const TagValues& owner) {
        bool whole = std::ranges::all_of(skin.joints, [](int joint) { return joint >= 0; });
        for (size_t i = 0; i < primitive.vertices.size(); ++i)
            primitive.forEachJoint(i, [&](uint joint, float) { whole &= joint < skin.joints.size(); });
        if (!whole) owner.fail("its skin uses a joint that the scene does not have; export it with its whole armature");
    }

    std::vector<Triangle> trianglesOf(int mesh) const {
        std::vector<Triangle> triangles;
        for (const Primitive& p : scene_.meshes[mesh].primitives)
            for (size_t i = 0; i < p.indices.size(); i += 3)
                triangles.push_back({{p.vertices[p.indices[i]].position, p.vertices[p.indices[i + 1]].position,
                                      p.vertices[p.indices[i + 2]].position}});
        return triangles;
    }

    /// Each instance of an instanced mesh is a volume of its own.
    std::vector<Found> copiesOf(const Found& found) const {
        const auto isInstanced = [&](int node) { return sources_[node].placements != std::vector{dmat4{1}}; };
        if (std::ranges::any_of(kShapeKeys, [&](const char* key) { return found.tag.has(key); }) ||
            std::ranges::none_of(found.shapeNodes, isInstanced))
            return {found};
        std::vector<Found> copies{found};
        std::erase_if(copies[0].shapeNodes, isInstanced);
        if (copies[0].shapeNodes.empty()) copies.clear();
        for (const int node : found.shapeNodes) {
            if (!isInstanced(node)) continue;
            if (sources_[node].placements.size() > kMaxAreas) found.tag.fail("it has too many instances for a volume");
            for (const dmat4& placement : sources_[node].placements)
                copies.push_back({found.node, found.kind, found.name, found.tag, {node}, found.isNamed, placement});
        }
        return copies;
    }

    /// Calls `visit` with each shape of a volume, and the node in whose frame that lies.
    void forEachShape(const Found& found, const std::function<void(const VolumeShape&, int)>& visit) const {
        const TagValues& tag = found.tag;
        const Json* side = sideTag(found.node, tagForms()[size_t(found.kind)].extension);
        const bool sideShapes = side && hasShape(*side);
        const auto uses = [&](const char* shape) { return tag.has(shape) && (!sideShapes || side->contains(shape)); };
        const auto* shape = std::ranges::find_if(kShapeKeys, uses);
        if (shape != kShapeKeys.end() && *shape != std::string_view{"mesh"}) {
            visit(readShape(tag, *shape), found.node);
        } else if (shape != kShapeKeys.end()) {
            const double mesh = tag.number("mesh", 0, double(scene_.meshes.size()) - 1).value_or(0);
            if (mesh != std::floor(mesh)) tag.reject("mesh", "the index of a mesh");
            visit(MeshShape{trianglesOf(int(mesh))}, found.node);
        } else if (found.shapeNodes.empty()) {
            visit(MeshShape{centredBox(vec3{2})}, found.node);
        } else {
            for (const int node : found.shapeNodes) visit(MeshShape{trianglesOf(sources_[node].mesh)}, node);
        }
    }

    Volume volumeOf(const Found& found, const Pose& rest) const {
        const TagValues& tag = found.tag;
        Volume volume{
            .name = found.name,
            .node = scene_.nodeName(found.node),
            .inferred = tag.flag("inferred").value_or(false),
            .sideIndex = std::max(found.node - int(fileNodeCount_), -1),
            .worldFromShape = rest.worldFromNode[found.node] * found.nodeFromShape,
            .nodeIndex = found.node,
            .isNamed =
                found.isNamed && !sources_[found.node].extensions.contains(kVolumeExtensions[size_t(found.kind)]),
            .hidesMesh = !found.isNamed && std::ranges::any_of(found.shapeNodes, [&](int n) { return isShape_[n]; })};
        forEachShape(found, [&](const VolumeShape& shape, int node) {
            noteShape(volume, shape);
            for (Triangle triangle : lt::trianglesOf(shape)) {
                for (vec3& corner : triangle.corners) {
                    corner = rest.worldFromNode[node] * (found.nodeFromShape * dvec4{corner, 1});
                    if (!(length(corner) < 4 * kMaxReach))
                        tag.fail("its shape lies far outside the level; move or shrink it");
                }
                if (triangle.area() > Volume::kMinTriangleArea) volume.triangles.push_back(triangle);
            }
        });
        if (volume.triangles.empty() || (found.kind != VolumeKind::Portal && partsOf(volume).parts.empty()))
            tag.fail("its shape is flat or has no size; give it some width, height and depth");
        return volume;
    }

    static VolumeTag tagOf(const Found& found, Volume volume) {
        const TagValues& tag = found.tag;
        if (found.kind == VolumeKind::Area) return AreaTag{std::move(volume), tag.number("cellSize", 0.25, 8)};
        if (found.kind == VolumeKind::SceneBox)
            return SceneBox{std::move(volume), float(tag.number("priority", -1e6, 1e6).value_or(0)), readLook(tag)};
        const std::vector<std::string> joins = tag.names("joins");
        if (tag.has("joins") && joins.size() != 2) tag.reject("joins", "the names of two areas");
        return PortalTag{std::move(volume), joins, tag.flag("open").value_or(true), tag.flag("door").value_or(false)};
    }

    void addVolumes() {
        const Pose rest = restPose(scene_);
        std::vector<std::vector<VolumeTag>> byNode(volumes_.size());
        readInParallel(volumes_.size(), [&](size_t node) {
            for (const Found& found : std::exchange(volumes_[node].found, {}))
                for (const Found& copy : copiesOf(found)) byNode[node].push_back(tagOf(found, volumeOf(copy, rest)));
        });
        std::array<size_t, std::variant_size_v<VolumeTag>> counts{};
        for (const std::vector<VolumeTag>& tags : byNode)
            for (const VolumeTag& tag : tags) ++counts[tag.index()];
        resizeInParallel(scene_.areas, counts[0]);
        resizeInParallel(scene_.portals, counts[1]);
        auto nextArea = scene_.areas.begin();
        auto nextPortal = scene_.portals.begin();
        for (std::vector<VolumeTag>& tags : byNode) {
            for (VolumeTag& tag : tags) {
                if (auto* area = std::get_if<AreaTag>(&tag)) *nextArea++ = std::move(*area);
                if (auto* portal = std::get_if<PortalTag>(&tag)) *nextPortal++ = std::move(*portal);
                if (auto* box = std::get_if<SceneBox>(&tag)) scene_.sceneBoxes.push_back(std::move(*box));
            }
        }
    }

    Scene& scene_;
    NodeSources sources_;
    const SideFile& side_;
    size_t fileNodeCount_;
    std::optional<SideNodes> sideNodes_;
    std::vector<std::vector<int>> children_;
    std::vector<bool> isShape_;
    std::vector<bool> isGroup_;
    std::vector<bool> hasOwnRole_;      ///< by instance
    std::vector<NodeVolumes> volumes_;  ///< by node
};

}  // namespace

void applyTags(Scene& scene, std::span<const NodeSource> sources, const SideFile& side, const SceneSettings& settings,
               const Scene* earlier) {
    TagReader{scene, sources, side}.run(settings, earlier);
}

}  // namespace lt
