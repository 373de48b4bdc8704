#include "scene/lamp_groups.h"

#include <fmt/core.h>

#include <set>

namespace lt {

int lampGroupNamed(Scene& scene, const std::string& name) {
    const auto known = std::ranges::find(scene.lampGroups, name);
    if (known != scene.lampGroups.end()) return int(known - scene.lampGroups.begin());
    if (scene.lampGroups.size() == kMaxLampGroups) {
        const std::string warning = fmt::format("it has over {} lamp groups, so the further ones are part of '{}'",
                                                kMaxLampGroups, kDefaultLampGroup);
        if (std::ranges::count(scene.warnings, warning) == 0) scene.warnings.push_back(warning);
        return 0;
    }
    scene.lampGroups.push_back(name);
    scene.lampFactors.push_back(1);
    return int(scene.lampGroups.size()) - 1;
}

std::vector<int> usedLampGroups(const Scene& scene) {
    std::set<int> groups;
    for (const Lamp& lamp : scene.lamps) groups.insert(lamp.group);
    for (const Instance& instance : scene.instances) {
        if (instance.role == Role::Sky) continue;
        for (const Primitive& primitive : scene.meshes[instance.mesh].primitives)
            if (const Material& material = scene.materials[primitive.material]; material.emissive != vec3{0})
                groups.insert(material.lampGroup);
    }
    return {groups.begin(), groups.end()};
}

std::vector<float> emissionFactors(const Scene& scene, std::span<const float> groupFactors) {
    std::vector<float> factors;
    factors.reserve(scene.materials.size());
    for (const Material& material : scene.materials)
        factors.push_back(size_t(material.lampGroup) < groupFactors.size() ? groupFactors[material.lampGroup] : 1);
    for (const Instance& instance : scene.instances)
        if (instance.role == Role::Sky)
            for (const Primitive& primitive : scene.meshes[instance.mesh].primitives) factors[primitive.material] = 1;
    return factors;
}

LampFactors namedFactors(const Scene& scene, std::span<const float> factors) {
    LampFactors named;
    for (size_t group = 0; group < std::min(factors.size(), scene.lampGroups.size()); ++group)
        if (factors[group] != 1) named[scene.lampGroups[group]] = factors[group];
    return named;
}

}  // namespace lt
