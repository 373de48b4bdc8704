#include "engines/movers.h"

#include <nlohmann/json.hpp>

#include "level/lights/openings.h"

namespace lt {
namespace {

/// Those that move a pane or an emissive surface.
std::set<int> jointsToFollow(const Scene& scene) {
    std::set<int> joints;
    for (const Instance& instance : scene.instances) {
        if (instance.role != Role::Dynamic && instance.role != Role::Character) continue;
        for (const Primitive& primitive : scene.meshes[instance.mesh].primitives) {
            const Material& material = scene.materials[primitive.material];
            if (material.emissive == vec3{0} && !(instance.castsShadow && material.filtersLight())) continue;
            for (size_t i = 0; i < primitive.indices.size(); i += 3)
                joints.insert(jointOf(scene, instance, primitive, i).node);
        }
    }
    return joints;
}

}  // namespace

std::vector<Mover> findMovers(const Scene& scene) {
    if (scene.carrier) return {};
    std::set<int> animated;
    for (const Animation& animation : scene.animations)
        for (const Channel& channel : animation.channels) animated.insert(channel.node);
    std::vector<Mover> movers;
    for (const int joint : jointsToFollow(scene)) {
        // All that one animated node carries is one mover.
        int node = joint;
        while (node >= 0 && !animated.contains(node)) node = scene.nodes[node].parent;
        if (node < 0) node = joint;
        auto mover = std::ranges::find(movers, node, &Mover::node);
        if (mover == movers.end()) mover = movers.insert(mover, {node});
        mover->joints.insert(joint);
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
