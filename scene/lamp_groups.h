#pragma once

#include "lsao/color_layer.h"
#include "scene/scene.h"

namespace lt {

/// Each group is baked and stored by itself, so their number is bounded.
constexpr size_t kMaxLampGroups = 32;
constexpr float kMaxLampFactor = 1000;

/// The number of the group, which the scene gets if it is new. Past the limit, it warns and gives the default group.
int lampGroupNamed(Scene& scene, const std::string& name);

/// The numbers of those that have a lamp, or an emissive material that is in use.
std::vector<int> usedLampGroups(const Scene& scene);

/// By material, the factor of what it emits, given those of the groups. A sky is in no group.
std::vector<float> emissionFactors(const Scene& scene, std::span<const float> groupFactors);

/// Those of the factors, which are by the scene's groups, that are not 1.
LampFactors namedFactors(const Scene& scene, std::span<const float> factors);

}  // namespace lt
