#include "scene/tags/volume_edits.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "base/error.h"
#include "scene/pieces.h"
#include "scene/tags/new_volume.h"
#include "scene/tags/tag_shapes.h"

namespace lt {
namespace {

const char* extensionOf(VolumeKind kind) {
    return kVolumeExtensions[size_t(kind)];
}

/// All but the shape, as the scene understood them: extras may have held them as text.
Json keysOf(const Scene& scene, VolumeKind kind, size_t index) {
    Json keys{{"name", volumeAt(scene, kind, index).name}};
    if (kind == VolumeKind::Area) {
        if (const std::optional<float> size = scene.areas[index].cellSize) keys["cellSize"] = rounded(*size);
    } else if (kind == VolumeKind::Portal) {
        const PortalTag& portal = scene.portals[index];
        if (!portal.joins.empty()) keys["joins"] = portal.joins;
        if (!portal.open) keys["open"] = false;
    } else {
        keys["priority"] = rounded(scene.sceneBoxes[index].priority);
        keys.update(keysOf(scene.sceneBoxes[index].look));
    }
    return keys;
}

/// The plainest form that holds the shape: a box, a prism, or triangles. A prism is placed by its `foot`.
VolumeShape stretchedShape(const Volume& volume, vec3 size, vec3& foot) {
    constexpr float kSlack = 0.001f;
    const Placement from = placementOf(volume);
    const auto stretch = [&](vec3 point) {
        return (point - from.centre) * from.axes * size / max(from.size, 1e-6f) * step(kSlack, from.size);
    };
    std::vector<Triangle> triangles = volume.triangles;
    float area = 0;
    bool onCorners = true;
    for (Triangle& triangle : triangles) {
        area += triangle.area();
        for (vec3& corner : triangle.corners) {
            onCorners &= maxOf(abs(abs((corner - from.centre) * from.axes) - from.size / 2.0f)) < kSlack;
            corner = stretch(corner);
        }
    }
    const float halfSurface = dot(from.size, vec3{from.size.y, from.size.z, from.size.x});
    if (onCorners && area > (minOf(from.size) < kSlack ? 0.99f : 1.99f) * halfSurface) return BoxShape{size};

    const bool isUpright = dot(normalize(vec3{volume.worldFromShape[1]}), from.axes[1]) > 0.9999f;
    if (volume.footprint.empty() || !isUpright) return MeshShape{triangles};
    std::vector<vec2> footprint;
    for (const vec2 point : volume.footprint) {
        const vec3 at = stretch(volume.worldFromShape * vec4{point.x, 0, point.y, 1});
        footprint.emplace_back(at.x, at.z);
    }
    foot.y = -size.y / 2;
    return PrismShape{footprint, size.y};
}

}  // namespace

size_t volumeCount(const Scene& scene, VolumeKind kind) {
    return kind == VolumeKind::Area     ? scene.areas.size()
           : kind == VolumeKind::Portal ? scene.portals.size()
                                        : scene.sceneBoxes.size();
}

const Volume& volumeAt(const Scene& scene, VolumeKind kind, size_t index) {
    return kind == VolumeKind::Area     ? scene.areas[index].volume
           : kind == VolumeKind::Portal ? scene.portals[index].volume
                                        : scene.sceneBoxes[index].volume;
}

VolumeRef refTo(const Scene& scene, VolumeKind kind, size_t index) {
    const Volume& volume = volumeAt(scene, kind, index);
    return {kind, volume.name, volume.node};
}

std::optional<size_t> findVolume(const Scene& scene, const VolumeRef& ref) {
    std::optional<size_t> renamed;
    std::optional<size_t> namesake;  // a volume that is moved goes to a new node, at the end
    for (size_t i = 0; i < volumeCount(scene, ref.kind); ++i) {
        const Volume& volume = volumeAt(scene, ref.kind, i);
        if (volume.name == ref.name && volume.node == ref.node) return i;
        if (volume.name == ref.name) namesake = i;
        if (volume.node == ref.node && !ref.node.empty()) renamed = i;
    }
    return namesake ? namesake : renamed;
}

Placement placementOf(const Volume& volume) {
    std::vector<vec3> normals;
    normals.reserve(volume.triangles.size() + 3);
    for (const Triangle& triangle : volume.triangles) normals.push_back(triangle.doubleAreaNormal());
    // The node's axes settle what the faces leave open, as how a flat portal is turned in its plane.
    for (int i = 0; i < 3; ++i)
        if (const vec3 axis = volume.worldFromShape[i]; length(axis) > 0)
            normals.push_back(normalize(axis) * (0.01f * volume.triangles[0].area()));
    const mat3 axes = dominantFrame(normals, 1.5f);
    const Box box = boundsIn(axes, volume.triangles);
    return {axes, axes * box.centre(), box.size()};
}

size_t VolumeEditor::indexOf(const VolumeRef& ref) const {
    const std::optional<size_t> index = findVolume(scene_, ref);
    if (!index) throw InputError{fmt::format("the scene no longer has '{}'", ref.name)};
    return *index;
}

Json& VolumeEditor::overrideOf(const Volume& volume, VolumeKind kind) {
    if (std::ranges::count(scene_.nodes, volume.node, &Node::name) != 1)
        throw InputError{fmt::format(
            "the side file finds a node by its name, and '{}' is not one node's alone; rename it in the scene",
            volume.node)};
    return side_.nodes[volume.node][extensionOf(kind)];
}

std::string VolumeEditor::freshName(const std::string& stem) const {
    std::set<std::string> taken;
    for (const Node& node : scene_.nodes) taken.insert(node.name);
    for (const VolumeKind kind : {VolumeKind::Area, VolumeKind::Portal, VolumeKind::SceneBox})
        for (size_t i = 0; i < volumeCount(scene_, kind); ++i)
            taken.insert(withoutCopySuffix(volumeAt(scene_, kind, i).name));
    for (int number = 1;; ++number)
        if (std::string name = fmt::format("{} {}", stem, number); !taken.contains(name)) return name;
}

VolumeRef VolumeEditor::add(VolumeKind kind, const Placement& placement, Json keys) {
    const std::string name = freshName(std::array{"area", "portal", "scene box"}[size_t(kind)]);
    side_.volumes.push_back(
        sideEntry(scene_, kind, name, {placement.centre, placement.axes, BoxShape{placement.size}}, std::move(keys)));
    return {kind, name, name};
}

void VolumeEditor::place(const VolumeRef& ref, const Placement& to) {
    const size_t index = indexOf(ref);
    const Volume& volume = volumeAt(scene_, ref.kind, index);

    vec3 foot{0};
    const VolumeShape shape = stretchedShape(volume, to.size, foot);
    const bool isScenes = volume.sideIndex < 0;
    Json entry = sideEntry(scene_, ref.kind, isScenes ? freshName("edited " + volume.name) : volume.node,
                           {to.centre + to.axes * foot, to.axes, shape}, keysOf(scene_, ref.kind, index));
    if (isScenes) overrideOf(volume, ref.kind) = nullptr;
    (isScenes ? side_.volumes.emplace_back() : side_.volumes[volume.sideIndex]) = std::move(entry);
}

void VolumeEditor::setKeys(const VolumeRef& ref, const Json& keys) {
    const Volume& volume = volumeAt(scene_, ref.kind, indexOf(ref));
    if (volume.sideIndex < 0) return overrideOf(volume, ref.kind).update(keys);
    side_.volumes[volume.sideIndex][extensionOf(ref.kind)].merge_patch(keys);
}

std::vector<size_t> VolumeEditor::portalsNaming(const VolumeRef& ref) const {
    const std::string name = withoutCopySuffix(ref.name);
    const auto isNamesake = [&](const AreaTag& area) { return withoutCopySuffix(area.volume.name) == name; };
    std::vector<size_t> portals;
    if (ref.kind == VolumeKind::Area && std::ranges::count_if(scene_.areas, isNamesake) == 1)
        for (size_t i = 0; i < scene_.portals.size(); ++i)
            if (std::ranges::count(scene_.portals[i].joins, name, withoutCopySuffix) > 0) portals.push_back(i);
    return portals;
}

void VolumeEditor::rename(const VolumeRef& ref, const std::string& name) {
    for (const size_t portal : portalsNaming(ref)) {
        std::vector<std::string> joins = scene_.portals[portal].joins;
        std::ranges::replace(joins, withoutCopySuffix(ref.name), name, withoutCopySuffix);
        setKeys(refTo(scene_, VolumeKind::Portal, portal), {{"joins", joins}});
    }
    setKeys(ref, {{"name", name}});
}

void VolumeEditor::remove(const VolumeRef& ref) {
    const Volume& volume = volumeAt(scene_, ref.kind, indexOf(ref));
    for (const size_t portal : portalsNaming(ref))
        setKeys(refTo(scene_, VolumeKind::Portal, portal), {{"joins", nullptr}});
    if (volume.sideIndex < 0)
        overrideOf(volume, ref.kind) = nullptr;
    else
        side_.volumes.erase(size_t(volume.sideIndex));
}

}  // namespace lt
