#include "scene/tags/new_volume.h"

#include "base/assert.h"
#include "scene/pieces.h"
#include "scene/sections.h"
#include "scene/tags/look.h"

namespace lt {
namespace {

/// In the file's own coordinates, and rounded so that it prints short.
Transform transformInFile(const Scene& scene, const PlacedShape& placed) {
    constexpr double kRotationSteps = 1e8;
    const dvec3 at = (dvec3{placed.position} + scene.origin) / scene.scale;
    const double steps = 1e4 * std::max(scene.scale, 1.0);
    Transform transform{.translation = {rounded(at.x, steps), rounded(at.y, steps), rounded(at.z, steps)},
                        .scale = dvec3{1 / scene.scale}};
    if (const glm::dquat q = normalize(quat_cast(glm::dmat3{placed.axes})); std::abs(q.w) < 1 - 1e-12)
        for (int i = 0; i < 4; ++i) transform.rotation[i] = rounded(q[i], kRotationSteps);
    return transform;
}

}  // namespace

PlacedShape plainestShape(const std::vector<Polyhedron>& parts, const mat3& axes) {
    constexpr float kFull = 0.9995f;
    std::vector<Triangle> all;
    for (const Polyhedron& part : parts) std::ranges::copy(part.triangles(), std::back_inserter(all));
    for (const mat3& frame : {axes, dominantFrame(all)}) {
        const Box box = boundsIn(frame, all);
        if (parts.size() == 1 && parts[0].volume() > kFull * box.size().x * box.size().y * box.size().z)
            return {frame * box.centre(), frame, BoxShape{box.size()}};
    }
    const vec3 centre = axes * boundsIn(axes, all).centre();
    if (const std::optional<Loop> floor = parts.size() == 1 ? footprintOf(parts[0]) : std::nullopt) {
        const mat3 upright = axes[1].y > 0.9999f ? axes : mat3{1};
        const vec3 foot{centre.x, floor->front().y, centre.z};
        PrismShape prism{.height = parts[0].bounds().size().y};
        for (const vec3 corner : *floor)
            prism.footprint.emplace_back(dot(corner - foot, upright[0]), dot(corner - foot, upright[2]));
        return {foot, upright, std::move(prism)};
    }
    std::vector<Polyhedron> local;
    for (const Polyhedron& part : parts) {
        std::vector<Triangle> triangles = part.triangles();
        for (Triangle& triangle : triangles)
            for (vec3& corner : triangle.corners) corner = (corner - centre) * axes;
        local.emplace_back(std::move(triangles));
    }
    return {centre, axes, unionShape(local)};
}

void addVolumes(Scene& scene, std::span<const NewVolume> volumes, size_t firstSideIndex) {
    const dmat4 worldFromFile = Transform{.translation = -scene.origin, .scale = dvec3{scene.scale}}.matrix();
    for (const NewVolume& added : volumes) {
        LT_ASSERT(added.kind != VolumeKind::SceneBox);
        Transform transform = transformInFile(scene, added.placed);
        transform.rotation = normalize(transform.rotation);
        scene.nodes.push_back({.name = added.name, .transform = transform});

        const dmat4 worldFromShape = worldFromFile * transform.matrix();
        const VolumeShape shape = roundedShape(added.placed.shape);
        Volume volume{.name = added.name,
                      .node = added.name,
                      .inferred = true,
                      .sideIndex = int(firstSideIndex++),
                      .worldFromShape = worldFromShape};
        noteShape(volume, shape);
        for (Triangle triangle : trianglesOf(shape)) {
            for (vec3& corner : triangle.corners) corner = worldFromShape * dvec4{corner, 1};
            if (triangle.area() > Volume::kMinTriangleArea) volume.triangles.push_back(triangle);
        }
        LT_ASSERT(!volume.triangles.empty());
        if (added.kind == VolumeKind::Area)
            scene.areas.push_back({std::move(volume)});
        else
            scene.portals.push_back({std::move(volume), added.joins});
    }
}

void addVolumes(SideFile& side, const Scene& scene, std::span<const NewVolume> volumes) {
    for (const NewVolume& volume : volumes) {
        const bool isSceneBox = volume.kind == VolumeKind::SceneBox;
        Json keys = isSceneBox ? keysOf(volume.look) : Json{{"inferred", true}};
        if (isSceneBox) keys["name"] = volume.name;  // that of its area, whose node has it already
        if (!volume.joins.empty()) keys["joins"] = volume.joins;
        side.volumes.push_back(
            sideEntry(scene, volume.kind, volume.name + (isSceneBox ? "_look" : ""), volume.placed, std::move(keys)));
    }
}

Json sideEntry(const Scene& scene, VolumeKind kind, const std::string& node, const PlacedShape& placed, Json keys) {
    const auto [at, q, scale] = transformInFile(scene, placed);
    Json entry{{"name", node}, {"translation", {at.x, at.y, at.z}}};
    if (q != Transform{}.rotation) entry["rotation"] = {q.x, q.y, q.z, q.w};
    if (scene.scale != 1) entry["scale"] = {scale.x, scale.y, scale.z};
    keys.update(keysOf(placed.shape));
    entry[kVolumeExtensions[size_t(kind)]] = std::move(keys);
    return entry;
}

}  // namespace lt
