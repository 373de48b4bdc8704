#include "level/surfaces.h"

#include "base/parallel.h"
#include "scene/pose.h"

namespace lt {
namespace {

/// The fraction of a triangle of a partly see-through material that is so.
float seeThroughFraction(const Scene& scene, const Material& material, const std::array<Vertex, 3>& corners) {
    constexpr int kPoints = 128;
    int clear = 0;
    for (int i = 0; i < kPoints; ++i)
        clear += int(scene.isSeeThroughAt(material, interpolate(corners, spreadWeights(i, kPoints))));
    return float(clear) / kPoints;
}

void placeInstance(const Scene& scene, InstanceId index, const Pose& rest, std::span<Surface> surfaces) {
    const Instance& instance = scene.instances[index];
    const bool mirrored = isMirrored(instance, rest);
    const std::vector<Primitive>& primitives = scene.meshes[instance.mesh].primitives;
    auto next = surfaces.begin();
    for (uint p = 0; p < primitives.size(); ++p) {
        const std::vector<Vertex> vertices = posedVertices(scene, instance, primitives[p], rest);
        const std::vector<uint>& indices = primitives[p].indices;
        const Material& material = scene.materials[primitives[p].material];
        const uint kind = material.isSeeThrough ? kPane : material.doubleSided ? kSheet : kOneSided;
        for (uint i = 0; i < indices.size(); i += 3) {
            const Triangle t{
                {vertices[indices[i]].position, vertices[indices[i + 1]].position, vertices[indices[i + 2]].position}};
            const float clear =
                material.isPartlySeeThrough
                    ? seeThroughFraction(scene, material,
                                         {vertices[indices[i]], vertices[indices[i + 1]], vertices[indices[i + 2]]})
                    : 0;
            *next++ = {.triangle = mirrored ? t.flipped() : t,
                       .kind = clear == 1 ? kPane : kind,
                       .doubleSided = material.doubleSided,
                       .isCutOut = material.mayHaveHoles() || (clear > 0 && clear < 1),
                       .instance = index,
                       .primitive = p,
                       .firstIndex = i};
        }
    }
}

}  // namespace

std::vector<Surface> placeSurfaces(const Scene& scene) {
    std::vector<size_t> starts{0};
    for (const Instance& instance : scene.instances) {
        starts.push_back(starts.back());
        if (instance.role != Role::Static) continue;
        for (const Primitive& primitive : scene.meshes[instance.mesh].primitives)
            starts.back() += primitive.indices.size() / 3;
    }
    std::vector<Surface> surfaces(starts.back());
    const Pose rest = restPose(scene);
    parallelFor(scene.instances.size(), [&](size_t i) {
        if (starts[i + 1] > starts[i])
            placeInstance(scene, InstanceId(i), rest, std::span{surfaces}.subspan(starts[i]));
    });
    return surfaces;
}

void findCutOuts(const Scene& scene, std::span<Surface> surfaces) {
    constexpr float kSpacing = 0.03f;
    constexpr vec2 kPoints{32, 20000};
    parallelFor(surfaces.size(), [&](size_t s) {
        Surface& surface = surfaces[s];
        if (!surface.isCutOut) return;
        const Primitive& primitive = scene.meshes[scene.instances[surface.instance].mesh].primitives[surface.primitive];
        const Material& material = scene.materials[primitive.material];
        if (material.isPartlySeeThrough) return;
        std::array<Vertex, 3> corners;
        for (int i = 0; i < 3; ++i) corners[i] = primitive.vertices[primitive.indices[surface.firstIndex + i]];
        const auto points = int(std::clamp(surface.triangle.area() / (kSpacing * kSpacing), kPoints.x, kPoints.y));
        for (int i = 0; i < points; ++i)
            if (scene.baseColorAt(material, interpolate(corners, spreadWeights(i, points))).a <
                material.blockingAlpha())
                return;
        surface.isCutOut = false;
    });
}

Box boundsOfInstance(std::span<const Surface> surfaces, InstanceId instance) {
    Box bounds;
    for (const Surface& surface : std::ranges::equal_range(surfaces, instance, {}, &Surface::instance))
        bounds.add(surface.triangle.bounds());
    return bounds;
}

}  // namespace lt
