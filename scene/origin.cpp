#include "scene/origin.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/parallel.h"
#include "scene/hints.h"
#include "scene/pose.h"

namespace lt {
namespace {

/// Of the instances that pass `wanted`, relative to the present origin.
Box measure(const Scene& scene, const auto& wanted) {
    const Pose rest = restPose(scene);
    std::vector<Box> boxes(scene.instances.size());
    parallelFor(boxes.size(), [&](size_t i) {
        const Instance& instance = scene.instances[i];
        if (!wanted(instance)) return;
        Box box;
        for (const Primitive& primitive : scene.meshes[instance.mesh].primitives) {
            const std::vector<Vertex> vertices = posedVertices(scene, instance, primitive, rest);
            for (const uint index : primitive.indices) {
                if (!(length(vertices[index].position) < 1e12f))
                    throw InputError{scene.path,
                                     fmt::format("node '{}': it lies at an impossible position; check its transform",
                                                 scene.nodeName(instance.node))};
                box.add(vertices[index].position);
            }
        }
        boxes[i] = box;
    });
    Box all;
    for (const Box& box : boxes) all.add(box);
    return all;
}

}  // namespace

void placeOrigin(Scene& scene) {
    const Box fixed = measure(scene, [](const Instance& instance) { return instance.role == Role::Static; });
    const auto everything = [](const Instance& instance) { return instance.role != Role::Sky; };
    const Box around = fixed.empty() ? measure(scene, everything) : fixed;
    if (!around.empty()) scene.origin = round(around.centre());
    scene.bounds = measure(scene, everything);
    if (!scene.bounds.empty() && maxOf(scene.bounds.size()) > 2 * kMaxReach)
        throw InputError{
            scene.path,
            fmt::format("it is {:.0f} m across, and the limit is {}; {}", maxOf(scene.bounds.size()), 2 * kMaxReach,
                        scaleHint(scene).value_or("remove stray objects, or if it is not in metres set scene.scale"))};
}

}  // namespace lt
