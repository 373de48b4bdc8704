#include "scene/gltf/lamp_json.h"

#include <nlohmann/json.hpp>

namespace lt {

Json lightOf(const Lamp& lamp, float candela, double metres) {
    constexpr std::array kTypes{"point", "spot", "directional"};
    const float peak = maxOf(lamp.intensity);
    const vec3 color = peak > 0 ? lamp.intensity / peak : vec3{1};
    Json light{{"name", lamp.name},
               {"type", kTypes[size_t(lamp.kind)]},
               {"color", {color.r, color.g, color.b}},
               {"intensity", peak / candela}};
    if (lamp.range > 0 && lamp.kind != Lamp::Kind::Directional) light["range"] = lamp.range / metres;
    if (lamp.kind == Lamp::Kind::Spot) {
        // The extension wants the inner angle under the outer, and that at most a right angle.
        const double outer = std::min(double{lamp.cone.y}, 1.570796);
        light["spot"] = {{"innerConeAngle", std::min(double{lamp.cone.x}, 0.9999 * outer)}, {"outerConeAngle", outer}};
    }
    return light;
}

Json nodeOf(const Node& added) {
    const auto& [t, r, s] = added.transform;
    Json node{{"name", added.name}};
    if (t != dvec3{0}) node["translation"] = {t.x, t.y, t.z};
    if (r != glm::dquat{1, 0, 0, 0}) node["rotation"] = {r.x, r.y, r.z, r.w};
    if (s != dvec3{1}) node["scale"] = {s.x, s.y, s.z};
    return node;
}

}  // namespace lt
