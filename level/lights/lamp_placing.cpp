#include "level/lights/lamp_placing.h"

#include <map>

#include "base/parallel.h"
#include "level/trace/ray_caster.h"
#include "level/trace/sampling.h"

namespace lt {
namespace {

/// How far a lamp looks for the surfaces that tell its area.
constexpr float kLookAround = 3;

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

/// The area of the surfaces that a lamp sees with no portal on the way: its own if that is among them.
AreaId areaInView(const PlacedLamp& lamp, const RayCaster& surfaces, const RayCaster& portals) {
    constexpr int kRays = 128;
    constexpr int kMaxLead = 4;  // by which another area's surfaces may outnumber those of its own
    std::map<AreaId, int> votes{{lamp.area, 0}};
    std::vector<RayCaster::PortalCrossing> crossings;
    Random random{seedAt(lamp.shape.position)};
    for (int i = 0; i < kRays; ++i) {
        const vec3 direction = randomDirection(random);
        const vec3 from = lamp.shape.position + direction * kLampRadius;
        const Hit hit = surfaces.trace(from, direction, random.bits(), kLookAround);
        if (hit.kind != Hit::Kind::Front) continue;
        crossings.clear();
        portals.addPortalCrossings(from, direction, hit.distance, crossings);
        if (crossings.empty()) ++votes[hit.place.area];
    }
    const auto [most, count] = *std::ranges::max_element(votes, {}, &std::pair<const AreaId, int>::second);
    return count > kMaxLead * votes[lamp.area] ? most : lamp.area;
}

/// Lamps sit in niches, recesses and ceilings, which volumes often leave out. Like a surface, such a lamp belongs to
/// the air that it can see.
void findAreasOfRecessed(const Level& level, std::vector<PlacedLamp>& lamps) {
    const AreaMap& map = *level.areas;
    std::vector<PlacedLamp*> doubtful;
    std::vector<Box> around;
    for (PlacedLamp& lamp : lamps) {
        const vec3 point = lamp.shape.position;
        const Box box = Box{point, point}.grown(kLookAround);
        if (lamp.isDirectional() || !map.partTree().any(box) || map.portalAt(point) != kNoPortal) continue;
        doubtful.push_back(&lamp);
        around.push_back(box);
    }
    if (doubtful.empty()) return;
    const BoxTree tree{around};
    const auto near = [&](const std::vector<Facet>& facets) {
        return parallelCollect<Facet>(facets.size(), 4096, [&](size_t i, std::vector<Facet>& kept) {
            if (tree.any(triangleOf(facets[i]).bounds())) kept.push_back(facets[i]);
        });
    };
    const std::vector<Facet> facets = near(level.facets);
    const std::vector<Facet> portalFaces = near(level.portalFaces);
    const RayCaster surfaces{facets, level.cuts};
    const RayCaster portals{portalFaces};
    parallelFor(doubtful.size(), [&](size_t i) { doubtful[i]->area = areaInView(*doubtful[i], surfaces, portals); });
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
    findAreasOfRecessed(level, lamps);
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
