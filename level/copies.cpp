#include "level/copies.h"

#include <map>

#include "scene/pose.h"

namespace lt {
namespace {

/// The same for two transforms that differ only by a move and a turn about the vertical: their columns' products with
/// each other and with the vertical, and whether they mirror.
std::array<int64_t, 10> shapeKeyOf(const glm::dmat3& linear) {
    constexpr double kSteps = 1e5;  // ten times a float's rounding
    std::array<int64_t, 10> key{int64_t{determinant(linear) < 0}};
    for (int i = 0; i < 3; ++i) {
        const dvec3 axis = normalize(linear[i]);
        key[1 + i] = std::llround(std::log(length(linear[i])) * kSteps);
        key[4 + i] = std::llround(dot(axis, normalize(linear[(i + 1) % 3])) * kSteps);
        key[7 + i] = std::llround(axis.y * kSteps);
    }
    return key;
}

}  // namespace

std::vector<Original> findOriginals(const Scene& scene) {
    const Pose rest = restPose(scene);
    const auto placementOf = [&](size_t i) {
        return rest.worldFromNode[scene.instances[i].node] * scene.instances[i].nodeFromMesh;
    };
    std::map<std::pair<int, std::array<int64_t, 10>>, InstanceId> firsts;
    std::vector<Original> originals(scene.instances.size());
    for (size_t i = 0; i < originals.size(); ++i) {
        const Instance& instance = scene.instances[i];
        originals[i].instance = InstanceId(i);
        const glm::dmat3 linear{placementOf(i)};
        const bool isDeformed = instance.skin >= 0 || !rest.morphWeights[instance.node].empty();
        if (instance.role != Role::Static || isDeformed || !std::isnormal(determinant(linear))) continue;
        const InstanceId first = firsts.try_emplace({instance.mesh, shapeKeyOf(linear)}, InstanceId(i)).first->second;
        if (first != i) originals[i] = {first, placementOf(i) * inverse(placementOf(first))};
    }
    return originals;
}

}  // namespace lt
