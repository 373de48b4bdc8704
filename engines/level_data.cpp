#include "engines/level_data.h"

#include <nlohmann/json.hpp>
#include <set>

#include "engines/light_textures.h"
#include "engines/source_nodes.h"
#include "level/lights/light.h"
#include "level/zoning/doors.h"
#include "render/camera.h"
#include "render/playback/area_looks.h"
#include "render/playback/looks.h"
#include "scene/lamp_groups.h"
#include "scene/tags/look.h"

namespace lt {
namespace {

Json tripleOf(dvec3 v) {
    return {v.x, v.y, v.z};
}

/// Each is exposed for its light with every door open, so that a door can only darken it.
Json describeAreas(const Level& level, const Tracer& tracer, const Bake& bake, const RenderSettings& settings) {
    const std::vector<std::string>& names = level.areas->names();
    const std::vector<Look> looks =
        settings.areaLooks ? looksFromLight(level, tracer, bake, settings) : std::vector<Look>(names.size());
    Json areas = Json::array();
    for (size_t i = 0; i < names.size(); ++i) {
        areas.push_back({{"name", names[i]}});
        areas.back().update(keysOf(looks[i]));
    }
    return areas;
}

Json describePortals(const Level& level) {
    const AreaMap& map = *level.areas;
    const Scene& scene = *level.scene;
    Pose rest = restPose(scene);  // as an engine shows the leaves until it plays an animation
    const std::vector<float> openings = DoorDriver{level}.drive(rest);
    Json portals = Json::array();
    for (const Portal& portal : map.portals()) {
        const std::optional<uint16_t> door = map.doorOf(PortalId(portals.size()));
        std::set<std::string> leaves;
        for (const size_t leaf : door ? level.leaves[*door].instances : std::vector<size_t>{})
            leaves.insert(scene.nodeName(scene.instances[leaf].node));
        portals.push_back({{"name", portal.name},
                           {"areas", {int(portal.back), int(portal.front)}},
                           {"door", door.has_value()},
                           {"open", door ? openings[*door] : float(portal.open)},
                           {"leaves", leaves},
                           {"swings", door ? describeSwings(level, *door) : Json::array()}});
    }
    return portals;
}

Json describeSceneBoxes(const Scene& scene, PlaneTrees& trees) {
    const SceneBoxes shapes{scene.sceneBoxes};
    Json boxes = Json::array();
    for (const SceneBox& box : scene.sceneBoxes) {
        const std::vector<Polyhedron>& parts = shapes.parts(int(boxes.size()));
        float volume = 0;
        for (const Polyhedron& part : parts) volume += part.volume();
        boxes.push_back({{"name", box.volume.name},
                         {"priority", box.priority},
                         {"volume", volume},
                         {"enterTree", addShapeTree(trees, parts, 0)},
                         {"stayTree", addShapeTree(trees, parts, SceneBoxes::kMargin)}});
        boxes.back().update(keysOf(box.look));
    }
    return boxes;
}

Json describeWeights(const std::vector<TermWeight>& weights) {
    constexpr std::array kSources{"sky", "sun", "lamps"};
    Json list = Json::array();
    for (const TermWeight& weight : weights) {
        list.push_back({{"source", kSources[size_t(weight.source)]}, {"doors", weight.doors}});
        if (weight.source == TermSource::Lamps) list.back()["group"] = weight.group;
    }
    return list;
}

Json describeLampGroups(const Scene& scene) {
    Json groups = Json::array();
    for (const int group : usedLampGroups(scene))
        groups.push_back({{"name", scene.lampGroups[group]}, {"factor", scene.lampFactors[group]}});
    return groups;
}

/// By group, its part of the lamplight that falls on a moving room's openings.
Json groupsRound(const Ride& ride, const Scene& scene, DoorState& state) {
    Json parts = Json::object();
    const std::vector<int> groups = usedLampGroups(scene);
    for (const int group : groups) {
        std::vector<float> alone(scene.lampGroups.size());
        alone[group] = 1;
        state.setLamps(namedFactors(scene, alone));
        parts[scene.lampGroups[group]] = tripleOf(lightRound(ride, state.bake()).layers[kLsaoLampLayer]);
    }
    state.setLamps({});
    return parts;
}

Json describeDaylight(const Daylight& day, const ColorLayer& sunLayer) {
    return {{"toSun", tripleOf(day.toSun)},
            {"sunColor", tripleOf(day.sunColor)},
            {"skyColor", tripleOf(Daylight::holdsSkyImage(sunLayer) ? vec3{day.skyIntensity} : day.skyColor)},
            {"zenithColor", tripleOf(day.zenithColor)},
            {"horizonColor", tripleOf(day.horizonColor)}};
}

/// For each, the baked light that falls on its openings at points along its way.
Json describeMovingRooms(const Level& level, const Bake& bake) {
    constexpr int kSteps = 128;
    constexpr float kSpacing = 0.25f;
    Json rooms = Json::array();
    if (level.movingRooms.empty()) return rooms;
    for (const MovingRoom& room : level.movingRooms) rooms.push_back({{"name", room.name}, {"way", Json::array()}});
    std::vector<std::vector<vec3>> known(rooms.size());
    DoorDriver driver{level};
    DoorState doors{bake};
    for (int step = 0; step <= kSteps; ++step) {
        Pose pose = poseAt(*level.scene, double{animationSeconds(*level.scene)} * step / kSteps);
        doors.set(driver.drive(pose));
        const std::vector<Ride> rides = ridesIn(level, pose);
        for (size_t r = 0; r < rides.size(); ++r) {
            const vec3 at{pose.worldFromNode[rides[r].room->node][3]};
            if (std::ranges::any_of(known[r], [&](vec3 other) { return distance(at, other) < kSpacing; })) continue;
            OuterLight light = lightRound(rides[r], doors.bake());
            if (Daylight::holdsSkyImage(bake.layer(kLsaoSunLayer)))
                light.ambient = luminance(std::exchange(light.layers[kLsaoSunLayer], vec3{0}));
            rooms[r]["way"].push_back({{"at", tripleOf(known[r].emplace_back(at))},
                                       {"sky", light.ambient},
                                       {"sun", tripleOf(light.layers[kLsaoSunLayer])},
                                       {"lamps", tripleOf(light.layers[kLsaoLampLayer])},
                                       {"groups", groupsRound(rides[r], *level.scene, doors)}});
        }
    }
    return rooms;
}

/// The scene's first camera, or else a view of its rooms.
Json describeViewpoint(const Level& level) {
    const Scene& scene = *level.scene;
    Box rooms;
    for (const AreaPart& part : level.areas->parts()) rooms.add(part.shape.bounds());
    const Camera camera = scene.cameras.empty() || scene.cameras[0].halfHeight > 0
                              ? overviewOf(rooms.empty() ? level.bounds : rooms)
                              : cameraAt(scene.cameras[0], restPose(scene));
    return {{"eye", tripleOf(scene.origin + dvec3{camera.position})},
            {"forward", tripleOf(camera.forward())},
            {"yFov", camera.yFov}};
}

}  // namespace

LevelData encodeLevelData(const Level& level, const Tracer& tracer, const Bake& bake, const RenderSettings& settings) {
    PlaneTrees trees;
    const int placeTree = addPlaceTree(trees, level, tracer);
    const Json sceneBoxes = describeSceneBoxes(*level.scene, trees);
    LightTextures textures = makeLightTextures(bake, trees, placeTree, settings.normalPush);
    const Json root{{"version", kLevelDataVersion},
                    {"origin", tripleOf(bake.origin)},
                    {"bounds",
                     {{"min", tripleOf(bake.origin + dvec3{level.bounds.min})},
                      {"max", tripleOf(bake.origin + dvec3{level.bounds.max})}}},
                    {"source", describeSource(level)},
                    {"viewpoint", describeViewpoint(level)},
                    {"daylight", describeDaylight(daylightOf(settings, level.sun), bake.layer(kLsaoSunLayer))},
                    {"lampScale", settings.lampIntensity / double{kLuxOfWhite}},
                    {"lampGroups", describeLampGroups(*level.scene)},
                    {"exposure", settings.exposure},
                    {"areas", describeAreas(level, tracer, bake, settings)},
                    {"portals", describePortals(level)},
                    {"sceneBoxes", sceneBoxes},
                    {"movingRooms", describeMovingRooms(level, bake)},
                    {"weights", describeWeights(textures.weights)}};
    return {formatJson(root), std::move(textures.tables), std::move(textures.colors)};
}

}  // namespace lt
