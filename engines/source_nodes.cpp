#include "engines/source_nodes.h"

#include <glm/gtc/type_ptr.hpp>
#include <nlohmann/json.hpp>
#include <set>

#include "level/zoning/doors.h"

namespace lt {

Json describeSource(const Level& level) {
    const Scene& scene = *level.scene;
    const auto inFile = [&](int node) { return scene.nodes[node].indexInFile; };
    std::set<int> undrawn, skies, shadowless;
    for (const Node& node : scene.nodes)
        if (node.indexInFile >= 0) undrawn.insert(node.indexInFile);
    for (const Instance& instance : scene.instances) {
        undrawn.erase(inFile(instance.node));
        if (instance.role == Role::Sky) skies.insert(inFile(instance.node));
        if (!instance.castsShadow) shadowless.insert(inFile(instance.node));
    }
    Json lamps = Json::array();
    for (const Lamp& lamp : scene.lamps) {
        lamps.push_back({{"node", inFile(lamp.node)},
                         {"intensity", maxOf(lamp.intensity)},
                         {"range", lamp.range},
                         {"group", scene.lampGroups[lamp.group]}});
        if (!lamp.castsShadow) shadowless.insert(inFile(lamp.node));
    }
    Json materials = Json::array();
    for (const Material& material : scene.materials) {
        Json& carried = materials.emplace_back(Json::object());
        if (material.isSeeThrough) carried["clear"] = true;
        if (material.emissive != vec3{0}) carried["group"] = scene.lampGroups[material.lampGroup];
    }
    Json rooms = Json::array();
    for (const MovingRoom& room : level.movingRooms) {
        std::set<int> riders;
        for (const Instance& instance : room.level->scene->instances) riders.insert(inFile(instance.node));
        rooms.push_back({{"node", inFile(room.node)}, {"riders", riders}});
    }
    return {{"movingRooms", rooms},     {"scale", scene.scale}, {"undrawn", undrawn},    {"skies", skies},
            {"shadowless", shadowless}, {"lamps", lamps},       {"materials", materials}};
}

Json describeSwings(const Level& level, size_t door) {
    constexpr int kSteps = 16;
    const Scene& scene = *level.scene;
    const Leaves& leaves = level.leaves[door];
    std::map<int, Json> poses;
    DoorDriver driver{level};
    for (int step = 0; step <= kSteps && leaves.isAnimated; ++step) {
        Pose pose = restPose(scene);
        driver.chosen[door] = float(step) / kSteps;
        driver.drive(pose);
        for (const size_t leaf : leaves.instances) {
            const int node = scene.instances[leaf].node;
            dmat4 matrix = pose.worldFromNode[node];
            matrix[3] += glm::dvec4{scene.origin, 0};
            poses[node][step] = std::vector<double>(value_ptr(matrix), value_ptr(matrix) + 16);
        }
    }
    Json swings = Json::array();
    for (const auto& [node, matrices] : poses)
        swings.push_back({{"node", scene.nodes[node].indexInFile}, {"poses", matrices}});
    return swings;
}

}  // namespace lt
