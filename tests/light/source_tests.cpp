// Lamps, suns and emissive surfaces as people place and export them.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "bake/cells/cell_plan.h"
#include "level/lights/emitters.h"
#include "pipeline/stored_bake.h"
#include "scene/lamp_units.h"
#include "scene/load.h"
#include "tests/support/lit_studio.h"

namespace lt::test {
namespace {

constexpr vec3 kLamp{2, 2, 2};
constexpr vec3 kFloor{2, 0, 2};
const glm::quat kPointsDown = angleAxis(-kPi / 2, kEast);

Shape cubeRound(vec3 centre, float side) {
    return block({centre - side / 2, centre + side / 2});
}

/// The radiance of a level's emitters, times their area.
float emittedBy(const GltfWriter& scene) {
    const Level level = open(scene);
    float sum = 0;
    for (const Emitter& emitter : findEmitters(level, restPose(*level.scene)))
        sum += emitter.radiance.g * emitter.triangle.area();
    return sum;
}

bool warnsOf(const Level& level, std::string_view words) {
    return std::ranges::any_of(level.warnings, [&](const std::string& warning) { return has(warning, words); });
}

}  // namespace

TEST_CASE("a lamp's own fitting casts no shadow from it", "[slow]") {
    enum class Round { Nothing, Flame, TwoShells, FrostedBulb, MovingFlame, Crate };
    const auto lightWith = [](Round round) {
        GltfWriter scene = sealedRoom();
        scene.lamp("torch", {kLamp}, 4 * kUnitLamp);
        const int material = scene.material({.alpha = round == Round::FrostedBulb ? 0.9f : 1, .doubleSided = true});
        if (round == Round::TwoShells) scene.part("lantern", cubeRound(kLamp, 0.3f), -1);
        const int node = round == Round::Nothing
                             ? -1
                             : scene.part("flame", cubeRound(kLamp, round == Round::Crate ? 0.6f : 0.1f), material);
        if (round == Round::MovingFlame) scene.animate(node, "translation", {0, 1}, {{0, 0, 0, 0}, {0, 0.01f, 0, 0}});
        LitStudio studio{open(scene), inTheDark()};
        return std::pair{studio.probed(kFloor).light, studio.drawn(kFloor).g};
    };
    const Light bare = lightWith(Round::Nothing).first;
    CHECK_THAT(bare.lampsDirect.g, withinFraction(1, 0.01));  // by the inverse square
    for (const Round round : {Round::Flame, Round::TwoShells, Round::FrostedBulb, Round::MovingFlame}) {
        INFO(int(round));
        const auto [light, drawn] = lightWith(round);
        CHECK_THAT(light.total().g, withinFraction(bare.total().g, 0.05));
        CHECK_THAT(drawn, withinFraction(bare.total().g, 0.05));
    }
    const auto [buried, drawn] = lightWith(Round::Crate);  // the control
    CHECK(buried.total().g == 0);
    CHECK(drawn == 0);
}

TEST_CASE("a fitting shades other lamps and an open shade shades its own") {
    GltfWriter scene = sealedRoom();
    scene.lamp("torch", {kLamp}, 4 * kUnitLamp, {1, 0, 0});
    scene.part("flame", cubeRound(kLamp, 0.2f), -1);
    scene.lamp("above", {kLamp + 0.5f * kUp}, 4 * kUnitLamp, {0, 1, 0});
    scene.lamp("shaded", {{1, 1, 1}}, 4 * kUnitLamp, {0, 0, 1});
    Shape shade;
    for (const Triangle& face : boxTriangles({vec3{0.9f}, vec3{1.1f}}))
        if (face.normal().y == 0) shade.add(face);
    scene.part("shade", shade, scene.material({.doubleSided = true}));
    const LitStudio studio{open(scene), inTheDark()};
    CHECK(studio.probed(kFloor).light.lampsDirect.r > 0.9f);
    CHECK(studio.probed(kFloor).light.lampsDirect.g == 0);
    CHECK(studio.probed({1, 0, 1}).light.lampsDirect.b > 3.9f);
    CHECK(studio.probed({0, 1, 1}, kEast).light.lampsDirect.b == 0);
}

TEST_CASE("a mesh or a lamp can be told to cast no shadow and still keeps to its room", "[slow]") {
    const int told = GENERATE(0, 1, 2);
    GltfWriter scene = onGround(shell(kAir, 0.2f));
    scene.area("room", kAir);
    const int lamp = scene.lamp("bulb", {kLamp}, 4 * kUnitLamp);
    const int group = scene.node("furniture");
    scene.draw(scene.node("table", {}, group), block({{1.5f, 1, 1.5f}, {2.5f, 1.05f, 2.5f}}), -1);
    if (told == 1) scene.tag(group, "LT_object", R"({"castsShadow": false})");
    if (told == 2) scene.tag(lamp, "LT_lamp", R"({"castsShadow": false})");
    LitStudio studio{open(scene), inTheDark()};
    const Light light = studio.probed(kFloor).light;
    CHECK_THAT(light.lampsDirect.g, within(told == 0 ? 0 : 1, 0.01));
    CHECK_THAT(studio.drawn(kFloor).g, withinFraction(light.total().g, 0.05));
    CHECK(studio.probed({5, -0.3f, 2}).light.total().g == 0);
    CHECK(studio.drawn({5, -0.3f, 2}).g == 0);
}

TEST_CASE("a scene's brightest directional lamp is the sun until a setting overrides it") {
    GltfWriter scene;
    scene.part("ground", block({{-5, -1, -5}, {5, 0, 5}}), -1);
    scene.lamp("fill", {.rotation = kPointsDown}, 0.1f * kUnitLamp, {0, 0, 1}, R"({"type": "directional"})");
    scene.lamp("sun", {.rotation = angleAxis(-kPi / 6, kEast)}, 2 * kUnitLamp, {1, 0.5f, 0},
               R"({"type": "directional"})");
    const auto onGroundWith = [&](RenderSettings render) {
        render.skyIntensity = 0;
        LitStudio studio{open(scene), {.bake = quick(GeneratorKind::Trace, 2), .render = render}};
        const Light light = studio.probed({0, 0, 0}).light;
        CHECK_THAT(studio.drawn({0, 0, 0}).r, within(light.total().r, 0.02));
        CHECK_THAT(light.lampsDirect.b, withinFraction(0.1, 0.01));
        return light.sunDirect;
    };
    CHECK(distance(onGroundWith({}), vec3{1, 0.5f, 0}) < 0.01f);  // the sine of 30 degrees
    CHECK(distance(onGroundWith({.sunElevation = 90}), vec3{2, 1, 0}) < 0.01f);
    CHECK(onGroundWith({.sunIntensity = 0}) == vec3{0});
}

TEST_CASE("lamps are converted from their exporter's units and an unknown unit gets a hint") {
    const auto sceneOf = [](const char* generator, float intensity) {
        GltfWriter scene = sealedRoom();
        scene.root()["asset"]["generator"] = generator;
        scene.lamp("bulb", {kLamp}, intensity);
        return loadScene(save(scene));
    };
    for (const auto& [generator, intensity] : {std::pair{"Godot Engine v4.6.3.stable.official", 1.0f},
                                               {"UnityGLTF", kPi},
                                               {"Unity 6000.0.23f1 glTFast 6.9.0", 1.0f}}) {
        const Scene scene = sceneOf(generator, intensity);
        CHECK_THAT(scene.lamps.at(0).intensity.g, withinFraction(kUnitLamp, 1e-4));
        CHECK(has(scene.warnings.at(0), "converted"));
        CHECK(!lampUnitHint(scene, 1));
    }
    CHECK(sceneOf("Unity 6000.0.23f1 glTFast 6.9.0", 600).lamps.at(0).intensity.g == 600);  // HDRP's candela
    CHECK(has(lampUnitHint(sceneOf("another", 1), 1).value_or(""), "render.lampIntensity=2146"));
    CHECK(!lampUnitHint(sceneOf("another", 1), 2146));
    CHECK(has(lampUnitHint(sceneOf("another", 1e8f), 1).value_or(""), "very bright"));
    CHECK(!lampUnitHint(sceneOf("Khronos glTF Blender I/O v4.0.44", 543), 1));
}

TEST_CASE("a lamp ignores its node's scale") {
    const double scale = GENERATE(0.0, 0.01, 50.0);
    GltfWriter scene = sealedRoom();
    scene.lamp("spot", {kLamp, kPointsDown, dvec3{scale}}, 4 * kUnitLamp, vec3{1}, R"({"type": "spot", "spot": {}})");
    const LitStudio studio{open(scene), inTheDark()};
    CHECK_THAT(studio.probed(kFloor).light.lampsDirect.g, withinFraction(1, 0.01));
}

TEST_CASE("a lamp and a glow that move light the room that they are in at that time", "[slow]") {
    const bool isLamp = GENERATE(true, false);
    const Box east{{4.2f, 0, 0}, {8.2f, 3, 4}};
    const auto lightsWith = [&](bool moves, double time) {
        GltfWriter scene = sealedRoom();
        scene.part("more walls", shell(east, 0.1f), -1);
        scene.area("east", east);
        const vec3 start = moves ? kLamp : kLamp + 4.2f * kEast;
        const int node = isLamp ? scene.lamp("torch", {start}, kUnitLamp)
                                : scene.draw(scene.node("orb", {start}), cubeRound(vec3{0}, 0.2f),
                                             scene.material({.more = R"({"emissiveFactor": [1, 1, 1]})"}));
        if (moves) scene.animate(node, "translation", {0, 1}, {{kLamp, 0}, {kLamp + 4.2f * kEast, 0}});
        const LitStudio studio{open(scene), inTheDark(), time};
        return vec2{studio.probed(kFloor).light.total().g, studio.probed(kFloor + 4.2f * kEast).light.total().g};
    };
    const float still = lightsWith(false, 0).y;
    REQUIRE(still > 0);
    CHECK_THAT(lightsWith(true, 0).x, withinFraction(still, 0.1));
    CHECK(lightsWith(true, 0).y == 0);
    CHECK(lightsWith(true, 1).x == 0);
    CHECK_THAT(lightsWith(true, 1).y, withinFraction(still, 0.1));
}

TEST_CASE("a lamp takes its bounce along through a sequence of frames", "[slow]") {
    const Box east{{4.2f, 0, 0}, {8.2f, 3, 4}};
    GltfWriter scene = sealedRoom();
    scene.part("more walls", shell(east, 0.1f), -1);
    scene.area("east", east);
    // It points down, so all that the ceiling gets is bounced.
    const int torch =
        scene.lamp("torch", {kLamp, kPointsDown}, 20 * kUnitLamp, vec3{1}, R"({"type": "spot", "spot": {}})");
    scene.animate(torch, "translation", {0, 1}, {{kLamp, 0}, {kLamp + 4.2f * kEast, 0}});
    const std::filesystem::path frames = scratch("frames");
    const std::filesystem::path still = scratch("still.png");
    const std::string render = fmt::format(
        "render '{}' --eye 6,2.5,2 --target 6.1,3,2 --size 9x9 --view light --set bake.lines=128 --set bake.cellSize=1 "
        "--set render.sunIntensity=0 --set render.shadowSize=256",
        save(scene).string());
    REQUIRE(run(fmt::format("{} --fps 1 --seconds 2 -o '{}'", render, frames.string())).status == 0);
    REQUIRE(run(fmt::format("{} --time 1 -o '{}'", render, still.string())).status == 0);
    const int lit = readImageFile(still).at(4, 4)[1];
    REQUIRE(lit > 50);
    CHECK_THAT(readImageFile(frames / "00001.png").at(4, 4)[1], within(lit, 3));
    CHECK(readImageFile(frames / "00000.png").at(4, 4)[1] == 0);  // the control
}

TEST_CASE("a few lit texels of a large emissive map give their light") {
    constexpr int kSide = 1024;
    const ivec2 at = GENERATE(ivec2{3, 5}, ivec2{511, 512}, ivec2{700, 133});
    Image map{kSide, kSide};
    for (int i = 0; i < 4; ++i) std::fill_n(map.at(at.x + i % 2, at.y + i / 2), 4, 255);
    GltfWriter scene = sealedRoom();
    const Json more{{"emissiveFactor", {1, 1, 1}}, {"emissiveTexture", {{"index", scene.texture(map)}}}};
    scene.part("panel", sheet({{0, 2.9f, 0}, {4, 2.9f, 4}}, 1, -1),
               scene.material({.mapMetres = 4, .more = more.dump()}));
    CHECK_THAT(emittedBy(scene), withinFraction(16.0 * 4 / (kSide * kSide), 0.15));
}

TEST_CASE("a face that is duplicated in place counts once and gets a warning") {
    const Box flat{{1.5f, 2.9f, 1.5f}, {2.5f, 2.9f, 2.5f}};
    const auto withCopy = [&](const std::optional<Shape>& copy) {
        GltfWriter scene = sealedRoom();
        const int material = scene.material({.more = R"({"emissiveFactor": [1, 1, 1]})"});
        scene.part("panel", sheet(flat, 1, -1), material);
        if (copy) scene.part("panel.001", *copy, material);
        return scene;
    };
    CHECK_THAT(emittedBy(withCopy(sheet(flat, 1, -1))), withinFraction(1, 0.001));
    CHECK(warnsOf(open(withCopy(sheet(flat, 1, -1))), "'panel.001' has faces that duplicate those of 'panel'"));
    const Shape otherDiagonal =
        sheet({{-0.5f, 2.9f, -0.5f}, {0.5f, 2.9f, 0.5f}}, 1, -1).turned(kPi / 2).moved({2, 0, 2});
    CHECK_THAT(emittedBy(withCopy(otherDiagonal)), withinFraction(1, 0.001));
    CHECK_THAT(emittedBy(withCopy(sheet(flat, 1, 1))), withinFraction(2, 0.001));  // the control: back to back
    CHECK(open(withCopy(sheet(flat, 1, 1))).warnings.empty());
}

TEST_CASE("an unlit material emits nothing and too strong a one gets a warning") {
    const auto withPanel = [](const char* extensions) {
        GltfWriter scene = sealedRoom();
        const Json more{{"emissiveFactor", {1, 1, 1}}, {"extensions", Json::parse(extensions)}};
        scene.part("panel", sheet({{1, 2.9f, 1}, {2, 2.9f, 2}}, 1, -1), scene.material({.more = more.dump()}));
        return scene;
    };
    CHECK(emittedBy(withPanel(R"({"KHR_materials_unlit": {}})")) == 0);
    CHECK(warnsOf(open(withPanel(R"({"KHR_materials_emissive_strength": {"emissiveStrength": 1e9}})")), "limit"));
    CHECK(open(withPanel(R"({"KHR_materials_emissive_strength": {"emissiveStrength": 1e4}})")).warnings.empty());
}

TEST_CASE("a sunlit sheet does not light itself along its bent normal") {
    Image tilted{4, 4};
    for (int i = 0; i < 16; ++i) std::ranges::copy(std::array<uint8_t, 4>{218, 128, 218, 255}, tilted.at(i % 4, i / 4));
    GltfWriter scene;
    scene.part("sheet", sheet({{-2, 0, -2}, {2, 0, 2}}, 1),
               scene.material({.normalMap = scene.texture(tilted), .mapMetres = 1}));
    LitStudio studio{open(scene),
                     {.bake = quick(), .render = {.sunElevation = 90, .sunIntensity = 1, .skyIntensity = 0}}};
    const auto bounceAlong = [&](vec3 normal) { return studio.probed({0, 0, 0}, normal).light.sunBounce.g; };
    REQUIRE(bounceAlong(normalize(vec3{1, 1, 0})) > 0.05f);  // the control: the cells do hold the sheet's own light
    studio.settings.sunElevation = 6;
    float darkest = kInfinity;
    for (const float azimuth : {0.0f, 90.0f, 180.0f, 270.0f}) {
        studio.settings.sunAzimuth = azimuth;
        studio.player.moveCamera(studio.aimed({0, 1, 0.1f}, {0, 0, 0}), true);
        darkest = std::min(darkest, studio.frameAt(0).at({4, 4}));
    }
    CHECK(darkest < 0.002f);
}

TEST_CASE("the wall under a lit shelf is in its shade", "[slow]") {
    constexpr vec3 kUnderShelf{0, 1.5f, 2};
    for (const bool isStrip : {false, true}) {
        INFO(isStrip);
        GltfWriter scene = sealedRoom();
        scene.part("shelf", block({{0, 1.6f, 1}, {0.25f, 1.63f, 3}}), -1);
        if (isStrip)
            scene.part("strip", block({{0.1f, 1.63f, 1.2f}, {0.12f, 1.64f, 2.8f}}),
                       scene.material({.more = R"({"emissiveFactor": [1, 1, 1], "extensions":
                           {"KHR_materials_emissive_strength": {"emissiveStrength": 200}}})"}));
        else
            scene.lamp("lamp", {{0.12f, 1.7f, 2}}, kUnitLamp);
        Settings settings = inTheDark();
        settings.bake.cellSize = 0.5f;
        const LitStudio studio{open(scene), settings};
        const float truth = studio.probed(kUnderShelf, kEast, ReferenceKind::Physical).light.total().g;
        CHECK(std::abs(std::log2(studio.probed(kUnderShelf, kEast).light.total().g / truth)) < 1);
        settings.bake.splitAtWalls = false;  // the control
        CHECK(LitStudio{open(scene), settings}.probed(kUnderShelf, kEast).light.total().g > 2 * truth);
    }
}

static GltfWriter roomWithCove() {
    GltfWriter scene = sealedRoom();
    scene.part("ledge", block({{0, 2.7f, 0}, {0.18f, 2.72f, 4}}), -1);
    scene.part("lip", block({{0.18f, 2.7f, 0}, {0.2f, 2.8f, 4}}), -1);
    scene.part("strip", block({{0.08f, 2.72f, 0.2f}, {0.1f, 2.73f, 3.8f}}),
               scene.material({.more = R"({"emissiveFactor": [1, 1, 1], "extensions":
                           {"KHR_materials_emissive_strength": {"emissiveStrength": 100}}})"}));
    return scene;
}

TEST_CASE("a cove's glow on the ceiling ends where it should", "[slow]") {
    const auto worstStopsWith = [](float cellSize) {
        Settings settings = inTheDark();
        settings.bake.cellSize = cellSize;
        const LitStudio studio{open(roomWithCove()), settings};
        float worst = 0;
        for (int step = 0; step < 12; ++step) {
            const vec3 point{0.05f + 0.1f * float(step), kAir.max.y, 2};
            const float truth = studio.probed(point, {0, -1, 0}, ReferenceKind::Physical).light.total().g;
            worst = std::max(worst, std::abs(std::log2(studio.probed(point, {0, -1, 0}).light.total().g / truth)));
        }
        return worst;
    };
    CHECK(worstStopsWith(kAuto) < 1);
    CHECK(worstStopsWith(1) > 1);  // the control
}

TEST_CASE("a cove's lip and the wall under it each have their own light", "[slow]") {
    constexpr vec3 kLip{0.2f, 2.75f, 2};
    constexpr vec3 kUnderCove{0, 2.6f, 2};
    const GltfWriter scene = roomWithCove();
    Settings settings = inTheDark();
    settings.bake.cellSize = 0.5f;
    LitStudio studio{open(scene), settings};
    settings.bake.splitAtWalls = false;
    const LitStudio control{open(scene), settings};
    for (const vec3 point : {kLip, kUnderCove}) {
        INFO(point.y);
        const float truth = studio.probed(point, kEast, ReferenceKind::Physical).light.total().g;
        // The lip is about eight times as bright as the wall, so no one value is this near to both.
        constexpr float kMaxStops = 0.7f;
        CHECK(std::abs(std::log2(studio.probed(point, kEast).light.total().g / truth)) < kMaxStops);
        CHECK(std::abs(std::log2(studio.drawn(point, kEast).g / truth)) < kMaxStops);
        CHECK(control.probed(point, kEast).light.total().g > 2 * truth);
    }
    // Some of these are level with the cells' centres.
    const float middle = studio.probed(kLip, kEast).light.total().g;
    for (int step = -32; step <= 32; ++step)
        CHECK_THAT(studio.probed(kLip + vec3{0, 0, float(step) / 32}, kEast).light.total().g,
                   withinFraction(middle, 0.4));
}

TEST_CASE("the edge of a lit shelf has the ambient of the air before it", "[slow]") {
    constexpr vec3 kEdge{0.25f, 1.62f, 2};
    GltfWriter scene;
    scene.part("walls", shell(kAir, 0.2f, {{{4, 1, 1}, {4.2f, 2, 3}}}), -1);
    scene.part("shelf", block({{0, 1.6f, 1}, {0.25f, 1.64f, 3}}), -1);
    const float unlit = bakeOf(openInferring(scene)).read(kEdge, kEast).ambient;
    scene.lamp("lamp", {{0.12f, 1.7f, 2}}, kUnitLamp);
    CHECK(unlit > 0);
    CHECK_THAT(bakeOf(openInferring(scene), quick(eachGenerator())).read(kEdge, kEast).ambient,
               withinFraction(unlit, 0.25));
}

TEST_CASE("a large level has fine cells in the room with a lit ledge", "[slow]") {
    const auto cellSizesWithLampAt = [](vec3 position) {
        const Box hall{{10, 0, 0}, {70, 2, 60}};
        GltfWriter scene = sealedRoom();
        scene.part("hall", shell(hall, 0.2f), -1);
        scene.area("hall", hall);
        scene.part("shelf", block({{0, 1.6f, 1}, {0.25f, 1.63f, 3}}), -1);
        scene.lamp("lamp", {position}, kUnitLamp);
        const Level level = open(scene);
        const CellPlan plan = planCells(level, Tracer{level}, {});
        const auto sizeAt = [&](vec3 point) {
            return plan.layout->grids[size_t(level.areas->placeAt(point - vec3{level.scene->origin}).area)].cellSize;
        };
        return vec2{sizeAt(kAir.centre()), sizeAt(hall.centre())};
    };
    CHECK(cellSizesWithLampAt({0.12f, 1.7f, 2}) == vec2{0.5f, 1});
    CHECK(cellSizesWithLampAt({2, 1.7f, 2}) == vec2{1, 1});  // the control
}

TEST_CASE("a bake is not used again once a lamp is on another shelf") {
    const auto withLampAt = [](vec3 position) {
        GltfWriter scene = sealedRoom();
        scene.part("low shelf", block({{0, 1, 1}, {0.25f, 1.03f, 3}}), -1);
        scene.part("high shelf", block({{3.75f, 2, 1}, {4, 2.03f, 3}}), -1);
        scene.lamp("lamp", {position}, kUnitLamp);
        return open(scene);
    };
    Bake bake = bakeOf(withLampAt({0.12f, 1.1f, 2}), quick(GeneratorKind::Trace, 1));
    CHECK(!adoptBake(bake, withLampAt({3.88f, 2.1f, 2})));
    CHECK(adoptBake(bake, withLampAt({0.14f, 1.12f, 2.02f})));  // the control
}

}  // namespace lt::test
