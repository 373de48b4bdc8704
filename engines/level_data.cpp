#include "engines/level_data.h"

#include <nlohmann/json.hpp>
#include <set>

#include "engines/lamp_stops.h"
#include "engines/light_textures.h"
#include "engines/source_nodes.h"
#include "level/lights/daylight.h"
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

Json describeWeights(const std::vector<TermWeight>& weights, const Level& level, const StoppedBake& stopped) {
    constexpr std::array kSources{"sky", "sun", "lamps"};
    Json list = Json::array();
    for (const TermWeight& weight : weights) {
        list.push_back({{"source", kSources[size_t(weight.source)]}, {"doors", weight.doors}});
        if (const auto room = size_t(weight.filledRoom); room != 0) {
            const RoomFill& fill = stopped.fills[room];
            list.back().update({{"area", room}, {"direct", fill.direct}, {"bounce", tripleOf(fill.bounce)}});
            continue;
        }
        if (weight.source == TermSource::Lamps) list.back()["group"] = weight.group;
        const auto known = stopped.sourceOfGroup.find(weight.group);
        if (known == stopped.sourceOfGroup.end()) continue;
        const auto [isLamp, number, stop, group] = known->second;
        list.back().update(
            {{"group", level.scene->lampGroups[group]}, {isLamp ? "lamp" : "mover", number}, {"stop", stop}});
    }
    return list;
}

Json describeLampGroups(const Scene& scene) {
    Json groups = Json::array();
    for (const int group : usedLampGroups(scene))
        groups.push_back({{"name", scene.lampGroups[group]}, {"factor", scene.lampFactors[group]}});
    return groups;
}

/// The keys that lamps and movers share.
Json describeStops(const Scene& scene, const StoppedBake::Stops& source) {
    Json keys{{"stops", Json::array()}};
    for (const Stop& stop : source.stops)
        keys["stops"].push_back(
            {{"at", tripleOf(stop.position)}, {"direction", tripleOf(stop.direction)}, {"area", int(stop.area)}});
    for (const auto& [group, flux] : source.fluxes) keys["fluxes"][scene.lampGroups[group]] = tripleOf(flux);
    return keys;
}

Json describeMovers(const Scene& scene, std::span<const Mover> movers, const StoppedBake& stopped,
                    const DirectTables& direct, size_t firstPane) {
    Json list = Json::array();
    for (size_t i = 0; i < movers.size(); ++i) {
        list.push_back({{"name", scene.nodeName(movers[i].node)},
                        {"node", scene.nodes[movers[i].node].indexInFile},
                        {"panes", {firstPane + direct.treeEnds[i], firstPane + direct.treeEnds[i + 1]}},
                        {"at", tripleOf(stopped.atRest[i].position)},
                        {"direction", tripleOf(stopped.atRest[i].direction)}});
        list.back().update(describeStops(scene, stopped.ofMovers[i]));
    }
    return list;
}

Json describeLamps(const Level& level, const StoppedBake& stopped, const DirectTables& direct, size_t firstShadowRow) {
    Json lamps = Json::array();
    for (size_t i = 0; i < level.lamps.size(); ++i) {
        const PlacedLamp& lamp = level.lamps[i];
        lamps.push_back({{"name", level.scene->lamps[lamp.index].name}});
        lamps.back().update(describeStops(*level.scene, stopped.ofLamps[i]));
        if (direct.shadowRows[i] >= 0) lamps.back()["shadowRow"] = firstShadowRow + direct.shadowRows[i];
        if (lamp.carrier >= 0) lamps.back()["room"] = lamp.carrier;
    }
    return lamps;
}

Json describeDaylight(const Daylight& day, const ColorLayer& sunLayer) {
    return {{"toSun", tripleOf(day.toSun)},
            {"sunColor", tripleOf(day.sunColor)},
            {"skyColor", tripleOf(Daylight::holdsSkyImage(sunLayer) ? vec3{day.skyIntensity} : day.skyColor)},
            {"zenithColor", tripleOf(day.zenithColor)},
            {"horizonColor", tripleOf(day.horizonColor)}};
}

Json describeMovingRooms(const Level& level, const Tracer& tracer, const Bake& bake, const RenderSettings& settings) {
    Json rooms = Json::array();
    for (size_t i = 0; i < level.movingRooms.size(); ++i)
        rooms.push_back({{"name", level.movingRooms[i].name},
                         {"middle", tripleOf(level.movingRooms[i].level->bounds.centre())},
                         {"toSun", tripleOf(bake.movingRooms.at(i).bake->layer(kLsaoSunLayer).toSun)},
                         {"sunOnWay", describeSunOnWay(tracer, i, settings)}});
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

LevelData encodeLevelData(const Level& level, const Tracer& tracer, const Bake& bake, const RenderSettings& settings,
                          const Progress& progress) {
    const std::vector<Mover> movers = findMovers(*level.scene);
    const StoppedBake stopped = bakeLampStops(level, tracer, bake, movers, settings, progress);
    const DirectTables direct = makeDirectTables(level, tracer, movers);
    PlaneTrees trees;
    const int placeTree = addPlaceTree(trees, level, tracer);
    const Json sceneBoxes = describeSceneBoxes(*level.scene, trees);
    LightTextures textures =
        makeLightTextures(stopped.bake, trees, placeTree, settings.normalPush, direct, !stopped.fills.empty());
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
                    {"movingRooms", describeMovingRooms(level, tracer, bake, settings)},
                    {"movers", describeMovers(*level.scene, movers, stopped, direct, textures.firstPane)},
                    {"lamps", describeLamps(level, stopped, direct, textures.firstShadowRow)},
                    {"panes", {textures.firstPane, textures.firstPane + direct.treeEnds[0]}},
                    {"weights", describeWeights(textures.weights, level, stopped)}};
    return {formatJson(root), std::move(textures.tables), std::move(textures.colors)};
}

}  // namespace lt
