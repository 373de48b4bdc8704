// What exporters write, and what the glTF specifications say of it.
#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/text.h"
#include "scene/gltf/export.h"
#include "scene/gltf/gltf_container.h"
#include "scene/hints.h"
#include "scene/scene_hash.h"
#include "scene/tags/volume_edits.h"
#include "tests/support/studio.h"

namespace lt::test {
namespace {

std::filesystem::path input(const std::string& name) {
    return fixture("inputs/" + name);
}

/// A copy of a .gltf with one value set, or with none removed.
std::filesystem::path changed(const std::filesystem::path& source, const std::string& pointer, const Json& value = {}) {
    const std::filesystem::path path = scratch("changed.gltf");
    const Json patch{{"op", value.is_null() ? "remove" : "add"}, {"path", pointer}, {"value", value}};
    writeFileAtomically(path, readJsonFile(source).patch(Json::array({patch})).dump());
    return path;
}

/// The linear green in the middle of a picture, with only a low sun from +x and +z.
float middleOf(const std::filesystem::path& path, vec3 target = vec3{0}) {
    Studio studio{open(path)};
    studio.settings = {.sunAzimuth = 135, .sunElevation = 10, .sunIntensity = 1, .skyIntensity = 0, .shadowSize = 256};
    studio.draw({.camera = studio.aimed(target + vec3{0, 0, 3}, target)});
    return studio.renderer.readValues().at(80, 45)[1];
}

/// A room whose roof is a sheet with the material, across which its maps lie once.
GltfWriter roofed(const std::string& material, const Image& map) {
    GltfWriter scene = onGround(shell(kAir, 0.2f, {{{0, 3, 0}, {4, 4, 4}}}));
    const int texture = scene.texture(map);
    REQUIRE(texture == 0);
    scene.part("roof", sheet({{-0.1f, 3, -0.1f}, {4.1f, 3, 4.1f}}, 1),
               scene.material({.color = vec3{1}, .doubleSided = true, .mapMetres = 4, .more = material}));
    return scene;
}

/// The fraction of the sky straight above the room's floor that shows.
float openFraction(const GltfWriter& scene) {
    const Level level = open(scene);
    float blocked = 0;
    for (const Facet& facet : level.geometry->facets)
        if (level.scene->nodeName(
                level.scene
                    ->instances[level.geometry->surfaceOf(FacetId(&facet - level.geometry->facets.data())).instance]
                    .node) == "roof")
            blocked += triangleOf(facet).area() * float(facet.bits >> 16 & 255) / 255;
    return 1 - blocked / (4.2f * 4.2f);
}

/// Its left half has one value in all channels, and its right half the other.
Image halves(uint8_t left, uint8_t right) {
    Image image{16, 16};
    for (size_t i = 0; i < image.channels.size(); ++i) image.channels[i] = i / 4 % 16 < 8 ? left : right;
    return image;
}

}  // namespace

TEST_CASE("hidden nodes and Godot's helper meshes are left out and a hidden volume still counts") {
    GltfWriter scene;
    const Shape cube = block({vec3{0}, vec3{1}});
    const char* hidden = R"({"visible": false})";
    for (const char* name :
         {"a-colonly", "a-convcolonly", "b_convcolonly.001", "a-occonly2", "floor-navmesh", "x-noimp"})
        scene.part(name, cube, -1);
    const int group = scene.node("group");
    scene.tag(group, "KHR_node_visibility", hidden);
    scene.tag(scene.draw(scene.node("child", {}, group), cube, -1), "KHR_node_visibility", R"({"visible": true})");
    scene.tag(scene.part("VIS_room", cube, -1), "KHR_node_visibility", hidden);
    scene.root()["extensionsRequired"] = {"KHR_node_visibility"};
    CHECK(loadScene(save(scene)).triangleCount() == 0);
    CHECK(loadScene(save(scene)).areas.size() == 1);
    for (const char* drawn : {"wall-col", "wall-convcol", "wall-occ", "stone_noimpact"}) scene.part(drawn, cube, -1);
    CHECK(loadScene(save(scene)).triangleCount() == 48);
}

TEST_CASE("specular-glossiness gives the same non-metal and the same gold") {
    const auto read = [](const char* factors) {
        GltfWriter scene;
        scene.part("cube", block({vec3{0}, vec3{1}}), scene.material({}));
        scene.root()["materials"][0] = {
            {"extensions", {{"KHR_materials_pbrSpecularGlossiness", Json::parse(factors)}}}};
        return loadScene(save(scene)).materials[0];
    };
    const Material paint = read(
        R"({"diffuseFactor": [0.2, 0.4, 0.6, 1], "specularFactor": [0.04, 0.04, 0.04], "glossinessFactor": 0.25})");
    CHECK(distance(paint.baseColor, vec4{0.2f, 0.4f, 0.6f, 1}) < 1e-3f);
    CHECK((paint.metallic < 1e-3f && paint.roughness == 0.75f));
    const Material gold = read(R"({"diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0.77, 0.34]})");
    CHECK(distance(gold.baseColor, vec4{1, 0.77f, 0.34f, 1}) < 1e-3f);
    CHECK_THAT(gold.metallic, within(1, 1e-3));
}

TEST_CASE("WebP is read and Basis gives way to the factors") {
    const Scene webp = loadScene(input("webp.gltf"));
    CHECK(webp.warnings.empty());
    const auto textured =
        std::ranges::find_if(webp.materials, [](const Material& m) { return m.baseColorMap.texture >= 0; });
    REQUIRE(textured != webp.materials.end());
    CHECK_THAT(webp.baseColorAt(*textured, {}).g, within(0.5, 0.01));

    const Scene basis = loadScene(
        changed(changed(changed(input("webp.gltf"), "/extensionsUsed"), "/extensionsRequired/0", "KHR_texture_basisu"),
                "/textures/0", {{"extensions", {{"KHR_texture_basisu", {{"source", 0}}}}}}));
    CHECK((basis.warnings.size() == 1 && has(basis.warnings[0], "factors stand in")));
}

TEST_CASE("meshopt's version 1 and its colour filter give what gltfpack was given") {
    const auto verticesOf = [](const char* name) {
        const Scene scene = loadScene(input(name));
        std::vector<Vertex> vertices =
            posedVertices(scene, scene.instances.at(0), scene.meshes[0].primitives.at(0), restPose(scene));
        std::ranges::sort(vertices, {}, [](const Vertex& v) {
            return std::lround(v.position.x / 0.3f + 0.2f) * 100 + std::lround(v.position.z / 0.3f + 0.2f);
        });
        return vertices;
    };
    const std::vector<Vertex> plain = verticesOf("dunes.glb");
    for (const auto& [name, step] : {std::pair{"dunes-meshopt-float.glb", 0.0f},
                                     {"dunes-meshopt.glb", 5.1f / 16383},
                                     {"dunes-meshopt-16.glb", 5.1f / 16383}}) {
        const std::vector<Vertex> packed = verticesOf(name);
        REQUIRE(packed.size() == plain.size());
        vec2 worst{0};
        for (size_t i = 0; i < plain.size(); ++i)
            worst = max(worst,
                        {distance(packed[i].position, plain[i].position), distance(packed[i].color, plain[i].color)});
        CHECK(worst.x <= step);
        CHECK(worst.y < 3.0f / 255);
    }
    CHECK(loadScene(input("no-fallback.glb")).triangleCount() == 72);
}

TEST_CASE("the rounding hint gives the true step of Draco and of meshopt's exponents") {
    // 12 bits with a sign reach 43.2 m in steps of 2^-5.
    CHECK(has(exportHints(loadScene(input("meshopt-exp12.gltf"))).at(0), "31 mm"));

    draco::TriangleSoupMeshBuilder builder;
    builder.Start(1);
    const int positions = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
    const std::array corners{vec3{0}, vec3{43, 0, 0}, vec3{0, 3, 0}};
    builder.SetAttributeValuesForFace(positions, draco::FaceIndex{0}, corners.data(), &corners[1], &corners[2]);
    draco::Encoder encoder;
    encoder.SetAttributeQuantization(draco::GeometryAttribute::POSITION, 11);
    draco::EncoderBuffer packed;
    REQUIRE(encoder.EncodeMeshToBuffer(*builder.Finalize(), &packed).ok());
    Json root = Json::parse(R"({"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
        "accessors": [{"componentType": 5126, "count": 3, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0},
            "extensions": {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}}}]}]})");
    root["buffers"] = {{{"byteLength", packed.size()}}};
    root["bufferViews"] = {{{"buffer", 0}, {"byteLength", packed.size()}}};
    const std::filesystem::path path = scratch("draco.glb");
    writeFileAtomically(path, encodeGlb(root, {packed.data(), packed.size()}));
    const Scene scene = loadScene(path);
    CHECK_THAT(scene.bounds.size().x, within(43, 1e-3));
    CHECK(has(exportHints(scene).back(), "21 mm"));  // 43 m over 2^11 - 1
    CHECK((has(exportHints(scene).back(), "without Draco") && !has(exportHints(scene).back(), "gltfpack")));
}

TEST_CASE("instances that have only a custom attribute are drawn") {
    CHECK(loadScene(input("instances-id-only.gltf")).triangleCount() == 12);
}

TEST_CASE("Godot's single root needs no warning") {
    Json root = readJsonFile(input("instances-id-only.gltf"));
    const auto warningsWith = [&](const char* extension) {
        root["extensionsUsed"] = {extension};
        const std::filesystem::path path = scratch("level.gltf");
        writeFileAtomically(path, formatJson(root));
        return loadScene(path).warnings.size();
    };
    CHECK(warningsWith("GODOT_single_root") == 0);
    CHECK(warningsWith("ACME_unknown") == 1);
}

TEST_CASE("another tool's extras are warnings and the same in an extension is an error") {
    GltfWriter scene;
    const int paint = scene.material({.more = R"({"extras": {"albedo": "brick.png", "clear": "coat"}})"});
    vec3 at{0};
    for (const char* extras :
         {R"({"role": "spawn"})", R"({"role": "spawn"})", R"({"visArea": {}})", R"({"visArea": "zone 7"})"}) {
        scene.patch(scene.part("prop", block({at, at + 1.0f}), paint), fmt::format(R"({{"extras": {}}})", extras));
        at.x += 2;
    }
    const Level level = open(scene);
    CHECK((level.scene->triangleCount() == 48 && level.warnings.size() == 5));
    scene.tag(scene.node("ours"), "LT_object", R"({"role": "spawn"})");
    CHECK(has(refusal([&] { open(scene); }), "'role' cannot be"));
}

TEST_CASE("light passes where a transmissive material's maps let it and never through metal") {
    const auto glass = [](const char* pbr, const char* map) {
        return fmt::format(
            R"({{"pbrMetallicRoughness": {{{}}}, "extensions": {{"KHR_materials_transmission": {{"transmissionFactor": 1{}}}}}}})",
            pbr, map);
    };
    const char* mapped = R"(, "transmissionTexture": {"index": 0})";
    CHECK(openFraction(roofed(glass("", ""), halves(0, 0))) == 1);
    CHECK(openFraction(roofed(glass("", mapped), halves(255, 255))) == 1);
    CHECK(openFraction(roofed(glass("", mapped), halves(0, 0))) < 0.001f);
    CHECK(openFraction(roofed(glass(R"("metallicFactor": 1)", ""), halves(0, 0))) < 0.001f);
    CHECK_THAT(openFraction(roofed(glass(R"("metallicFactor": 1, "metallicRoughnessTexture": {"index": 0})", ""),
                                   halves(0, 255))),
               within(0.5, 0.03));
    const GltfWriter half = roofed(glass("", mapped), halves(0, 255));
    CHECK_THAT(openFraction(half), within(0.5, 0.03));

    // The sun, straight above, follows the same map.
    Studio studio{half};
    studio.settings.sunIntensity = 1;
    studio.settings.sunElevation = 90;
    const auto floorAt = [&](float x, float z) {
        return studio.draw({.camera = studio.aimed({2, 2, 2}, {x, 0, z})}).at({80, 45});
    };
    const auto [dark, lit] = std::minmax({floorAt(1, 1), floorAt(3, 3)});
    CHECK(dark == 0);
    CHECK(lit > 0.3f);
}

TEST_CASE("a normal map follows TANGENT and is turned round on a back face") {
    // The map leans 45 degrees along the tangent. With the tangent along -x it faces away from the sun.
    CHECK(middleOf(input("tangent-minus.gltf")) < 0.02f);
    const float lit = middleOf(changed(input("tangent-minus.gltf"), "/meshes/0/primitives/0/attributes/TANGENT"));
    CHECK(lit > 0.4f);
    CHECK_THAT(middleOf(input("normalmap-back.gltf")), withinFraction(lit, 0.03));
    CHECK_THAT(middleOf(changed(input("normalmap-back.gltf"), "/meshes/0/primitives/0/attributes/TANGENT")),
               withinFraction(lit, 0.03));
    CHECK_THAT(middleOf(changed(input("tangent-minus.gltf"), "/nodes/0/scale", {-1, 1, 1})), withinFraction(lit, 0.03));
}

TEST_CASE("further sets of coordinates and joints count and a high alpha blends") {
    const float green = middleOf(input("texcoord-2.gltf"));
    CHECK(green > 0.2f);
    CHECK(middleOf(changed(input("texcoord-2.gltf"), "/materials/0/pbrMetallicRoughness/baseColorTexture/texCoord",
                           1)) < green / 2);
    CHECK(middleOf(input("joints-1.gltf"), {5, 0, 0}) > 0.2f);
    CHECK(middleOf(input("joints-1.gltf"), {0, 0, 0}) == 0);
    CHECK_THAT(middleOf(input("blend-09.gltf")), within(0.5 * 0.1, 0.002));
    CHECK(middleOf(
              changed(input("blend-09.gltf"), "/materials/1/pbrMetallicRoughness/baseColorFactor", {0, 0, 0, 1})) == 0);
}

TEST_CASE("a camera sees nothing before its near plane") {
    const auto greenOf = [](const std::filesystem::path& path) {
        Studio studio{open(path)};
        studio.frameAt(0);
        return studio.renderer.readValues().at(80, 45)[1];
    };
    const std::filesystem::path path = input("camera-znear.gltf");
    CHECK_THAT(greenOf(path), within(0.5, 0.01));
    CHECK(greenOf(changed(path, "/cameras/0/perspective/znear", 0.5)) == 0);
    const Json flat =
        Json::parse(R"({"type": "orthographic", "orthographic": {"xmag": 1, "ymag": 1, "znear": 2, "zfar": 9}})");
    CHECK_THAT(greenOf(changed(path, "/cameras/0", flat)), within(0.5, 0.01));
}

TEST_CASE("a black non-metal reflects what Fresnel says of its IOR") {
    const auto reflected = [](float ior) {
        GltfWriter scene;
        scene.part(
            "slab", block({vec3{-1}, vec3{1}}),
            scene.material({.color = vec3{0},
                            .more = fmt::format(R"({{"extensions": {{"KHR_materials_ior": {{"ior": {}}}}}}})", ior)}));
        Studio studio{scene};
        studio.settings.skyIntensity = 1;
        return studio.draw({.camera = studio.aimed({0, 0, 5}, vec3{0})}).at({80, 45});
    };
    CHECK_THAT(reflected(2.4f) / reflected(1.5f), withinFraction(std::pow(1.4 / 3.4, 2) / 0.04, 0.05));
}

TEST_CASE("integers may be written as decimals and indices may be sparse") {
    const std::filesystem::path path = input("sparse-indices.gltf");
    CHECK(loadScene(path).triangleCount() == 72);
    Json flat = readJsonFile(path).flatten();
    for (Json& value : flat)
        if (value.is_number()) value = value.get<double>();
    const std::filesystem::path decimal = scratch("decimal.gltf");
    writeFileAtomically(decimal, flat.unflatten().dump());
    REQUIRE(has(readFile(decimal), R"("mesh":5.0)"));
    CHECK(hashScene(loadScene(decimal)) == hashScene(loadScene(path)));
}

TEST_CASE("each instance of a volume is one and can be removed alone") {
    const SceneFile file{input("instanced-volume.gltf"), {}};
    SideFile side;
    const Scene scene = file.tagged(side);
    REQUIRE(scene.areas.size() == 2);
    VolumeEditor{scene, side}.remove(refTo(scene, VolumeKind::Area, 0));
    const Scene edited = file.tagged(side);
    REQUIRE(edited.areas.size() == 1);
    CHECK(distance(boundsOf(edited.areas[0].volume.triangles).min, boundsOf(scene.areas[1].volume.triangles).min) <
          1e-3f);
    CHECK(edited.triangleCount() == scene.triangleCount());
}

TEST_CASE("an Empty that only groups volumes is none and a scaled one with a portal in it is") {
    CHECK(open(input("blender-group.glb")).areas->names() == std::vector<std::string>{"exterior", "room"});
    GltfWriter scene;
    scene.node("PORTAL_door", {{1, 0, 0}, {1, 0, 0, 0}, dvec3{0.1}}, scene.node("VIS_hall", {.scale = {2, 1.5, 3}}));
    CHECK(loadScene(save(scene)).areas.size() == 1);
}

TEST_CASE("export writes plain values whatever the side file holds") {
    GltfWriter scene = onGround(shell(kAir, 0.2f));
    scene.area("room", kAir);
    const SceneFile file{save(scene), {}};
    const SideFile side{
        .nodes =
            Json::parse(R"({"room": {"LT_vis_area": {"cellSize": "1"}}, "building": {"LT_object": {"role": "Static"}},
                                                 "7": {"LT_scene_box": {"bloom": 2}}})"),
        .volumes = Json::parse(R"([{"name": 7, "rotation": [0, 1, 0, 1], "scale": "1, 2, 1",
                            "LT_scene_box": {"box": "2, 2, 2", "tint": [1, 0, 1, 1], "inferred": 0, "glare": null}}])")};
    const std::filesystem::path output = scratch("out.gltf");
    exportScene(file, side, output, TagStyle::Extensions);
    const Json nodes = readJsonFile(output)["nodes"];
    CHECK(nodes[1]["extensions"]["LT_object"]["role"] == "static");
    CHECK(nodes[2]["extensions"]["LT_vis_area"]["cellSize"] == 1);
    CHECK(nodes[3]["extensions"]["LT_scene_box"] ==
          Json::parse(R"({"box": [2, 2, 2], "tint": [1, 0, 1], "inferred": false, "bloom": 2})"));
    CHECK((nodes[3]["name"] == "7" && nodes[3]["scale"] == Json{1, 2, 1}));
    CHECK_THAT(nodes[3]["rotation"][1].get<double>(), within(std::sqrt(0.5), 1e-9));
}

TEST_CASE("the schemas accept just the tags that are read", "[slow]") {
    const std::vector<std::pair<std::string, std::string>> tags{
        {"LT_vis_area", R"({"cellSize": "0.5", "name": 7, "inferred": 1})"},
        {"LT_vis_area", R"({"cellSize": 9})"},
        {"LT_vis_area", R"({"cellSize": "big"})"},
        {"LT_vis_area", R"({"name": ""})"},
        {"LT_vis_area", R"json({"box": "(2, 2, 2)", "footprint": null})json"},
        {"LT_vis_area", R"({"box": [2, 2]})"},
        {"LT_vis_area", R"({"mesh": 0.5})"},
        {"LT_vis_area", R"({"footprint": [0, 0, 2, 0, 0, 2], "height": 2})"},
        {"LT_vis_area", R"({"footprint": [[0, 0], [2, 0], [0, 2]]})"},
        {"LT_portal", R"({"triangles": [[0, 0, 0, 1, 0, 0, 0, 1, 0]], "joins": "a, b", "open": "False"})"},
        {"LT_portal", R"({"triangles": [0, 0, 0, 1, 0, 0, 0, 1, 0], "box": [1, 1, 1]})"},
        {"LT_portal", R"({"joins": "a"})"},
        {"LT_portal", R"({"open": 2})"},
        {"LT_scene_box", R"({"tint": [1, 1, 1, 1]})"},
        {"LT_scene_box", R"({"priority": 1e7})"},
        {"LT_object", R"({"role": "Dynamic", "visArea": 3})"},
        {"LT_object", R"({"castsShadow": 0})"},
        {"LT_object", R"({"castsShadow": "sometimes"})"},
        {"LT_object", R"({"role": "prop"})"}};
    size_t read = 0;
    for (const auto& [extension, tag] : tags) {
        GltfWriter scene = onGround(block(kAir));
        scene.root()["nodes"][scene.part("node", block(kAir), -1)]["extensions"][extension] = Json::parse(tag);
        const bool isRead = refusal([&] { loadScene(save(scene)); }).empty();
        INFO(tag);
        CHECK(fitsSchema(Json::parse(tag), extension) == isRead);
        read += size_t(isRead);
    }
    CHECK(read == 7);
}

}  // namespace lt::test
