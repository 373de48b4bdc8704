// What an export for an engine makes of a level. tests/engines runs the result in the engines.
#include <nlohmann/json.hpp>
#include <set>

#include "base/files.h"
#include "base/random.h"
#include "engines/glb/level_glb.h"
#include "engines/glb/surface_split.h"
#include "engines/place_numbers.h"
#include "engines/place_tree.h"
#include "scene/gltf/gltf_container.h"
#include "scene/pose.h"
#include "tests/support/session.h"

namespace lt::test {
namespace {

/// The path of the level's glTF for an engine.
std::filesystem::path exportedGlb(const std::filesystem::path& scene, const SceneSettings& settings = {}) {
    const Level level = open(scene, settings);
    std::filesystem::path file = scratch("level.glb");
    writeFileAtomically(file, encodeLevelGlb(SceneFile{scene, settings}, level, Tracer{level}));
    return file;
}

/// The edges that no other triangle has, bit for bit and the other way round.
size_t unmatchedEdgesOf(const std::vector<MeshPatch>& patches) {
    std::map<std::array<float, 6>, int> surplus;
    for (const MeshPatch& patch : patches) {
        for (int i = 0; i < 3; ++i) {
            const vec3 a = patch.corners[i].position;
            const vec3 b = patch.corners[(i + 1) % 3].position;
            ++surplus[{a.x, a.y, a.z, b.x, b.y, b.z}];
            --surplus[{b.x, b.y, b.z, a.x, a.y, a.z}];
        }
    }
    return std::ranges::count_if(surplus, [](const auto& edge) { return edge.second > 0; });
}

}  // namespace

TEST_CASE("a floor is split by area, with nothing lost and no T-junction") {
    for (const char* name : {"cases/three-rooms.gltf", "cases/three-rooms-turned-far.gltf"}) {
        const Level level = open(fixture(name));
        const Scene& scene = *level.scene;
        const auto floor =
            std::ranges::find(scene.instances, "floor", [&](const Instance& i) { return scene.nodeName(i.node); });
        REQUIRE(floor != scene.instances.end());
        std::vector<MeshPatch> all;
        std::vector<MeshPatch> ofOneRoom;
        std::map<AreaId, float> tops;
        for (const auto& [places, patches] :
             splitByPlace(level, Tracer{level}, InstanceId(floor - scene.instances.begin()), false)) {
            all.insert(all.end(), patches.begin(), patches.end());
            if (places[0] == 1) ofOneRoom = patches;
            for (const MeshPatch& p : patches)
                if (const Triangle t{{p.corners[0].position, p.corners[1].position, p.corners[2].position}};
                    places[0] != kHiddenPlace && t.normal().y > 0.9f)
                    tops[areaOfPlace(*level.areas, places[0])] += t.area();
        }
        CHECK(unmatchedEdgesOf(all) == 0);
        CHECK(unmatchedEdgesOf(ofOneRoom) > 0);  // the control
        // Each room is 3.8 m square, and the walls round it stand on 4.2 m.
        for (const AreaId room : {AreaId{1}, AreaId{2}, AreaId{3}})
            CHECK((tops[room] >= 3.8f * 3.8f && tops[room] < 4.2f * 4.2f));
    }
}

TEST_CASE("copies of a mesh that lie in one area each still share it in an export") {
    GltfWriter scene = house();
    const int first = scene.draw(scene.node("crate 0", {.translation = {1, 0, 1}}), block({vec3{0}, vec3{0.4f}}), -1);
    const Json mesh = scene.root()["nodes"][first]["mesh"];
    for (const auto& [name, x] : {std::pair{"crate 1", 6.0}, {"crate 2", -5.0}, {"crate 3", 3.9}})
        scene.patch(scene.node(name, {.translation = {x, 0, 1.8}}), Json{{"mesh", mesh}}.dump());
    std::map<std::string, Json> nodes;
    const Json root = readContainer(exportedGlb(save(scene)), false).root;
    for (const Json& node : root["nodes"]) nodes[node.value("name", "")] = node;
    for (const auto& [name, area] : {std::pair{"crate 0", "west"}, {"crate 1", "east"}, {"crate 2", "exterior"}}) {
        CHECK(nodes[name]["mesh"] == nodes["crate 0"]["mesh"]);
        CHECK(nodes[name]["extras"]["lighttight"]["area"] == area);
    }
    CHECK(nodes["crate 3"]["children"].size() >= 2);  // the control: it stands in the doorway
}

TEST_CASE("an export keeps a scene's size, lamps, cameras, skins and animations") {
    const std::filesystem::path shrine = assetPath("shrine/shrine.glb");
    const SceneSettings doubled{.scale = 2};
    const Scene before = loadScene(shrine, doubled);
    const Scene after = loadScene(exportedGlb(shrine, doubled));
    CHECK((after.areas.empty() && after.portals.empty() && after.sceneBoxes.empty()));
    CHECK(after.cameras.size() == before.cameras.size());
    CHECK(after.lamps.size() == before.lamps.size());
    CHECK(distance(after.bounds.size(), before.bounds.size()) < 0.001f);
    const auto skinnedBounds = [](const Scene& scene, double seconds) {
        Box box;
        for (const Instance& instance : scene.instances)
            for (const Primitive& primitive :
                 instance.skin < 0 ? std::vector<Primitive>{} : scene.meshes[instance.mesh].primitives)
                for (const Vertex& vertex : posedVertices(scene, instance, primitive, poseAt(scene, seconds)))
                    box.add(scene.origin + dvec3{vertex.position});
        return box;
    };
    CHECK(distance(skinnedBounds(after, 3).min, skinnedBounds(before, 3).min) < 0.001f);
    CHECK(distance(skinnedBounds(after, 3).min, skinnedBounds(before, 0).min) > 0.1f);  // the control: it moves
}

TEST_CASE("the tree of planes gives points in air their places") {
    constexpr int kPoints = 20000;
    for (const char* name :
         {"cases/three-rooms-short-volumes.gltf", "cases/three-rooms-turned-far.gltf", "cases/cottage.glb"}) {
        const Level level = open(fixture(name));
        const Tracer tracer{level};
        const AreaMap& map = *level.areas;
        PlaneTrees trees;
        const int root = addPlaceTree(trees, level, tracer);
        Box rooms;
        for (const AreaPart& part : map.parts()) rooms.add(part.shape.bounds().grown(0.5f));
        Random random{1};
        std::set<int> found;
        int wrongAreas = 0;
        int wrongBlends = 0;
        for (int i = 0; i < kPoints; ++i) {
            const vec3 point = mix(rooms.min, rooms.max, vec3{random.unit(), random.unit(), random.unit()});
            if (!tracer.isAir(point)) continue;
            const int number = trees.numberAt(root, point);
            const Place truth = map.placeAt(point);
            found.insert(number);
            wrongAreas += int(areaOfPlace(map, number) != truth.area);
            wrongBlends += int(number != placeNumber(map, truth));
        }
        INFO(name);
        CHECK(found.size() > map.names().size());  // every area, and doorways
        CHECK(wrongAreas == 0);
        // Where a portal sticks out of its wall, the doorway ends along the shadow of the opening, which is no fence.
        CHECK(wrongBlends < kPoints / 500);
    }
}

TEST_CASE("the viewer exports for an engine with the settings in force, once the bake is finished") {
    Session session{house(), true};
    const std::filesystem::path project = scratch("project");
    session.bench.live.settings.render.exposure = 1.5f;
    session.bench.rebake();
    session.bench.exportFor({Engine::Three, project});
    session.settle();
    CHECK(has(session.bench.message, "Exported " + (project / "index.html").string()));
    const Json data = readJsonFile(project / "levels" / session.path.stem() / "level.json");
    CHECK(data["exposure"] == 1.5);
    CHECK(data["areas"].size() == 4);

    session.bench.exportFor({Engine::Godot, session.path});
    session.settle();
    CHECK(has(session.bench.message, "it is a file"));
}

}  // namespace lt::test
