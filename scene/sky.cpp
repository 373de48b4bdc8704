// A sky has the shape of a room: it is hollow, faces inward, and has the level inside it. What tells them apart is that
// nothing stands on a sky's floor, and that it is named so, shines by itself, or dwarfs what it holds.
#include "scene/sky.h"

#include <fmt/core.h>

#include "base/text.h"
#include "scene/pose.h"

namespace lt {
namespace {

/// Hardly any hall is this high.
constexpr float kMinPlainSkyHeight = 50;
/// A sky that is named so, or shines, must only be higher than a room.
constexpr float kMinSkyHeight = 6;

std::vector<Triangle> trianglesOf(const Scene& scene, const Instance& instance, const Pose& rest) {
    std::vector<Triangle> triangles;
    const bool mirrored = isMirrored(instance, rest);
    for (const Primitive& primitive : scene.meshes[instance.mesh].primitives) {
        const std::vector<Vertex> vertices = posedVertices(scene, instance, primitive, rest);
        const auto corner = [&](size_t i) { return vertices[primitive.indices[i]].position; };
        for (size_t i = 0; i < primitive.indices.size(); i += 3)
            if (const Triangle t{{corner(i), corner(i + 1), corner(i + 2)}}; t.area() > 0)
                triangles.push_back(mirrored ? t.flipped() : t);
    }
    return triangles;
}

/// Round each instance, from the box round its mesh.
std::vector<Box> boundsOfInstances(const Scene& scene, const Pose& rest) {
    std::vector<Box> boxes;
    for (const Instance& instance : scene.instances) {
        Box& box = boxes.emplace_back();
        const dmat4 worldFromMesh = rest.worldFromNode[instance.node] * instance.nodeFromMesh;
        const Box& own = scene.meshes[instance.mesh].bounds;
        for (int i = 0; i < 8 && instance.role == Role::Static && !own.empty(); ++i)
            box.add(vec3{worldFromMesh * dvec4{own.corner(i), 1}});
    }
    return boxes;
}

bool allMaterials(const Scene& scene, const Instance& instance, const auto& test) {
    return std::ranges::all_of(scene.meshes[instance.mesh].primitives,
                               [&](const Primitive& primitive) { return test(scene.materials[primitive.material]); });
}

bool shines(const Scene& scene, const Instance& instance) {
    return allMaterials(scene, instance, [](const Material& m) { return m.unlit || m.emissive != vec3{0}; });
}

/// Convex, facing inward unless it is double-sided, and closed at least above.
bool isHollow(const std::vector<Triangle>& triangles, bool doubleSided) {
    constexpr float kMinCover = 0.55f;  // of all directions from its middle; a dome covers 0.72
    const Box bounds = boundsOf(triangles);
    const float winding = generalisedWindingNumber(triangles, bounds.centre());
    if ((doubleSided ? std::abs(winding) : -winding) < kMinCover) return false;
    const float slack = 0.02f * maxOf(bounds.size());
    const size_t stride = triangles.size() / 64 + 1;
    return std::ranges::all_of(triangles, [&](const Triangle& t) {
        const vec3 outward = t.normal() * glm::sign(winding);
        for (size_t i = 0; i < triangles.size(); i += stride)
            if (dot(outward, triangles[i].centre() - t[0]) > slack) return false;
        return true;
    });
}

bool isSky(const Scene& scene, size_t index, const std::vector<Box>& boxes, const Pose& rest) {
    const Instance& instance = scene.instances[index];
    const Box& own = boxes[index];
    Box held;
    bool holdsLitThings = false;
    for (size_t i = 0; i < boxes.size(); ++i) {
        if (i == index || boxes[i].empty() || scene.instances[i].role != Role::Static) continue;
        // The ground may reach past a sky, and lie below the rim of a dome.
        if (!own.contains(vec3{boxes[i].centre().x, own.centre().y, boxes[i].centre().z}) ||
            boxes[i].max.y >= own.max.y)
            return false;
        held.add(boxes[i]);
        holdsLitThings = holdsLitThings || !shines(scene, scene.instances[i]);
    }
    if (held.empty()) return false;

    const float height = own.size().y;
    const auto hasSkyInName = [](const std::string& name) { return lowerCase(name).find("sky") != std::string::npos; };
    const bool isMarked = hasSkyInName(scene.nodeName(instance.node)) ||
                          allMaterials(scene, instance, [&](const Material& m) { return hasSkyInName(m.name); }) ||
                          (shines(scene, instance) && holdsLitThings);
    const bool dwarfsThem = height > kMinPlainSkyHeight && own.max.y - held.max.y > height / 3;
    if (!isMarked && !dwarfsThem) return false;

    const std::vector<Triangle> triangles = trianglesOf(scene, instance, rest);
    const auto isFloor = [&](const Triangle& t) {
        return std::abs(t.normal().y) > 0.999f && std::abs(t[0].y - held.min.y) < 0.1f;
    };
    return (isMarked || std::ranges::none_of(triangles, isFloor)) &&
           isHollow(triangles, allMaterials(scene, instance, [](const Material& m) { return m.doubleSided; }));
}

}  // namespace

void findSkies(Scene& scene, const std::vector<bool>& hasOwnRole) {
    const Pose rest = restPose(scene);
    const std::vector<Box> boxes = boundsOfInstances(scene, rest);
    std::vector<size_t> tall;
    for (size_t i = 0; i < boxes.size(); ++i)
        if (!boxes[i].empty() && boxes[i].size().y > kMinSkyHeight) tall.push_back(i);
    // From the outside in, as a dome of clouds may hang inside a sky sphere.
    std::ranges::stable_sort(tall, std::greater{}, [&](size_t i) { return boxes[i].max.y; });
    for (const size_t i : tall) {
        if (hasOwnRole[i] || !isSky(scene, i, boxes, rest)) return;
        scene.instances[i].role = Role::Sky;
        scene.warnings.push_back(
            fmt::format("node '{}' surrounds the level, so it is taken for the sky and blocks no light; if it is a "
                        "room, give it the role static",
                        scene.nodeName(scene.instances[i].node)));
    }
}

}  // namespace lt
