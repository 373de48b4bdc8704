#include "level/lights/lamp_placing.h"

namespace lt {
namespace {

/// It is black if its node is scaled to nothing.
PlacedLamp lampInPose(const Level& level, int index, const Pose& pose) {
    const Lamp& lamp = level.scene->lamps[index];
    const dmat4& placement = pose.worldFromNode[lamp.node];
    const vec3 position{placement[3]};
    const vec3 direction = -normalize(dvec3{placement[2]});
    if (!std::isfinite(length(position) + length(direction)))
        return {.shape = {.direction = {0, -1, 0}}, .color = vec3{0}, .index = index};
    const bool isDirectional = lamp.kind == Lamp::Kind::Directional;
    const float slope = 1 / std::max(std::cos(lamp.cone.x) - std::cos(lamp.cone.y), 0.001f);
    return {{position, isDirectional ? 0 : lamp.range, direction, isDirectional,
             lamp.kind == Lamp::Kind::Spot ? vec2{slope, -std::cos(lamp.cone.y) * slope} : vec2{0, 1}},
            lamp.intensity / kLuxOfWhite,
            isDirectional ? AreaId::Exterior : level.areas->placeAt(position).area,
            index};
}

}  // namespace

std::vector<PlacedLamp> placeLamps(const Level& level) {
    const Scene& scene = *level.scene;
    if (scene.lamps.empty()) return {};
    const Pose rest = restPose(scene);
    const std::vector<bool> moved = findMovedNodes(scene);
    std::vector<PlacedLamp> lamps;
    for (int i = 0; i < int(scene.lamps.size()); ++i) {
        PlacedLamp lamp = lampInPose(level, i, rest);
        lamp.moves = moved[scene.lamps[i].node];
        if (maxOf(lamp.moves ? scene.lamps[i].intensity : lamp.color) > 0) lamps.push_back(lamp);
    }
    return lamps;
}

std::vector<PlacedLamp> posedLamps(const Level& level, const Pose& pose) {
    std::vector<PlacedLamp> lamps = level.lamps;
    for (PlacedLamp& lamp : lamps) {
        if (!lamp.moves) continue;
        lamp = lampInPose(level, lamp.index, pose);
        lamp.moves = true;
    }
    return lamps;
}

}  // namespace lt
