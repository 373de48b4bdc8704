// Other people's glTF, files as people save them, and bad files.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "scene/gltf/gltf_container.h"
#include "scene/hints.h"
#include "scene/load.h"
#include "scene/pose.h"
#include "scene/scene_hash.h"
#include "tests/support/studio.h"
#include "tests/support/system.h"

namespace lt::test {
namespace {

namespace fs = std::filesystem;

bool anyHas(const std::vector<std::string>& lines, std::string_view part) {
    return std::ranges::any_of(lines, [&](const std::string& line) { return has(line, part); });
}

std::vector<Triangle> trianglesOf(const Scene& scene) {
    std::vector<Triangle> all;
    const Pose pose = restPose(scene);
    for (const Instance& instance : scene.instances) {
        for (const Primitive& p : scene.meshes[instance.mesh].primitives) {
            const std::vector<Vertex> v = posedVertices(scene, instance, p, pose);
            for (size_t i = 0; i < p.indices.size(); i += 3)
                all.push_back({{v[p.indices[i]].position, v[p.indices[i + 1]].position, v[p.indices[i + 2]].position}});
        }
    }
    return all;
}

float surfaceOf(const Scene& scene) {
    float sum = 0;
    for (const Triangle& triangle : trianglesOf(scene)) sum += triangle.area();
    return sum;
}

/// A cube of 1 m as a .gltf, with its data in "data/a b.bin".
struct LooseFile {
    LooseFile() {
        GltfWriter scene;
        scene.part("cube", block({vec3{0}, vec3{1}}), scene.material({}));
        GltfContainer packed = readContainer(save(scene), false);
        root = packed.root;
        data = packed.binary;
        root["buffers"][0]["uri"] = "data/a%20b.bin";
    }
    const fs::path& write(const char* patch = "[]") const {
        writeFileAtomically(path.parent_path() / "data/a b.bin", data);
        writeFileAtomically(path, root.patch(Json::parse(patch)).dump(1));
        return path;
    }
    const fs::path& with(const std::string& pointer, const std::string& value) const {
        return write(fmt::format(R"([{{"op": "add", "path": "{}", "value": {}}}])", pointer, value).c_str());
    }
    std::string refusalWith(const std::string& pointer, const std::string& value) const {
        return refusal([&] { open(with(pointer, value)); });
    }

    fs::path path = scratch("level/scene.gltf");
    Json root;
    std::string data;
};

}  // namespace

TEST_CASE("every public test file loads and its packings agree") {
    const auto folder = corpus("gltf-tests");
    if (!folder) return;
    std::map<std::string, std::pair<size_t, float>> byName;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator{*folder}) {
        const fs::path& path = entry.path();
        if (path.extension() != ".gltf" && path.extension() != ".glb") continue;
        INFO(path);
        const std::string name = path.stem().string();
        if (name == "Compatibility_04" || name == "Compatibility_05") {
            CHECK(has(refusal([&] { loadScene(path); }),
                      name.ends_with('4') ? "2.1" : "FAKE_materials_quantumRendering"));
            continue;
        }
        const Level level = open(path);
        const std::pair size{level.scene->triangleCount(), surfaceOf(*level.scene)};
        const auto first = byName.try_emplace(name, size).first->second;
        CHECK(size.first == first.first);
        CHECK_THAT(size.second, withinFraction(first.second, 0.01));
        CHECK((size.first > 0 || anyHas(level.warnings, "points or lines")));
    }
    CHECK(byName.size() > 80);
    // The strips, fans and lists of one square, with and without indices.
    for (const char* number : {"04", "05", "06", "11", "12", "13", "14", "15"})
        CHECK(byName.at(std::string{"Mesh_PrimitiveMode_"} + number) == std::pair{size_t{2}, 1.0f});
    CHECK(byName.at("Box") == std::pair{size_t{12}, 6.0f});
    CHECK(byName.at("SimpleInstancing").first == size_t{125} * 12);
}

TEST_CASE("a mirrored solid is still solid and is drawn from outside") {
    GltfWriter scene;
    scene.patch(card(scene, "mirrored", {vec3{-1}, vec3{1}}, 0.5f), R"({"scale": [-1, 1, 1]})");
    Studio studio{scene};
    CHECK(!studio.tracer.isAir(-vec3{studio.level.scene->origin}));
    CHECK_THAT(studio.draw({.camera = studio.aimed({0, 0, 5}, vec3{0})}).at({80, 45}), within(0.5, 0.01));
    CHECK(studio.draw({.camera = studio.aimed(vec3{0}, {0, 0, 5})}).at({80, 45}) == 0);
}

TEST_CASE("a point lamp falls with the square of its distance") {
    const auto floorUnder = [](float height) {
        GltfWriter scene;
        scene.part("floor", block({{-5, -1, -5}, {5, 0, 5}}), -1);
        scene.root()["extensions"] =
            Json::parse(R"({"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 100}]}})");
        scene.tag(scene.node("lamp", {{0, height, 0}}), "KHR_lights_punctual", R"({"light": 0})");
        Studio studio{scene};
        return studio.draw({.camera = studio.aimed({0, 2, 2}, vec3{0})}).at({80, 45});
    };
    REQUIRE(floorUnder(2) > 0);
    CHECK_THAT(floorUnder(1) / floorUnder(2), withinFraction(4, 0.03));
}

TEST_CASE("a file gives the same scene however it was saved") {
    const LooseFile file;
    const uint64_t clean = hashScene(loadScene(file.write()));
    for (const char* uri : {R"("data/a b.bin")", R"("data\\a b.bin")", R"("./data/a%20b.bin")"})
        CHECK(hashScene(loadScene(file.with("/buffers/0/uri", uri))) == clean);
    std::string text = "\xEF\xBB\xBF";
    for (const char c : readFile(file.write())) text += c == '\n' ? std::string{"\r\n"} : std::string{c};
    const fs::path windows = file.path.parent_path() / "Дом 100%.GLTF";
    writeFileAtomically(windows, text);
    CHECK(hashScene(loadScene(windows)) == clean);
}

TEST_CASE("what is lacking is refused or warned of by name") {
    LooseFile file;
    CHECK(has(file.refusalWith("/extensionsRequired", R"(["ACME_foam"])"), "ACME_foam"));
    CHECK(has(file.refusalWith("/asset/version", R"("1.0")"), "1.0"));
    CHECK(has(file.refusalWith("/buffers/0/uri", R"("gone.bin")"), "gone.bin"));
    const Scene optional = loadScene(file.with("/extensionsUsed", R"(["ACME_foam", "ACME_foam"])"));
    CHECK((optional.warnings.size() == 1 && has(optional.warnings[0], "ACME_foam")));
    file.root["textures"] = Json::parse(R"([{"source": 0}])");
    file.root["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = {{"index", 0}};
    const Level untextured = open(file.with("/images", R"([{"uri": "gone.png"}])"));
    CHECK((anyHas(untextured.warnings, "gone.png") && untextured.scene->triangleCount() == 12));
}

TEST_CASE("a scene reads nothing outside its folder unless the user allows it") {
    needShell();
    const LooseFile file;
    const fs::path outside = file.path.parent_path().parent_path() / "outside.bin";
    writeFileAtomically(outside, file.data);
    fs::create_symlink(outside, file.write().parent_path() / "link.bin");
    for (const std::string& uri : {std::string{"../outside.bin"},
                                   {"%2e%2e/outside.bin"},
                                   {"link.bin"},
                                   outside.string(),
                                   "file://" + outside.string()}) {
        CHECK(has(file.refusalWith("/buffers/0/uri", Json(uri).dump()), "scene.outsideFiles=true"));
        CHECK(loadScene(file.path, {.outsideFiles = true}).triangleCount() == 12);
    }
    CHECK(has(file.refusalWith("/buffers/0/uri", R"("https://assets.invalid/a.bin")"), "no network"));
    writeFileAtomically(file.path.parent_path() / "scene.lighttight.json",
                        R"({"settings": {"scene.outsideFiles": true}})");
    CHECK(has(refusal([&] { sceneSettings(file.path); }), "--set"));
}

TEST_CASE("a damaged or endless scene is refused with its cause") {
    LooseFile file;
    CHECK(has(file.refusalWith("/accessors/0/byteOffset", "4000"), "past the end"));
    CHECK(has(file.refusalWith("/meshes/0/primitives/0/material", "7"), "material 7"));
    CHECK(has(file.refusalWith("/nodes/0/translation", R"([0, "2", 0])"), "/nodes/0/translation/1 is no number"));
    CHECK(has(file.refusalWith("/nodes/0/children", "[0]"), "under itself"));
    CHECK(has(file.refusalWith("/nodes/0/scale", "[1e9, 1, 1]"), "scene.scale"));
    CHECK(has(file.refusalWith("/accessors/0/count", "2000000000"), "split the level"));
    CHECK(has(file.refusalWith("/extras", std::string(300, '[') + std::string(300, ']')), "nests"));
    const float notANumber = NAN;
    std::memcpy(file.data.data(), &notANumber, sizeof notANumber);
    CHECK(has(refusal([&] { open(file.write()); }), "not a number"));
}

TEST_CASE("a chain of 100000 nodes loads", "[slow]") {
    constexpr int kDepth = 100'000;
    LooseFile file;
    Json& nodes = file.root["nodes"];
    for (int i = 0; i < kDepth; ++i) nodes.push_back({{"children", {i}}, {"translation", {0.001, 0, 0}}});
    file.root["scenes"][0]["nodes"] = {kDepth};
    const Scene scene = loadScene(file.write());
    CHECK_THAT(scene.bounds.min.x + scene.origin.x, within(100, 1e-3));
}

TEST_CASE("an export that looks wrong gets a hint") {
    const Box room{{0, 0, 0}, {4, 2.8f, 4}};
    GltfWriter scene;
    scene.part("walls", shell(room, 0.2f), scene.material({.name = "chalk", .color = vec3{1}}));
    const fs::path path = save(scene);
    CHECK(anyHas(exportHints(loadScene(path)), "no tags"));
    CHECK(anyHas(exportHints(loadScene(path)), "'chalk' is pure white"));
    CHECK(anyHas(loadScene(path, {.scale = 100}).warnings, "scene.scale=1"));
    CHECK(loadScene(path).warnings.empty());
    scene.node("VIS_hall");
    CHECK(anyHas(exportHints(loadScene(save(scene))), "unscaled Empty"));
    GltfWriter clean;
    clean.part("walls", shell(room, 0.2f), clean.material({}));
    clean.area("hall", room);
    CHECK(exportHints(loadScene(save(clean))).empty());
}

}  // namespace lt::test
