#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/text.h"
#include "scene/gltf/export.h"
#include "scene/load.h"
#include "scene/pose.h"
#include "scene/scene_hash.h"
#include "tests/support/support.h"

namespace lt::test {
namespace {

bool warnsOf(const Level& level, std::string_view part) {
    return std::ranges::any_of(level.warnings, [&](const std::string& warning) { return has(warning, part); });
}

}  // namespace

TEST_CASE("a shape is a box or a concave footprint or a mesh") {
    GltfWriter scene;
    scene.part("ground", block({{-20, -1, -20}, {20, -0.5f, 20}}), -1);
    CHECK(open(scene).areas->names() == std::vector<std::string>{"exterior"});
    scene.area("box", {{-6, 0, 0}, {-4, 2, 2}});
    scene.tag(scene.node("ell"), "LT_vis_area",
              R"({"footprint": [[0, 0], [4, 0], [4, 1], [1, 1], [1, 4], [0, 4]], "height": 2})");
    scene.tag(scene.part("two boxes", block({{8, 0, 0}, {9, 1, 1}}).add(Box{{11, 0, 0}, {12, 1, 1}}), -1),
              "LT_vis_area", R"({"mesh": 1, "name": "pair"})");
    scene.area("inner", {{-5.4f, 0.6f, 0.6f}, {-4.6f, 1.4f, 1.4f}});
    const Level level = open(scene);
    CHECK(areaAt(level, {-5.8, 1, 1}) == "box");
    CHECK(areaAt(level, {-5, 1, 1}) == "inner");
    CHECK(areaAt(level, {0.5, 1, 3.5}) == "ell");
    CHECK(areaAt(level, {3, 1, 3}) == "exterior");
    CHECK(areaAt(level, {11.5, 0.5, 0.5}) == "pair");
    CHECK(areaAt(level, {10, 0.5, 0.5}) == "exterior");
    CHECK(level.scene->triangleCount() == 12);
}

TEST_CASE("names and extras tag a scene") {
    GltfWriter scene;
    const int stone = scene.material({});
    scene.patch(scene.node("VIS_hall"), R"({"extras": {"cellSize": "0.5"}})");
    scene.part("VIS_hall.001", block({{1, -1, -1}, {3, 1, 1}}), -1);
    scene.part("vis_hall", block({{10, -1, -1}, {12, 1, 1}}), -1);
    scene.patch(scene.part("PORTAL_door", block({{-1.1f, -0.5f, -0.5f}, {-0.9f, 0.5f, 0.5f}}), stone),
                R"({"extras": {"open": 0}})");
    scene.patch(scene.node("SCENEBOX_dim"), R"({"extras": {"exposure": 2, "tint": "[1, 0.5, 0]"}})");
    scene.part("Portal_Arch", block({{20, 0, 0}, {21, 1, 1}}), stone);
    scene.part("UCX_arch", block({{20, 0, 0}, {21, 1, 1}}), stone);
    const Level level = open(scene);
    CHECK(level.areas->names() == std::vector<std::string>{"exterior", "hall", "hall 2"});
    CHECK(areaAt(level, {2.5, 0, 0}) == "hall");
    CHECK(level.cellSizes[1] == 0.5f);
    REQUIRE(level.areas->portals().size() == 1);
    CHECK((level.areas->portals()[0].joinsAreas() && !level.areas->portals()[0].open));
    CHECK((level.scene->sceneBoxes.at(0).look.tint == vec3{1, 0.5f, 0}));
    CHECK(level.scene->triangleCount() == 12);
    CHECK(warnsOf(level, "Portal_Arch"));
}

TEST_CASE("a volume named in small letters stays one when it is edited or removed or exported") {
    const Box room{{0, 0, 0}, {4, 3, 4}};
    GltfWriter scene;
    scene.part("walls", shell(room, 0.2f), -1);
    const size_t triangles = loadScene(save(scene)).triangleCount();
    scene.part("vis_hall", block(room), -1);
    const std::filesystem::path path = save(scene);
    const std::filesystem::path exported = scratch("exported.glb");
    for (const Json& tag : {Json{{"cellSize", 0.5}}, Json{}}) {
        SideFile side;
        side.nodes["vis_hall"]["LT_vis_area"] = tag;
        exportScene({path, {}}, side, exported, TagStyle::Extensions);
        for (const Scene& edited : {SceneFile{path, {}}.tagged(side), loadScene(exported)}) {
            CHECK(edited.triangleCount() == triangles);
            REQUIRE(edited.areas.size() == (tag.is_null() ? 0 : 1));
            if (!tag.is_null()) CHECK((edited.areas[0].volume.name == "hall" && edited.areas[0].cellSize == 0.5f));
        }
    }
}

TEST_CASE("the side file overrides the scene") {
    GltfWriter scene;
    scene.area("hall", {{0, 0, 0}, {2, 2, 2}});
    scene.area("gone", {{5, 0, 0}, {7, 2, 2}});
    const std::filesystem::path path = save(scene);
    const uint64_t before = hashScene(loadScene(path));
    writeFileAtomically(path.parent_path() / "scene.lighttight.json",
                        "\xEF\xBB\xBF"
                        R"({"settings": {"bake": {"cellSize": 2}},
        "nodes": {"hall": {"LT_vis_area": {"name": "lobby", "celSize": 1}}, "gone": {"LT_vis_area": null}},
        "volumes": [{"name": "shed", "translation": [10, 1, 1], "LT_vis_area": {"box": [2, 2, 2]}}]})");
    const Level level = open(path);
    CHECK(level.areas->names() == std::vector<std::string>{"exterior", "lobby", "shed"});
    CHECK(sceneSettings(path).bake.cellSize == 2);
    CHECK(warnsOf(level, "did you mean 'cellSize'"));
    CHECK(nearestWord("opne", {"name", "open"}) == "open");
    CHECK(hashScene(*level.scene) != before);
}

TEST_CASE("bad tags are refused by file and node") {
    const auto refused = [](const char* extension, const char* keys) {
        GltfWriter scene;
        scene.area("hall", {{0, 0, 0}, {2, 2, 2}});
        scene.volume(extension, "culprit", {{1.9f, 0, 0}, {2.1f, 1, 1}}, keys);
        const std::string message = refusal([&] { open(scene); });
        INFO(message);
        CHECK((has(message, "scene.glb") && has(message, "culprit") && !has(message, "\n")));
        return message;
    };
    CHECK(has(refused("LT_portal", R"({"joins": ["hal", "exterior"]})"), "did you mean 'hall'"));
    CHECK(has(refused("LT_vis_area", R"({"cellSize": 20})"), "0.25"));
    CHECK(has(refused("LT_scene_box", R"({"bloom": "lots"})"), "bloom"));
}

TEST_CASE("a file that is cut anywhere is refused") {
    GltfWriter scene;
    scene.part("cube", block({vec3{0}, vec3{1}}), -1);
    const std::filesystem::path path = save(scene);
    const std::string bytes = readFile(path);
    for (size_t length = 0; length < bytes.size(); length += 7) {
        writeFileAtomically(path, bytes.substr(0, length));
        CHECK(has(refusal([&] { loadScene(path); }), "scene.glb"));
    }
}

TEST_CASE("animations interpolate as glTF says and make nodes dynamic") {
    GltfWriter scene;
    const auto mover = [&](const char* interpolation, const std::vector<vec4>& values) {
        scene.animate(scene.part(interpolation, block({vec3{-1}, vec3{1}}), -1), "translation", {0, 2}, values,
                      interpolation);
    };
    mover("LINEAR", {vec4{0}, vec4{4}});
    mover("STEP", {vec4{0}, vec4{4}});
    mover("CUBICSPLINE", {vec4{0}, vec4{0}, vec4{1}, vec4{0}, vec4{4}, vec4{0}});
    scene.animate(scene.part("keyed but still", block({vec3{-1}, vec3{1}}), -1), "translation", {0, 2},
                  {vec4{0}, vec4{0}});
    const Scene loaded = loadScene(save(scene));
    const Pose pose = poseAt(loaded, 0.5);
    const auto xOf = [&](int instance, const Pose& at) {
        return at.worldFromNode[loaded.instances[instance].node][3].x + loaded.origin.x;
    };
    CHECK_THAT(xOf(0, pose), within(1, 1e-5));
    CHECK_THAT(xOf(1, pose), within(0, 1e-5));
    CHECK_THAT(xOf(2, pose), within(2 * (0.015625 - 0.125 + 0.25) + 4 * (3 * 0.0625 - 2 * 0.015625),
                                    1e-5));                    // Hermite's basis at a quarter
    CHECK_THAT(xOf(0, poseAt(loaded, 2.5)), within(4, 1e-5));  // it is no cycle, so it stops
    CHECK(loaded.instances[0].role == Role::Dynamic);
    CHECK(loaded.instances[3].role == Role::Static);
}

TEST_CASE("morph targets move vertices by their animated weights") {
    GltfWriter scene;
    const int node = scene.part("cube", block({vec3{-1}, vec3{1}}), -1);
    Json& primitive = scene.root()["meshes"][0]["primitives"][0];
    primitive["targets"] =
        Json::array({{{"POSITION", primitive["attributes"]["POSITION"]}}});  // a weight of 1 doubles it
    scene.animate(node, "weights", {0, 1}, {vec4{0}, vec4{1}});
    const Scene loaded = loadScene(save(scene));
    CHECK_THAT(
        std::abs(posedVertices(loaded, loaded.instances[0], loaded.meshes[0].primitives[0], poseAt(loaded, 0.5))[0]
                     .position.x),
        within(1.5, 1e-5));
}

TEST_CASE("a texture sets the albedo and a mask cuts holes") {
    GltfWriter scene;
    Image halves{2, 1};
    halves.channels = {0, 188, 0, 255, 0, 0, 0, 0};  // half green, and nothing
    const int material = scene.material(
        {.color = vec3{1}, .colorMap = scene.texture(halves), .mapMetres = 4, .more = R"({"alphaMode": "MASK"})"});
    scene.part("leaf", sheet({{0, 0, 0}, {4, 0, 4}}, 1), material);
    const Level level = open(scene);
    const auto down = [&](float x) { return Tracer{level}.trace(vec3{x, 1, 1.3f} - vec3{level.scene->origin}, -kUp); };
    CHECK_THAT(down(1).albedo, within(0.7152 * 0.503, 0.005));
    CHECK(down(3).kind == Hit::Kind::Sky);
}

TEST_CASE("settings are checked by name and range") {
    Settings settings;
    applyAssignment(settings, "render.shutterTime=1/60");
    applyAssignment(settings, "bake.bounces=3");
    CHECK(settings.render.shutterTime == 1.0f / 60);
    CHECK(has(refusal([&] { applyAssignment(settings, "bake.celSize=1"); }), "did you mean 'bake.cellSize'"));
    for (const char* bad : {"bake.cellSize=9", "bake.cellSize=nan", "bake.bounces=1.5", "bake.generator=gpu",
                            "bake.visAreas=maybe", "bake.cellSize"})
        CHECK(has(refusal([&] { applyAssignment(settings, bad); }), "bake."));
    Settings copy;
    applySettings(copy, settingsToJson(settings), "settings.json");
    CHECK(settingsToJson(copy) == settingsToJson(settings));
}

}  // namespace lt::test
