#include "scene/tags/side_lamps.h"

#include <fmt/core.h>

#include "scene/lamp_groups.h"
#include "scene/tags/tag_shapes.h"

namespace lt {
namespace {

/// By Lamp::Kind.
constexpr std::array<const char*, 3> kKindNames{"point", "spot", "directional"};

Json keysOf(const LampValues& lamp) {
    const auto numbers = [](dvec3 v) { return Json{rounded(v.x), rounded(v.y), rounded(v.z)}; };
    const vec2 cone = degrees(lamp.cone);
    Json keys{{"type", kKindNames[size_t(lamp.kind)]}, {"position", numbers(lamp.position)},
              {"color", numbers(lamp.color)},          {"intensity", rounded(lamp.intensity)},
              {"range", rounded(lamp.range)},          {"radius", rounded(lamp.radius)},
              {"castsShadow", lamp.castsShadow},       {"group", lamp.group}};
    if (lamp.kind != Lamp::Kind::Point) keys["direction"] = numbers(lamp.direction);
    if (lamp.kind == Lamp::Kind::Spot) keys["cone"] = {rounded(cone.x, 100), rounded(cone.y, 100)};
    return keys;
}

LampValues readValues(const TagValues& tag, LampValues lamp) {
    constexpr const char* kCone = "[inner, outer], in degrees from 0 to 90 and in that order";
    if (const std::optional<std::string> type = tag.text("type")) {
        if (*type != "point" && *type != "spot") tag.reject("type", "point or spot");
        lamp.kind = *type == "spot" ? Lamp::Kind::Spot : Lamp::Kind::Point;
    }
    if (const auto v = tag.numbers("position", 3, "[x, y, z]"); !v.empty()) lamp.position = {v[0], v[1], v[2]};
    if (const auto v = tag.numbers("direction", 3, "[x, y, z]"); !v.empty()) {
        const dvec3 direction{v[0], v[1], v[2]};
        if (!(length(direction) > 1e-9)) tag.reject("direction", "[x, y, z] with some length");
        lamp.direction = normalize(direction);
    }
    if (const auto v = tag.numbers("color", 3, "[r, g, b]"); !v.empty()) {
        lamp.color = dvec3{v[0], v[1], v[2]};
        if (minOf(lamp.color) < 0 || maxOf(lamp.color) > 1) tag.reject("color", "[r, g, b], each from 0 to 1");
    }
    if (const auto v = tag.numbers("cone", 2, kCone); !v.empty()) {
        if (v[0] < 0 || v[0] > v[1] || v[1] <= 0 || v[1] > 90) tag.reject("cone", kCone);
        lamp.cone = radians(vec2{v[0], v[1]});
    }
    lamp.intensity = float(tag.number("intensity", 0, 1e12).value_or(lamp.intensity));
    lamp.range = float(tag.number("range", 0, 1e6).value_or(lamp.range));
    lamp.radius = float(tag.number("radius", 0, kMaxLampRadius).value_or(lamp.radius));
    lamp.castsShadow = tag.flag("castsShadow").value_or(lamp.castsShadow);
    lamp.group = tag.text("group").value_or(lamp.group);
    return lamp;
}

/// Namesakes are numbered by where they are, so that their names outlive an export that reorders the nodes.
void nameLamps(Scene& scene, const Pose& rest) {
    std::map<std::string, std::vector<Lamp*>> byName;
    for (Lamp& lamp : scene.lamps) {
        const std::string name = scene.nodeName(lamp.node);
        byName[name.empty() ? "lamp" : name].push_back(&lamp);
    }
    for (auto& [name, lamps] : byName) {
        std::ranges::stable_sort(lamps, {}, [&](const Lamp* lamp) {
            const dvec3 at{rest.worldFromNode[lamp->node][3]};
            return std::isfinite(length(at)) ? std::array{at.x, at.y, at.z} : std::array<double, 3>{};
        });
        lamps[0]->name = name;
        int number = 1;
        for (Lamp* lamp : std::span{lamps}.subspan(1))
            while (lamp->name.empty() || byName.contains(lamp->name))
                lamp->name = fmt::format("{} #{}", name, ++number);
    }
}

/// A new node, as a lamp's own may have a mesh or children. With a `parent`, it follows that node's animation.
int addNodeFor(Scene& scene, const std::string& name, const LampValues& lamp, int parent, const Pose& rest) {
    const dvec3 forward = normalize(dvec3{lamp.direction});
    const dvec3 up = std::abs(forward.y) < 0.99 ? dvec3{0, 1, 0} : dvec3{1, 0, 0};
    Node node{.name = name, .transform = {lamp.position / scene.scale, glm::quatLookAt(forward, up)}};
    if (parent >= 0 && std::isnormal(determinant(rest.worldFromNode[parent]))) {
        const dmat4 worldFromFile = Transform{.translation = -scene.origin, .scale = dvec3{scene.scale}}.matrix();
        const dvec4 at = worldFromFile * dvec4{node.transform.translation, 1};
        const dmat4 parentFromWorld = inverse(rest.worldFromNode[parent]);
        const dvec3 ownForward = normalize(glm::dmat3{parentFromWorld} * forward);
        const dvec3 ownUp = std::abs(ownForward.y) < 0.99 ? dvec3{0, 1, 0} : dvec3{1, 0, 0};
        node.parent = parent;
        node.transform = {dvec3{parentFromWorld * at}, glm::quatLookAt(ownForward, ownUp)};
    }
    scene.nodes.push_back(std::move(node));
    return int(scene.nodes.size()) - 1;
}

void applyEntry(Scene& scene, const SideFile& side, const std::string& name, const Json& entry, const Pose& rest,
                const std::vector<bool>& moved) {
    TagValues tag{side.path, fmt::format("the side file's lamp '{}'", name)};
    if (!entry.is_null())
        tag.add(
            entry,
            {"type", "position", "direction", "color", "intensity", "range", "cone", "radius", "castsShadow", "group"},
            true, scene.warnings);
    const std::optional<size_t> own = findLamp(scene, name);
    if (own && entry.is_null()) {
        scene.lamps.erase(scene.lamps.begin() + ptrdiff_t(*own));
        return;
    }
    if (!own && !(tag.has("type") && tag.has("position") && tag.has("intensity"))) {
        scene.warnings.push_back(fmt::format(
            "the side file changes the lamp '{}', which the scene does not have; a new one needs a 'type', a "
            "'position' and an 'intensity'",
            name));
        return;
    }
    const LampValues values = readValues(tag, own ? valuesOf(scene, scene.lamps[*own], rest) : LampValues{});
    Lamp& lamp = own ? scene.lamps[*own] : scene.lamps.emplace_back(Lamp{.name = name});
    lamp = withValues(lamp, values);
    lamp.edit = own ? Lamp::Edit::Changed : Lamp::Edit::Added;
    lamp.group = lampGroupNamed(scene, values.group);
    if (tag.has("position") || tag.has("direction"))
        lamp.node = addNodeFor(scene, name, values, own && moved[lamp.node] ? lamp.node : -1, rest);
}

}  // namespace

LampValues valuesOf(const Scene& scene, const Lamp& lamp, const Pose& rest) {
    const float peak = maxOf(lamp.intensity);
    return {.kind = lamp.kind,
            .position = dvec3{rest.worldFromNode[lamp.node][3]} + scene.origin,
            .direction = forwardOf(scene, rest, lamp.node),
            .color = peak > 0 ? lamp.intensity / peak : vec3{1},
            .intensity = peak,
            .range = lamp.range,
            .cone = lamp.kind == Lamp::Kind::Spot ? lamp.cone : LampValues{}.cone,
            .radius = lamp.radius,
            .castsShadow = lamp.castsShadow,
            .group = scene.lampGroups[lamp.group]};
}

Lamp withValues(Lamp lamp, const LampValues& values) {
    lamp.kind = values.kind;
    lamp.intensity = values.color * values.intensity;
    lamp.range = values.range;
    lamp.cone = values.cone;
    lamp.radius = values.radius;
    lamp.castsShadow = values.castsShadow;
    return lamp;
}

std::optional<size_t> findLamp(const Scene& scene, const std::string& name) {
    const auto found = std::ranges::find(scene.lamps, name, &Lamp::name);
    return found == scene.lamps.end() ? std::nullopt : std::optional{size_t(found - scene.lamps.begin())};
}

void applySideLamps(Scene& scene, const SideFile& side) {
    if (!scene.lamps.empty() || !side.lamps.empty()) {
        const Pose rest = restPose(scene);
        const std::vector<bool> moved = findMovedNodes(scene);
        nameLamps(scene, rest);
        for (const auto& [name, entry] : side.lamps.items()) applyEntry(scene, side, name, entry, rest, moved);
    }
    for (size_t group = 0; group < scene.lampGroups.size(); ++group)
        scene.lampFactors[group] = side.lampGroups.value(scene.lampGroups[group], 1.0f);
}

std::string addLamp(SideFile& side, const Scene& scene, const std::string& stem, const LampValues& values) {
    std::string name;
    for (int number = 1; name.empty() || side.lamps.contains(name) || findLamp(scene, name); ++number)
        name = fmt::format("{} {}", stem, number);
    side.lamps[name] = keysOf(values);
    return name;
}

void changeLamp(SideFile& side, const std::string& name, const LampValues& from, const LampValues& to) {
    if (side.lamps.contains(name) && side.lamps[name].is_null()) return;
    const Json before = keysOf(from);
    const Json after = keysOf(to);
    for (const auto& [key, value] : after.items())
        if (value != before.value(key, Json{})) side.lamps[name][key] = value;
    // A colour and an intensity are one product in the scene, so the one is written as it was shown with the other.
    if (after["color"] != before["color"] || after["intensity"] != before["intensity"])
        if (maxOf(to.color) != 1 || side.lamps[name].contains("color"))
            for (const char* key : {"color", "intensity"}) side.lamps[name][key] = after[key];
}

void removeLamp(SideFile& side, const Lamp& lamp) {
    if (lamp.edit == Lamp::Edit::Added)
        side.lamps.erase(lamp.name);
    else
        side.lamps[lamp.name] = nullptr;
}

}  // namespace lt
