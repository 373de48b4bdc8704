// Lamps as they are drawn, exposed and checked.
#include <fmt/core.h>

#include "render/playback/area_looks.h"
#include "tests/support/studio.h"
#include "validation/leaks/leaks.h"

namespace lt::test {
namespace {

const glm::quat kShinesDown = angleAxis(-kPi / 2, kEast);

/// The light on a floor at y = 0, as it is drawn.
float drawnOnFloor(Studio& studio, float x, float z, double time = 0) {
    studio.size = {9, 9};
    studio.player.moveCamera(studio.aimed({x, 0.2f, z + 0.02f}, {x, 0, z}), true);
    const Luma picture = studio.frameAt(time, View::Light);
    return picture.at(picture.size / 2);
}

GltfWriter openFloor() {
    GltfWriter scene;
    scene.part("floor", block({{-10, -1, -10}, {10, 0, 10}}), -1);
    return scene;
}

/// Two rooms side by side, with the wall between them from x = 4 to 4.2.
GltfWriter neighbours(const std::vector<Box>& holes = {}) {
    GltfWriter scene;
    scene.part("walls", shell({kAir.min, {8, 3, 4}}, 0.2f), -1);
    scene.part("partition", pierced({{4, 0, 0}, {4.2f, 3, 4}}, holes), -1);
    scene.area("west", kAir);
    scene.area("east", {{4.2f, 0, 0}, {8, 3, 4}});
    return scene;
}

std::vector<Finding> findingsInLamplight(const GltfWriter& scene) {
    const Level level = open(scene);
    const Settings settings{.bake = {.generator = GeneratorKind::Trace, .cellSize = 1, .lines = 128},
                            .render = {.sunIntensity = 0}};
    return findLeaks(level, Tracer{level}, colorBakeOf(level, settings), settings);
}

}  // namespace

TEST_CASE("each kind of lamp follows its law and casts a shadow", "[slow]") {
    const std::string kind = GENERATE("point", "spot", "directional");
    INFO(kind);
    GltfWriter scene = openFloor();
    scene.lamp("lamp", {{0, 2, 0}, kShinesDown}, kUnitLamp, vec3{1},
               fmt::format(R"({{"type": "{}", "spot": {{"innerConeAngle": 0.6, "outerConeAngle": 0.7}}}})", kind));
    scene.part("shelf", block({{0.3f, 0.9f, -0.5f}, {1.4f, 1, 0.5f}}), -1);
    Studio studio{scene};
    studio.settings.shadowSize = 1024;
    if (kind == "directional") studio.settings.sunIntensity = RenderSettings{}.sunIntensity;  // it is the sun
    const auto unshaded = [&](float x) { return kind == "directional" ? 1 : 2 / std::pow(4 + x * x, 1.5); };
    CHECK_THAT(drawnOnFloor(studio, -1, 0), withinFraction(unshaded(1), 0.02));
    CHECK(drawnOnFloor(studio, 1, 0) == 0);
    CHECK_THAT(drawnOnFloor(studio, -3, 0), withinFraction(kind == "spot" ? 0 : unshaded(3), 0.02));
}

TEST_CASE("a thing that moves casts a lamp's shadow and a lamp that moves takes its light along") {
    GltfWriter scene = openFloor();
    const int lamp = scene.lamp("lamp", {{0, 2, 0}}, kUnitLamp);
    scene.animate(lamp, "translation", {0, 1, 2, 3}, {{0, 2, 0, 0}, {0, 2, 0, 0}, {0, 0.5f, 0, 0}, {0, 0.5f, 0, 0}});
    const int tray = scene.part("tray", block({{-0.4f, 1, -0.4f}, {0.4f, 1.1f, 0.4f}}), -1);
    scene.animate(tray, "translation", {0, 1}, {{3, 0, 0, 0}, {0, 0, 0, 0}});
    Studio studio{scene};
    CHECK_THAT(drawnOnFloor(studio, 0, 0, 0), withinFraction(0.25, 0.02));
    CHECK(drawnOnFloor(studio, 0, 0, 1) == 0);
    CHECK_THAT(drawnOnFloor(studio, 0, 0, 2.5), withinFraction(4, 0.02));
}

TEST_CASE("a lamp shines through an open portal and through nothing else", "[slow]") {
    const Box doorway{{4, 0, 1}, {4.2f, 2.5f, 3}};
    const auto beyond = [&](const char* portalKeys, float z) {
        GltfWriter scene = neighbours({doorway});
        if (portalKeys) scene.portal("doorway", doorway, portalKeys);
        scene.lamp("lamp", {{2, 2, 2}}, kUnitLamp);
        Studio studio{scene};
        studio.renderer.setBake(bakeOf(studio.level, quick(GeneratorKind::Trace, 4)));
        return drawnOnFloor(studio, 4.5f, z);
    };
    CHECK_THAT(beyond("{}", 2), withinFraction(2 / std::pow(4 + 2.5 * 2.5, 1.5), 0.02));
    CHECK(beyond("{}", 0.3f) == 0);
    CHECK(beyond(R"({"open": false})", 2) == 0);
    CHECK(beyond(nullptr, 2) == 0);
}

TEST_CASE("hundreds of lamps add up") {
    GltfWriter scene = openFloor();
    double sum = 0;
    for (int i = 0; i < 300; ++i) {
        const vec3 at = vec3{i % 20, 4, i - i % 20} * vec3{0.5f, 1, 0.025f} - vec3{5, 0, 3};
        scene.lamp("lamp", {at}, kUnitLamp);
        sum += at.y / std::pow(length(at), 3);
    }
    Studio studio{scene};
    CHECK_THAT(drawnOnFloor(studio, 0, 0), withinFraction(sum, 0.02));
}

TEST_CASE("a thing that moves reads the colour layers") {
    GltfWriter scene;
    scene.part("walls", shell(kAir, 0.2f),
               scene.material({.color = vec3{0.5f}, .more = R"({"emissiveFactor": [1, 1, 1]})"}));
    scene.area("room", kAir);
    scene.tag(scene.part("mat", block({{1, -0.1f, 1}, {3, 0.01f, 3}}), -1), "LT_object", R"({"role": "dynamic"})");
    Studio studio{scene};
    const Settings settings{.bake = {.generator = GeneratorKind::Trace, .cellSize = 2, .lines = 16384},
                            .render = studio.settings};
    studio.renderer.setBake(bakeOf(studio.level, settings.bake));
    CHECK(drawnOnFloor(studio, 2, 2) == 0);  // the control
    studio.renderer.setBake(colorBakeOf(studio.level, settings));
    CHECK_THAT(drawnOnFloor(studio, 2, 2), withinFraction(2, 0.1));  // a furnace
}

TEST_CASE("contact shadows darken the foot of a crate and not open ground") {
    GltfWriter scene = openFloor();
    scene.tag(scene.part("crate", block({{0, 0, -1}, {1, 0.5f, 1}}), -1), "LT_object", R"({"role": "dynamic"})");
    Studio studio{scene};
    studio.settings.skyIntensity = 1;
    const auto shareLeftAt = [&](float x) {
        studio.player.moveCamera(studio.aimed({x - 1, 1.2f, 0}, {x, 0, 0}), true);
        std::array<float, 2> values{};
        for (const bool isOn : {false, true}) {
            studio.settings.contactShadows = isOn;
            values.at(isOn) = studio.frameAt(0).at(studio.size / 2);
        }
        return values[1] / values[0];
    };
    CHECK(shareLeftAt(-0.04f) < 0.9f);
    CHECK(shareLeftAt(-0.04f) > 0.45f);  // a wall hides at most half the sky
    CHECK_THAT(shareLeftAt(-3), within(1, 0.01));
}

TEST_CASE("a room's exposure follows its lamp") {
    const auto exposureFor = [](float candelas) {
        GltfWriter scene = neighbours();
        scene.lamp("bulb", {{2, 2.5f, 2}}, candelas);
        const Level level = open(scene);
        const Settings settings{.bake = {.generator = GeneratorKind::Trace, .cellSize = 2, .lines = 256}};
        const auto room = size_t(level.areas->placeAt(vec3{2, 1, 2} - vec3{level.scene->origin}).area);
        return looksFromLight(level, Tracer{level}, colorBakeOf(level, settings), settings.render)[room].exposure;
    };
    // In a grey room of 80 square metres, the mean light is twice the lamp's flux over that area.
    const double mean = 2 * 4 * kPi * 60 / kUnitLamp / 80;
    CHECK_THAT(std::log2(mean) + exposureFor(60), within(std::log2(0.18), 1));
    CHECK_THAT(exposureFor(60) - exposureFor(960), within(3.5, 0.5));
}

TEST_CASE("a buried lamp is a warning with a trail to it") {
    const auto withLampAt = [](float x) {
        GltfWriter scene = neighbours();
        scene.lamp("sconce", {{x, 2, 2}}, 60, vec3{1}, R"({"range": 0.25})");
        return findingsInLamplight(scene);
    };
    CHECK(withLampAt(3.95f).empty());
    const std::vector<Finding> findings = withLampAt(4.06f);
    REQUIRE(kindsOf(findings) == std::vector{FindingKind::BuriedLamp});
    CHECK(!findings[0].isError);
    CHECK(findings[0].area == "west");
    CHECK(findings[0].nodes == std::vector<std::string>{"sconce", "partition"});
    CHECK(findings[0].trail.back() == findings[0].position);
}

TEST_CASE("a lamp that would shine through a wall with no shadow is a warning") {
    const auto with = [](const char* keys, bool isEastLit) {
        GltfWriter scene = neighbours();
        scene.lamp("bulb", {{3, 2, 2}}, 60, vec3{1}, keys);
        if (isEastLit) scene.lamp("other", {{7, 2, 2}}, 60);
        return findingsInLamplight(scene);
    };
    const std::vector<Finding> findings = with("{}", false);
    REQUIRE(kindsOf(findings) == std::vector{FindingKind::LampThroughWall});
    CHECK(!findings[0].isError);
    CHECK(findings[0].nodes == std::vector<std::string>{"bulb", "partition"});
    CHECK(has(findings[0].message, "'east'"));
    CHECK(with(R"({"range": 1.1})", false).empty());
    CHECK(with("{}", true).empty());  // nobody would notice
}

TEST_CASE("lamplight makes a crack between two rooms an error") {
    const auto isError = [](float candelas) {
        GltfWriter scene = neighbours({{{4, 0, 2}, {4.2f, 3, 2.04f}}});
        if (candelas > 0) scene.lamp("bulb", {{2, 2, 2}}, candelas);
        const std::vector<Finding> findings = findingsInLamplight(scene);
        const auto crack = std::ranges::find(findings, FindingKind::Crack, &Finding::kind);
        return crack != findings.end() && crack->isError;
    };
    CHECK(isError(2000));
    CHECK(!isError(0));
}

}  // namespace lt::test
