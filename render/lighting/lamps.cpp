#include "render/lighting/lamps.h"

namespace lt {

std::vector<LampConstants> placeLamps(const Level& level, const Pose& pose, vec3 eye) {
    std::vector<LampConstants> lamps;
    for (const Lamp& lamp : level.scene->lamps) {
        const dmat4& placement = pose.worldFromNode[lamp.node];
        const vec3 position{placement[3]};
        const vec3 direction = -normalize(dvec3{placement[2]});
        if (!std::isfinite(length(position) + length(direction))) continue;
        const bool isDirectional = lamp.kind == Lamp::Kind::Directional;
        const float slope = 1 / std::max(std::cos(lamp.cone.x) - std::cos(lamp.cone.y), 0.001f);
        lamps.push_back(
            {{position, lamp.range},
             {direction, isDirectional},
             {lamp.intensity / (kPi * kLuxAUnit), isDirectional ? 0 : int(level.areas->placeAt(position).area)},
             lamp.kind == Lamp::Kind::Spot ? vec4{slope, -std::cos(lamp.cone.y) * slope, 0, 0} : vec4{0, 1, 0, 0}});
    }
    if (lamps.size() <= kMaxLamps) return lamps;
    std::ranges::stable_sort(lamps, std::greater{}, [&](const LampConstants& lamp) {
        const float away = lamp.direction.w != 0 ? 0 : distance(vec3{lamp.position}, eye);
        return luminance(vec3{lamp.color}) / (1 + away * away);
    });
    lamps.resize(kMaxLamps);
    return lamps;
}

}  // namespace lt
