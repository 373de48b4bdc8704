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
        if (portal.door) keys["door"] = true;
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

/// Of the turns by right angles of the frame, the one nearest to the node's axes. An upright frame stays upright.
mat3 alignedWith(const mat3& frame, const mat3& node) {
    const bool isUpright = frame[1].y > 0.9999f;
    mat3 best = frame;
    float bestScore = -kInfinity;
    for (int up = 0; up < 6; ++up) {
        for (int side = 0; side < 6; ++side) {
            if (side / 2 == up / 2 || (isUpright && up != 2)) continue;
            const vec3 y = frame[up / 2] * (up % 2 == 0 ? 1.0f : -1.0f);
            const vec3 x = frame[side / 2] * (side % 2 == 0 ? 1.0f : -1.0f);
            const float score = dot(x, node[0]) + dot(y, node[1]) + dot(cross(x, y), node[2]);
            if (score > bestScore + 1e-3f) std::tie(best, bestScore) = std::pair{mat3{x, y, cross(x, y)}, score};
        }
    }
    return best;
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
    VolumeRef ref{kind, volume.name, volume.node};
    for (size_t i = 0; i < index; ++i)
        ref.repeat += int(volumeAt(scene, kind, i).name == ref.name && volumeAt(scene, kind, i).node == ref.node);
    return ref;
}

std::optional<size_t> findVolume(const Scene& scene, const VolumeRef& ref) {
    std::optional<size_t> renamed;
    std::optional<size_t> namesake;  // a volume that is moved goes to a new node, at the end
    int repeats = 0;
    for (size_t i = 0; i < volumeCount(scene, ref.kind); ++i) {
        const Volume& volume = volumeAt(scene, ref.kind, i);
        if (volume.name == ref.name && volume.node == ref.node && repeats++ == ref.repeat) return i;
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
    mat3 nodeAxes{0};
    for (int i = 0; i < 3; ++i) {
        if (const vec3 axis = volume.worldFromShape[i]; length(axis) > 0) nodeAxes[i] = normalize(axis);
        normals.push_back(nodeAxes[i] * (0.01f * volume.triangles[0].area()));
    }
    // An upright box or prism has its node's axes, whichever of its walls is the longest.
    const bool hasNodesAxes =
        (volume.isBox || !volume.footprint.empty()) && nodeAxes[1].y > 0.9999f && determinant(nodeAxes) > 0.9999f;
    const mat3 axes = hasNodesAxes ? nodeAxes : alignedWith(dominantFrame(normals, 1.5f), nodeAxes);
    const Box box = boundsIn(axes, volume.triangles);
    return {axes, axes * box.centre(), box.size()};
}

size_t VolumeEditor::indexOf(const VolumeRef& ref) const {
    const std::optional<size_t> index = findVolume(scene_, ref);
    if (!index) throw InputError{fmt::format("the scene no longer has '{}'", ref.name)};
    return *index;
}

Json& VolumeEditor::entryOfOwn(const Volume& volume) {
    if (const auto key = singledOut_.find(volume.nodeIndex); key != singledOut_.end()) return side_.nodes[key->second];
    const std::string& name = scene_.nodes[volume.nodeIndex].name;
    const auto namesakes = [&](const Node& node) { return node.name == name; };
    if (!name.empty() && std::ranges::count_if(scene_.nodes, namesakes) == 1) return entryByName(name);

    const dvec3 near = (dvec3{boundsOf(volume.triangles).centre()} + scene_.origin) / scene_.scale;
    std::string& key = singledOut_[volume.nodeIndex];
    for (int number = 1; key.empty() || side_.nodes.contains(key); ++number)
        key = fmt::format("{} #{}", volume.node, number);
    Json entry{{"node", name}, {"near", {rounded(near.x), rounded(near.y), rounded(near.z)}}};
    entry.update(side_.nodes.value(name, Json::object()));
    return side_.nodes[key] = std::move(entry);
}

size_t VolumeEditor::sideIndexOf(const Volume& volume) const {
    return size_t(volume.sideIndex - std::ranges::count_if(removed_, [&](const Volume* gone) {
                      return gone->sideIndex >= 0 && gone->sideIndex < volume.sideIndex;
                  }));
}

std::string VolumeEditor::freshName(const std::string& stem) const {
    std::set<std::string> taken;
    const auto take = [&](const std::string& name) {
        if (name.starts_with(stem)) taken.insert(name);
    };
    for (const Node& node : scene_.nodes) take(node.name);
    for (const Json& entry : side_.volumes) take(entry.value("name", ""));
    for (const VolumeKind kind : {VolumeKind::Area, VolumeKind::Portal, VolumeKind::SceneBox})
        for (size_t i = 0; i < volumeCount(scene_, kind); ++i) take(withoutCopySuffix(volumeAt(scene_, kind, i).name));
    for (int number = taken.contains(stem) ? 2 : 1;; ++number)
        if (std::string name = fmt::format("{} {}", stem, number); !taken.contains(name)) return name;
}

VolumeRef VolumeEditor::add(VolumeKind kind, const Placement& placement, Json keys) {
    return add(kind, freshName(kVolumeKindNames[size_t(kind)]),
               {placement.centre, placement.axes, BoxShape{placement.size}}, std::move(keys));
}

VolumeRef VolumeEditor::add(VolumeKind kind, const std::string& name, const PlacedShape& shape, Json keys) {
    // An entry under "nodes" reaches the side file's volumes too, so a new node has a name of its own.
    const bool isTaken =
        std::ranges::count(scene_.nodes, name, &Node::name) > 0 ||
        std::ranges::any_of(side_.volumes, [&](const Json& entry) { return entry.value("name", "") == name; });
    const std::string node = isTaken ? freshName(name + " " + kVolumeKindNames[size_t(kind)]) : name;
    if (isTaken) keys["name"] = name;
    side_.volumes.push_back(sideEntry(scene_, kind, node, shape, std::move(keys)));
    return {kind, name, node};
}

VolumeRef VolumeEditor::place(const VolumeRef& ref, const Placement& to) {
    vec3 foot{0};
    const VolumeShape shape = stretchedShape(volumeAt(scene_, ref.kind, indexOf(ref)), to.size, foot);
    return reshape(ref, {to.centre + to.axes * foot, to.axes, shape});
}

VolumeRef VolumeEditor::reshape(const VolumeRef& ref, const PlacedShape& shape) {
    const size_t index = indexOf(ref);
    const Volume& volume = volumeAt(scene_, ref.kind, index);
    Json keys = keysOf(scene_, ref.kind, index);
    if (volume.sideIndex >= 0) {
        side_.volumes[sideIndexOf(volume)] = sideEntry(scene_, ref.kind, volume.node, shape, std::move(keys));
        return {ref.kind, volume.name, volume.node, ref.repeat};
    }
    remove(ref);
    const std::string node = freshName("edited " + volume.name);
    side_.volumes.push_back(sideEntry(scene_, ref.kind, node, shape, std::move(keys)));
    return {ref.kind, volume.name, node};
}

void VolumeEditor::setKeys(const VolumeRef& ref, const Json& keys) {
    const Volume& volume = volumeAt(scene_, ref.kind, indexOf(ref));
    if (removed_.contains(&volume)) return;
    if (volume.sideIndex < 0) detachCopies(ref.kind, volume);
    if (detached_.contains(&volume)) return (*entryOfDetached(volume))[extensionOf(ref.kind)].merge_patch(keys);
    if (volume.sideIndex < 0) return entryOfOwn(volume)[extensionOf(ref.kind)].update(keys);
    side_.volumes[sideIndexOf(volume)][extensionOf(ref.kind)].merge_patch(keys);
}

void VolumeEditor::remove(const VolumeRef& ref) {
    const Volume& volume = volumeAt(scene_, ref.kind, indexOf(ref));
    if (!removed_.insert(&volume).second) return;
    if (volume.sideIndex >= 0) return side_.volumes.erase(sideIndexOf(volume));
    detachCopies(ref.kind, volume);
    if (detached_.contains(&volume))
        side_.volumes.erase(entryOfDetached(volume));
    else
        untag(ref.kind, volume);
}

void VolumeEditor::untag(VolumeKind kind, const Volume& volume) {
    Json& entry = entryOfOwn(volume);
    entry[extensionOf(kind)] = nullptr;
    if (volume.hidesMesh) entry["LT_object"]["role"] = "ignore";
}

void VolumeEditor::detachCopies(VolumeKind kind, const Volume& volume) {
    std::vector<size_t> copies;
    for (size_t i = 0; i < volumeCount(scene_, kind); ++i)
        if (volumeAt(scene_, kind, i).nodeIndex == volume.nodeIndex) copies.push_back(i);
    if (copies.size() < 2 || detached_.contains(&volume)) return;
    untag(kind, volume);
    for (const size_t i : copies) {
        const Volume& copy = volumeAt(scene_, kind, i);
        const Placement placement = placementOf(copy);
        vec3 foot{0};
        const VolumeShape shape = stretchedShape(copy, placement.size, foot);
        const std::string& node = detached_[&copy] = freshName(copy.name + " copy");
        side_.volumes.push_back(sideEntry(scene_, kind, node,
                                          {placement.centre + placement.axes * foot, placement.axes, shape},
                                          keysOf(scene_, kind, i)));
    }
}

Json::iterator VolumeEditor::entryOfDetached(const Volume& volume) {
    return std::find_if(side_.volumes.begin(), side_.volumes.end(),
                        [&](const Json& entry) { return entry.value("name", Json{}) == detached_.at(&volume); });
}

}  // namespace lt
