#include "level/lights/lamp_placing.h"

#include <map>

#include "level/lights/direct_light.h"
#include "level/trace/sampling.h"
#include "level/zoning/moving_rooms.h"

namespace lt {
namespace {

/// It is black if it lies nowhere.
PlacedLamp lampPlacedAt(const Level& level, int index, const Lamp& lamp, vec3 position, vec3 direction) {
    if (!std::isfinite(length(position))) return {.shape = {.direction = {0, -1, 0}}, .color = vec3{0}, .index = index};
    const bool isDirectional = lamp.kind == Lamp::Kind::Directional;
    const float slope = 1 / std::max(std::cos(lamp.cone.x) - std::cos(lamp.cone.y), 0.001f);
    PlacedLamp placed{
        .shape = {position, isDirectional ? 0 : lamp.range, direction, isDirectional,
                  lamp.kind == Lamp::Kind::Spot ? vec2{slope, -std::cos(lamp.cone.y) * slope} : vec2{0, 1}},
        .color = lamp.intensity / kLuxOfWhite,
        .area = isDirectional ? AreaId::Exterior : level.areas->placeAt(position).area,
        .index = index,
        .castsShadow = lamp.castsShadow,
        .radius = isDirectional ? 0 : lamp.radius,
        .group = lamp.group,
        .fitting = level.fittings.ofLamp(index)};
    for (size_t i = 0; i < level.movingRooms.size(); ++i)
        if (level.movingRooms[i].holdsLamp(lamp.node)) placed.carrier = int(i);
    return placed;
}

PlacedLamp lampInPose(const Level& level, int index, const Pose& pose) {
    const Lamp& lamp = level.scene->lamps[index];
    return lampPlacedAt(level, index, lamp, pose.worldFromNode[lamp.node][3], forwardOf(*level.scene, pose, lamp.node));
}

/// The inside of a fitting is no air, so its lamp belongs to the area that most of its rays come out in.
AreaId areaRoundFitting(const Level& level, const Tracer& tracer, const PlacedLamp& lamp) {
    constexpr int kRays = 64;
    constexpr float kNear = 1;
    std::map<AreaId, int> votes;
    Random random{1};
    for (int i = 0; i < kRays; ++i) {
        const vec3 direction = randomDirection(random);
        const Hit hit = DirectLight{tracer, false}.traceFrom(lamp, direction, 0);
        if (!hit.hasPlace()) continue;
        const Place place =
            hit.distance < kNear ? hit.place : level.areas->placeAt(lamp.shape.position + direction * kNear);
        if (!place.isHidden) ++votes[place.area];
    }
    return votes.empty() ? lamp.area
                         : std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
}

}  // namespace

void placeLamps(Level& level) {
    const Scene& scene = *level.scene;
    if (scene.lamps.empty() && !scene.sun) return;
    const Pose first = poseAt(scene, 0);
    level.sun = sunIn(scene, first);
    level.fittings = {scene, *level.geometry};
    const std::vector<bool> moved = findMovedNodes(scene);
    std::optional<Tracer> tracer;
    for (int i = 0; i < int(scene.lamps.size()); ++i) {
        PlacedLamp lamp = lampInPose(level, i, first);
        lamp.moves = moved[scene.lamps[i].node];
        if (lamp.fitting != 0) lamp.area = areaRoundFitting(level, tracer ? *tracer : tracer.emplace(level), lamp);
        if (maxOf(lamp.moves ? scene.lamps[i].intensity : lamp.color) > 0) level.lamps.push_back(lamp);
    }
}

Level withOtherLamps(Level level, std::shared_ptr<const Scene> scene) {
    level.scene = std::move(scene);
    level.lamps.clear();
    level.fittings = {};
    placeLamps(level);
    return level;
}

PlacedLamp triedLamp(const Level& level, int index, const Lamp& lamp, vec3 position, vec3 direction) {
    constexpr float kInFitting = 0.25f;
    PlacedLamp tried = lampPlacedAt(level, index, lamp, position, direction);
    const auto own = std::ranges::find(level.lamps, index, &PlacedLamp::index);
    if (own != level.lamps.end() && own->fitting != 0 && distance(own->shape.position, position) < kInFitting)
        tried.area = own->area;
    return tried;
}

bool lampsStayInTheirAreas(const Level& level, double time, double otherTime) {
    if (std::ranges::none_of(level.lamps, &PlacedLamp::moves)) return true;
    const auto lampsAt = [&](double seconds) { return bakedLamps(level, poseAt(*level.scene, seconds), 1); };
    return std::ranges::equal(lampsAt(time), lampsAt(otherTime), {}, &PlacedLamp::area, &PlacedLamp::area);
}

bool hasMovingLights(const Level& level) {
    const Scene& scene = *level.scene;
    if (scene.animations.empty()) return false;
    const auto glows = [&](const Primitive& primitive) {
        return scene.materials[primitive.material].emissive != vec3{0};
    };
    const auto glowsAndMoves = [&](const Instance& instance) {
        return instance.role != Role::Static && instance.role != Role::Sky &&
               std::ranges::any_of(scene.meshes[instance.mesh].primitives, glows);
    };
    // A room that turns has the sun from another side.
    return !level.movingRooms.empty() || std::ranges::any_of(level.lamps, &PlacedLamp::moves) ||
           std::ranges::any_of(scene.instances, glowsAndMoves) || (scene.sun && findMovedNodes(scene)[scene.sun->node]);
}

std::vector<PlacedLamp> posedLamps(const Level& level, const Pose& pose) {
    constexpr float kStill = 1e-4f;
    std::vector<PlacedLamp> lamps = level.lamps;
    for (PlacedLamp& lamp : lamps) {
        if (!lamp.moves) continue;
        PlacedLamp posed = lampInPose(level, lamp.index, pose);
        posed.moves = true;
        // In a moving room's own frame, its lamps stand still but for rounding.
        if (distance(posed.shape.position, lamp.shape.position) > kStill ||
            distance(posed.shape.direction, lamp.shape.direction) > kStill)
            lamp = posed;
    }
    return lamps;
}

}  // namespace lt
