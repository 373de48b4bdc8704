#include "engines/source_nodes.h"

#include <glm/gtc/type_ptr.hpp>
#include <nlohmann/json.hpp>
#include <set>

#include "level/zoning/doors.h"
#include "scene/gltf/lamp_json.h"

namespace lt {

namespace {

/// The triangles that are part of a lamp's fitting, by node and primitive.
Json describeFittings(const Level& level) {
    const Scene& scene = *level.scene;
    Json fittings = Json::array();
    for (size_t i = 0; i < scene.instances.size() && !level.fittings.empty(); ++i) {
        const Instance& instance = scene.instances[i];
        const std::vector<Primitive>& primitives = scene.meshes[instance.mesh].primitives;
        std::vector<std::vector<uint>> triangles(primitives.size());
        for (uint p = 0; p < primitives.size(); ++p)
            for (uint first = 0; first < primitives[p].indices.size(); first += 3)
                if (level.fittings.ofTriangle(i, p, first) != 0) triangles[p].push_back(first / 3);
        if (std::ranges::all_of(triangles, &std::vector<uint>::empty)) continue;
        fittings.push_back({{"node", scene.nodes[instance.node].indexInFile},
                            {"name", scene.nodeName(instance.node)},

                            {"triangles", triangles}});
    }
    return fittings;
}

}  // namespace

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
        const Node& node = scene.nodes[lamp.node];
        lamps.push_back({{"node", node.indexInFile},
                         {"intensity", maxOf(lamp.intensity)},
                         {"range", lamp.range},
                         {"group", scene.lampGroups[lamp.group]},
                         {"castsShadow", lamp.castsShadow},
                         {"light", lightOf(lamp, 1, 1)}});
        if (!lamp.castsShadow && node.indexInFile >= 0) shadowless.insert(node.indexInFile);
        if (node.indexInFile >= 0) continue;
        lamps.back()["added"] = nodeOf(node);
        if (node.parent >= 0) lamps.back()["added"]["parent"] = inFile(node.parent);
    }
    Json materials = Json::array();
    for (const Material& material : scene.materials) {
        Json& carried = materials.emplace_back(Json::object());
        if (material.isSeeThrough) carried["clear"] = true;
        if (material.emissive != vec3{0}) carried["group"] = scene.lampGroups[material.lampGroup];
    }
    Json rooms = Json::array();
    for (const MovingRoom& room : level.movingRooms) rooms.push_back({{"node", inFile(room.node)}});
    return {{"movingRooms", rooms},
            {"scale", scene.scale},
            {"undrawn", undrawn},
            {"skies", skies},
            {"shadowless", shadowless},
            {"lamps", lamps},
            {"fittings", describeFittings(level)},
            {"materials", materials}};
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
