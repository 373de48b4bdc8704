#include "engines/movers.h"

#include <nlohmann/json.hpp>
#include <set>

#include "level/lights/moving_panes.h"
#include "level/lights/openings.h"

namespace lt {
namespace {

bool glowsAndMoves(const Scene& scene, const Instance& instance) {
    return (instance.role == Role::Dynamic || instance.role == Role::Character) &&
           std::ranges::any_of(scene.meshes[instance.mesh].primitives, [&](const Primitive& primitive) {
               return scene.materials[primitive.material].emissive != vec3{0};
           });
}

}  // namespace

std::vector<Mover> findMovers(const Scene& scene) {
    if (scene.carrier) return {};
    std::set<int> animated;
    for (const Animation& animation : scene.animations)
        for (const Channel& channel : animation.channels) animated.insert(channel.node);
    std::vector<Mover> movers;
    for (size_t i = 0; i < scene.instances.size(); ++i) {
        const Instance& instance = scene.instances[i];
        if (!hasMovingPanes(scene, instance) && !glowsAndMoves(scene, instance)) continue;
        // All that one animated node carries is one mover.
        int node = instance.node;
        while (node >= 0 && !animated.contains(node)) node = scene.nodes[node].parent;
        if (node < 0) node = instance.node;
        auto mover = std::ranges::find(movers, node, &Mover::node);
        if (mover == movers.end()) mover = movers.insert(mover, {node});
        mover->instances.push_back(i);
    }
    return movers;
}

Json describeSunOnWay(const Tracer& tracer, size_t room, const RenderSettings& settings) {
    constexpr int kSteps = 1024;
    constexpr float kSpacing = 0.25f;  // metres
    const Level& level = tracer.level();
    const Level& own = *level.movingRooms[room].level;
    const Daylight day = daylightOf(settings, level.sun);
    const std::vector<PortalId> openings = openingsOf(*own.areas);
    Json way = Json::array();
    std::vector<vec3> points;
    for (int step = 0; step <= kSteps && day.hasSun() && !openings.empty(); ++step) {
        const Pose pose = poseAt(*level.scene, double{animationSeconds(*level.scene)} * step / kSteps);
        const Ride ride = ridesIn(level, pose)[room];
        const vec3 middle = ride.worldFromRest * vec4{own.bounds.centre(), 1};
        if (std::ranges::any_of(points, [&](vec3 point) { return distance(point, middle) < kSpacing; })) continue;
        points.push_back(middle);
        Json shares = Json::array();
        for (size_t portal = 0; portal < own.areas->portals().size(); ++portal) {
            const bool isOpening = std::ranges::count(openings, portal) > 0;
            const vec3 share = isOpening ? sunOnOpening(tracer, day, ride, PortalId(portal)) : vec3{0};
            shares.push_back({share.r, share.g, share.b});
        }
        way.push_back({{"at", {middle.x, middle.y, middle.z}}, {"shares", shares}});
    }
    return way;
}

}  // namespace lt
