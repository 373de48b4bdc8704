// The veil, the haze, the reflections and the exposure that follows the camera.
#include "render/playback/still.h"
#include "tests/support/lit_studio.h"
#include "validation/timing/timing.h"

namespace lt::test {
namespace {

const Box kAround{vec3{-9}, vec3{9}};

int mirrorIn(GltfWriter& scene) {
    return scene.material({.color = vec3{1}, .roughness = 0, .metallic = 1});
}

Settings roughly(const RenderSettings& render) {
    return {.bake = {.generator = GeneratorKind::Trace, .cellSize = 1, .lines = 256}, .render = render};
}

const RenderSettings kDark{.sunIntensity = 0, .skyIntensity = 0, .contactShadows = false, .antiAliasing = false};

/// A small white card, which is near, and so gives no bloom.
GltfWriter nearCard(const char* look) {
    GltfWriter scene;
    card(scene, "card", {{-0.3f, -0.3f, -5.001f}, {0.3f, 0.3f, -5}});
    scene.sceneBox("box", kAround, look);
    return scene;
}

}  // namespace

TEST_CASE("the veil spreads what is over white far and evenly, and nothing else") {
    const auto pictureOf = [](const char* look, ivec2 size = {160, 90}, View view = View::Final) {
        Studio studio{nearCard(look)};
        studio.size = size;
        studio.player.moveCamera(studio.aimed({0, 0, 0}, {0, 0, -1}), true);
        return studio.frameAt(0, view);
    };
    CHECK(pictureOf(R"({"veil": 1, "exposure": -0.1})").at({90, 45}) == 0);
    const char* look = R"({"veil": 1, "exposure": 1})";
    const Luma plain = pictureOf(R"({"exposure": 1})");
    const Luma veiled = pictureOf(look);
    // The card is at twice white, so half of its light is over white.
    CHECK_THAT(veiled.mean() - plain.mean(), withinFraction(plain.mean() / 2, 0.15));
    for (int x = 88; x < 140; ++x) CHECK(veiled.at({x + 1, 45}) < veiled.at({x, 45}));
    CHECK(veiled.at({110, 45}) > 0.001f);
    CHECK_THAT(veiled.at({80, 65}), withinFraction(veiled.at({100, 45}), 0.15));
    CHECK_THAT(pictureOf(look, {480, 270}).at({301, 136}), withinFraction(veiled.at({100, 45}), 0.15));
    CHECK(pictureOf(look, {160, 90}, View::Combined).values == plain.values);
}

TEST_CASE("the final bloom has the light of step 9 and none of its creases") {
    GltfWriter scene;
    card(scene, "window", {{-4, -4, -50.01f}, {4, 4, -50}});
    scene.sceneBox("box", kAround, R"({"bloom": 1})");
    Studio studio{scene};
    studio.size = {640, 90};
    Camera camera = studio.aimed({0, 0, 0}, {0, 0, -1});
    camera.yFov = 0.3f;
    studio.player.moveCamera(camera, true);
    const Luma sharp = studio.frameAt(0, View::Composite);
    const auto sharpestBend = [&](const Luma& picture) {
        const auto glow = [&](int x) { return picture.at({x, 45}) - sharp.at({x, 45}); };
        float most = 0;
        for (int x = 0; x < 640; ++x) most = std::max(most, std::abs(glow(x - 2) - 2 * glow(x) + glow(x + 2)));
        return most;
    };
    const Luma exact = studio.frameAt(0, View::Combined);
    const Luma smooth = studio.frameAt(0);
    CHECK_THAT(smooth.mean(), withinFraction(exact.mean(), 0.01));
    CHECK(sharpestBend(smooth) < sharpestBend(exact) / 2);
}

TEST_CASE("a veil and a haze pass the timing checks in seconds and fail them in frames", "[slow]") {
    GltfWriter scene;
    card(scene, "wall", {{-99, -99, -61}, {99, 99, -60}});
    card(scene, "floor", {{-20, -3, -20}, {20, -2, 20}}, 0.05f);
    scene.sceneBox("box", kAround, R"({"veil": 0.5, "haze": 30, "afterglow": 0.1, "transition": 0.3})");
    needOpenGl();
    const Level level = open(scene);
    const auto check = [&](Timing timing, const std::vector<FrameRate>& rates) {
        SceneReport report{.settings = {.render = {.timing = timing}}};
        checkTiming(level, Tracer{level}, report, {}, rates);
        return report;
    };
    const SceneReport report = check(Timing::Seconds, standardRates());
    CHECK(std::ranges::count(report.findings, true, &Finding::isError) == 0);
    int measured = 0;
    for (const Measurement& m : report.timing) {
        if (m.box.empty()) continue;
        INFO(m.effect << " at " << m.rate << ": " << m.status);
        CHECK_THAT(m.value.value_or(0), withinFraction(m.effect == "afterglow" ? 0.1 : 0.3, 0.05));
        ++measured;
    }
    CHECK(measured == 12);
    const SceneReport control = check(Timing::Frames, {{15}, {60}});
    CHECK(std::ranges::count(control.findings, FindingKind::AfterglowRate, &Finding::kind) == 1);
    CHECK(std::ranges::count(control.findings, FindingKind::TransitionRate, &Finding::kind) == 1);
}

TEST_CASE("haze dims by Beer's law within its box, and scatters the sun and a lamp once") {
    const auto phase = [](double cosine) { return (1 - 0.16) / (4 * kPi * std::pow(1.16 - 0.8 * cosine, 1.5)); };
    const auto seen = [](float wall, float sun, float candelas) {
        GltfWriter scene;
        card(scene, "wall", {{-5, -5, -20.1f}, {5, 5, -20}}, wall);
        card(scene, "far corner", {{30, -30, 30}, {31, -29, 31}}, 0);
        if (candelas > 0) scene.lamp("lamp", {{1, 0, -4}}, candelas);
        scene.sceneBox("box", kAround, R"({"haze": 50})");
        Studio studio{scene};
        studio.size = {65, 65};
        studio.settings.sunElevation = 90;
        studio.settings.sunIntensity = sun;
        Camera camera = studio.aimed({0, 0, 0}, {0, 0, -1});
        camera.yFov = 0.02f;
        studio.player.moveCamera(camera, true);
        return middleOf(studio.frameAt(0));
    };
    const double passed = std::exp(-0.05 * 9);
    CHECK_THAT(seen(0.5f, 0, 0), withinFraction(0.5 * passed, 0.01));
    // A light of 1 is an irradiance of pi.
    CHECK_THAT(seen(0, 2, 0), withinFraction(2 * kPi * phase(0) * (1 - passed), 0.02));
    double fromLamp = 0;
    for (int step = 0; step < 900; ++step) {
        const double away = 0.01 * (step + 0.5);
        const double squared = 1 + (4 - away) * (4 - away);
        fromLamp += kPi / squared * phase((4 - away) / std::sqrt(squared)) * 0.05 * std::exp(-0.05 * away) * 0.01;
    }
    CHECK_THAT(seen(0, 0, kUnitLamp), withinFraction(fromLamp, 0.03));
}

TEST_CASE("the sun stands in a shaft under a skylight") {
    const Box skylight{{1.5f, 3, 1.5f}, {2.5f, 3.2f, 2.5f}};
    GltfWriter scene;
    scene.part("walls", shell(kAir, 0.2f, {skylight}),
               scene.material({.color = vec3{0}, .more = R"({"extensions": {"KHR_materials_unlit": {}}})"}));
    scene.area("room", kAir);
    scene.portal("skylight", skylight);
    scene.sceneBox("box", kAround, R"({"haze": 20})");
    Studio studio{scene};
    studio.size = {240, 135};
    studio.settings = {.sunElevation = 90, .sunIntensity = 1, .skyIntensity = 0, .shadowSize = 512};
    studio.player.moveCamera(studio.aimed({2, 1.5f, 0.05f}, {2, 1.5f, 4}), true);
    const Luma picture = studio.frameAt(0);
    // A metre of lit air, 1.95 m away and seen from the side.
    CHECK_THAT(middleOf(picture), withinFraction(0.02 * std::exp(-0.039) * 0.84 / 4 / std::pow(1.16, 1.5), 0.06));
    CHECK(picture.at({30, 67}) == 0);
}

TEST_CASE("a sealed room is exactly 0 with haze, a veil and a mirror floor", "[slow]") {
    enum Walls { Tight, Untagged, Holed };
    const auto brightestInside = [](Walls walls) {
        const Box other{{4.02f, 0, 0}, {8, 3, 4}};
        const Box skylight{{4.02f, 3, 0}, {7, 3.02f, 4}};
        const Box hole{{1, 3, 1}, {2, 3.02f, 2}};
        GltfWriter scene;
        scene.part(
            "walls",
            shell({kAir.min, other.max}, 0.02f, walls == Holed ? std::vector{skylight, hole} : std::vector{skylight}),
            -1);
        scene.part("partition", block({{4, 0, 0}, {4.02f, 3, 4}}), -1);
        scene.part("floor", block({{-9, -1, -9}, {19, 0.01f, 19}}), mirrorIn(scene));
        scene.lamp("lamp", {{4.1f, 2, 2}}, kUnitLamp);
        if (walls != Untagged) {
            scene.area("room", kAir);
            scene.area("lit room", other);
            scene.portal("skylight", skylight);
        }
        if (walls == Holed) scene.portal("hole", hole);
        scene.sceneBox("box", kAround, R"({"exposure": 12, "haze": 100, "veil": 1})");
        Settings settings = roughly({.sunElevation = 80});
        settings.bake.splitAtWalls = walls != Untagged;
        LitStudio studio{open(scene), settings};
        studio.size = {64, 36};
        float most = 0;
        for (int corner = 0; corner < 8; ++corner) {
            studio.player.moveCamera(studio.aimed({1.9f, 1.4f, 2.2f}, kAir.corner(corner)), true);
            most = std::max(most, brightest(studio.frameAt(corner)));
        }
        return most;
    };
    CHECK(brightestInside(Tight) == 0);
    CHECK(brightestInside(Untagged) > 1);  // the controls
    CHECK(brightestInside(Holed) > 1);
}

TEST_CASE("a mirror floor shows a sign that is off the screen, in its place", "[slow]") {
    GltfWriter scene = sealedRoom();
    scene.part("floor", block({{0, 0, 0}, {4, 0.01f, 4}}), mirrorIn(scene));
    const Box sign{{2.6f, 1.8f, 3.99f}, {3.2f, 2.2f, 4}};
    scene.part("sign", block(sign), scene.material({.color = vec3{0}, .more = R"({"emissiveFactor": [1, 1, 1]})"}));
    LitStudio studio{open(scene), roughly(kDark)};
    studio.settings.shadowSize = 2048;
    studio.size = {120, 120};
    const vec3 origin{studio.level.scene->origin};
    const vec3 image{sign.centre().x, 0.02f - sign.centre().y, sign.min.z};
    for (const vec3 eye : {vec3{0.6f, 1.6f, 0.5f}, vec3{3.4f, 1, 1}}) {
        studio.player.moveCamera(studio.aimed(eye, image + vec3{-0.5f, 0.3f, 0}), true);
        studio.settings.reflections = true;
        const Luma picture = studio.frameAt(0);
        const Camera& camera = studio.player.frame().camera;
        REQUIRE(camera.project(sign.min - origin, studio.size).y < 0);
        vec3 sums{0};
        for (int y = 0; y < studio.size.y; ++y)
            for (int x = 0; x < studio.size.x; ++x)
                if (picture.at({x, y}) > 0.5f) sums += vec3{vec2{x, y} + 0.5f, 1};
        CHECK(distance(vec2{sums} / sums.z, vec2{camera.project(image - origin, studio.size)}) < 1.5f);
        CHECK_THAT(brightest(picture), withinFraction(1, 0.1));
        studio.settings.reflections = false;
        CHECK(brightest(studio.frameAt(0)) < 0.2f);  // the control
    }
}

TEST_CASE("a reflection follows a door and a lamp, and lights no closet of its own area", "[slow]") {
    const Box door{{1.5f, 0, 4}, {3, 2.5f, 4.2f}};
    GltfWriter scene;
    scene.part("walls", shell(kAir, 0.2f, {door}), -1);
    scene.part("the closet's wall", block({{1.1f, 0, 0}, {1.3f, 3, 4}}), -1);
    scene.part("floor", block({{0, 0, 0}, {4, 0.01f, 4}}), mirrorIn(scene));
    scene.area("room", kAir);
    scene.portal("door", door, R"({"door": true})");
    scene.lamp("lamp", {{3, 2, 1}}, 0.2f * kUnitLamp);
    Settings settings = roughly(kDark);
    settings.render.skyIntensity = 1;
    Studio studio{open(scene)};
    studio.size = {9, 9};
    const auto floorSeen = [&](vec3 eye, vec3 point, float open, float lamps) {
        settings.render.lampIntensity = lamps;
        studio.settings = settings.render;
        studio.settings.shadowSize = 512;
        studio.renderer.setBake(colorBakeOf(studio.level, settings));
        return [&studio, camera = studio.aimed(eye, point), open](std::optional<float> moved = {}) {
            return middleOf(studio.draw({.camera = camera, .doors = {moved.value_or(open)}}));
        };
    };
    const auto doorway = floorSeen({2, 1, 1.5f}, {2, 0, 2.5f}, 1, 0);
    CHECK(doorway() > 0.4f);  // the sky, where the cells have a tenth of it
    CHECK(doorway(0.0f) == 0);
    CHECK(doorway() > 0.4f);
    CHECK(floorSeen({0.3f, 1, 0.3f}, {0.7f, 0, 1.8f}, 1, 1)() == 0);
    const float dim = floorSeen({2, 1, 1}, {3, 0, 1}, 0, 1)();
    CHECK(dim > 0.01f);
    CHECK_THAT(floorSeen({2, 1, 1}, {3, 0, 1}, 0, 4)(), withinFraction(4 * dim, 0.05));
}

TEST_CASE("the exposure follows the light along one large room, smoothly and whichever way one looks", "[slow]") {
    const Box hall{{0, 0, 0}, {30, 3, 4}};
    const Box window{{-0.2f, 0.5f, 0.5f}, {0, 2.5f, 3.5f}};
    GltfWriter scene;
    scene.part("walls", shell(hall, 0.2f, {window}), -1);
    scene.area("hall", hall);
    scene.portal("window", window);
    LitStudio studio{open(scene), roughly({.sunIntensity = 0, .areaLooks = true})};
    studio.player.areaLooks =
        std::make_shared<AreaLooks>(studio.level, studio.tracer, std::make_shared<Bake>(studio.bake), studio.settings);
    const auto stopsAt = [&](float x, vec3 towards) {
        const vec3 eye{x, 1.6f, 2};
        studio.player.moveCamera(studio.aimed(eye, eye + towards), true);
        return studio.player.advanceTo(0, studio.settings).look.exposure;
    };
    CHECK(stopsAt(5, kEast) == stopsAt(5, -kEast));
    for (int step = 10; step < 290; ++step)
        CHECK(std::abs(stopsAt(0.1f * float(step + 1), kEast) - stopsAt(0.1f * float(step), kEast)) < 0.15f);
    // The wall beside the camera stays readable, where one exposure for the room would not do.
    const auto wallAt = [&](float x) { return std::log2(studio.probed({x, 1.6f, 4}, {0, 0, -1}).ambient); };
    CHECK(wallAt(2) - wallAt(12) > 4);
    CHECK(std::abs(wallAt(2) + stopsAt(2, kEast) - wallAt(12) - stopsAt(12, kEast)) < 1.5f);
}

TEST_CASE("a yard is exposed for its lamps at night and for the sky by day", "[slow]") {
    const auto stopsWith = [](float sky, float lamp) {
        GltfWriter scene = onGround(block({{-3, -0.3f, -3}, {3, 2.5f, -2.8f}}));
        scene.lamp("torch", {{0, 2, 0}}, lamp * kUnitLamp);
        LitStudio studio{open(scene), roughly({.sunIntensity = 0, .skyIntensity = sky, .areaLooks = true})};
        studio.player.areaLooks = std::make_shared<AreaLooks>(studio.level, studio.tracer,
                                                              std::make_shared<Bake>(studio.bake), studio.settings);
        studio.player.moveCamera(studio.aimed({1, 1.6f, 1}, {0, 1, -3}), true);
        return studio.player.advanceTo(0, studio.settings).look.exposure;
    };
    // The eye makes up for most of a dimmer lamp's four stops.
    CHECK_THAT(stopsWith(0, 0.125f) - stopsWith(0, 2), within(3.5, 0.5));
    CHECK(stopsWith(1, 0.125f) == 0);  // the control
}

TEST_CASE("the tone curve keeps what is under its knee, and a step for each stop over it") {
    Studio studio{nearCard("{}")};
    studio.size = {33, 33};
    studio.player.moveCamera(studio.aimed({0, 0, 0}, {0, 0, -1}), true);
    const auto codeAt = [&](int stops) {
        studio.settings.exposure = float(stops);
        studio.frameAt(0);
        return int(studio.renderer.readPicture().at(16, 16)[0]);
    };
    CHECK(codeAt(-1) == 188);  // sRGB's for a half
    for (int stops = 0; stops < 4; ++stops) CHECK(codeAt(stops + 1) - codeAt(stops) >= 6);
    CHECK(codeAt(4) == 255);
}

}  // namespace lt::test
