// The lit scene.
#include "render/playback/still.h"
#include "tests/support/studio.h"

namespace lt::test {

TEST_CASE("neither sun nor sky shows in a sealed room") {
    const auto brightestInside = [](bool tagged, const std::vector<Box>& holes) {
        GltfWriter scene;
        scene.part("walls", shell(kAir, 0.02f, holes), scene.material({.doubleSided = true}));
        scene.part("ground", block({{-40, -1, -40}, {40, 0, 40}}),
                   -1);  // it runs on under the walls, level with the floor
        if (tagged) scene.area("room", kAir);
        Studio studio{scene};
        studio.settings = {.skyIntensity = float(tagged), .shadowSize = 512};
        studio.renderer.setBake(bakeOf(studio.level, quick(GeneratorKind::Trace, 4)));
        float most = 0;
        for (int corner = 0; corner < 8; ++corner) {
            studio.player.moveCamera(studio.aimed({1.9f, 1.4f, 2.2f}, kAir.corner(corner)), true);
            most = std::max(most, brightest(studio.frameAt(corner)));
        }
        return most;
    };
    CHECK(brightestInside(true, {}) == 0);
    CHECK(brightestInside(false, {}) > 0.01f);  // the control: depths alone let the sun under a wall
    CHECK(brightestInside(true, {{{1, 3, 1}, {1.3f, 3.02f, 3}}}) > 0.1f);  // and a real hole lets it in
}

TEST_CASE("sunlit ground follows Lambert's law and a roof shades it") {
    GltfWriter scene;
    scene.part("ground", block({{-20, -1, -20}, {20, 0, 20}}), scene.material({.color = vec3{0.5f}, .roughness = 1}));
    scene.tag(scene.part("roof", block({{8, 2, -2}, {12, 2.1f, 2}}), -1), "LT_object", R"({"role": "dynamic"})");
    Studio studio{scene};
    studio.settings.sunIntensity = 2;
    studio.settings.shadowSize = 1024;
    const auto groundAt = [&](float x, float elevation) {
        studio.settings.sunElevation = elevation;
        studio.player.moveCamera(studio.aimed({x, 1, 0.1f}, {x, 0, 0}), true);
        return middleOf(studio.frameAt(0));
    };
    CHECK_THAT(groundAt(0, 90), withinFraction(0.5 * 2, 0.04));
    CHECK_THAT(groundAt(0, 30), withinFraction(0.5 * 2 * 0.5, 0.04));
    CHECK(groundAt(10, 90) == 0);
}

TEST_CASE("the views show the bake and its reference and their difference") {
    const Box window{{-0.2f, 1, 1}, {0, 2.5f, 3}};
    GltfWriter scene;
    scene.part("walls", shell(kAir, 0.2f, {window}), -1);
    scene.area("room", kAir);
    scene.portal("window", window);
    Studio studio{scene};
    studio.size = {33, 33};
    studio.player.moveCamera(studio.aimed({2, 1.5f, 2}, {4, 1.5f, 2}), true);
    const auto shown = [&](View view) {
        drawView(studio.renderer, studio.level, studio.tracer, studio.player.advanceTo(0, studio.settings),
                 {.render = studio.settings}, view, studio.size);
        return middleOf(Luma{studio.renderer.readValues()});
    };
    CHECK(shown(View::AmbientError) > 2);  // the control: with no bake yet, the room is lit as if it were outdoors
    Bake bake = bakeOf(studio.level);
    bake.cellWords.resize(1 << 20);  // drivers upload large buffers another way
    studio.renderer.setBake(bake);
    // The renderer reads the cells 2 mm and a quarter of a pixel before a surface.
    const double pixel = 2 * 2 * std::tan(0.5) / 33;
    const float baked = bake.read({4 - 0.002 - pixel / 4, 1.5, 2}, -kEast).ambient;
    CHECK_THAT(shown(View::Ambient), withinFraction(baked, 0.001));
    CHECK_THAT(shown(View::Reference), withinFraction(baked, 0.25));
    CHECK_THAT(shown(View::AmbientError), within(0, 0.35));
}

TEST_CASE("a moving object crosses a portal with no pop") {
    const Box door{{-0.1f, 0, 1}, {0, 2.5f, 3}};
    GltfWriter scene;
    scene.part("walls", shell(kAir, 0.1f, {door}), -1);
    scene.area("room", kAir);
    scene.portal("door", door);
    const int crate = scene.part("crate", block({{-0.5f, 0.5f, 1.5f}, {0.5f, 1, 2.5f}}), -1);
    scene.animate(crate, "translation", {0, 1}, {{-1.5f, 0, 0, 0}, {2.5f, 0, 0, 0}});
    Studio studio{scene};
    studio.size = {9, 9};
    studio.renderer.setBake(bakeOf(studio.level));
    std::vector<float> stops;
    for (int step = 0; step <= 200; ++step) {
        const float x = -1.5f + 0.02f * float(step);
        studio.player.moveCamera(studio.aimed({x + 0.3f, 1.3f, 2.01f}, {x + 0.3f, 1, 2}));
        stops.push_back(std::log2(middleOf(studio.frameAt(step / 200.0, View::Ambient))));
        if (step > 0) CHECK(std::abs(stops[step] - stops[step - 1]) < 0.25f);
    }
    CHECK(stops.front() - stops.back() > 3);
}

TEST_CASE("edges are anti-aliased") {
    GltfWriter scene;
    card(scene, "card", {{-1, -1, -5}, {1, 1, -4.9f}}, 0.5f);
    Studio studio{scene};
    Camera camera = studio.aimed({0, 0, 0}, {0, 0, -1});
    camera.rotation = angleAxis(0.3f, vec3{0, 0, 1});
    studio.player.moveCamera(camera, true);
    const auto inBetween = [&] {
        return std::ranges::count_if(studio.frameAt(0).values,
                                     [](float value) { return value > 0.05f && value < 0.45f; });
    };
    CHECK(inBetween() == 0);
    studio.settings.antiAliasing = true;
    CHECK(inBetween() > 50);
}

}  // namespace lt::test
