// What glass and blinds let through and reflect, in both generators, the references and the picture.
#include "tests/support/lit_studio.h"

namespace lt::test {
namespace {

const Box kSkylight{{1, 3, 1}, {3, 3.2f, 3}};
constexpr vec3 kRed{0.9f, 0.2f, 0.05f};
constexpr vec3 kUnder{2, 0.01f, 2};
constexpr const char* kTransmits = R"({"extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}})";

/// A black room under a skylight, so that all its light has passed that just once.
GltfWriter underSkylight(const std::optional<kit::MaterialSpec>& glass,
                         const Shape& pane = sheet({{1, 3.1f, 1}, {3, 3.1f, 3}}, 1)) {
    GltfWriter scene;
    scene.part("walls", shell(kAir, 0.2f, {kSkylight}), scene.material({.color = vec3{0}}));
    scene.part("rug", block({{0, 0, 0}, {4, kUnder.y, 4}}), -1);
    scene.area("room", kAir);
    scene.portal("skylight", kSkylight);
    if (glass) scene.part("pane", pane, scene.material(*glass));
    return scene;
}

Settings atNoon(GeneratorKind generator = GeneratorKind::Trace) {
    return {.bake = quick(generator, 1), .render = {.sunElevation = 90, .sunIntensity = 1}};
}

void checkFiltered(vec3 light, vec3 open, vec3 filter, double tolerance) {
    REQUIRE(minOf(open) > 0);
    for (int c = 0; c < 3; ++c) CHECK_THAT(light[c] / open[c], withinFraction(filter[c], tolerance));
}

}  // namespace

TEST_CASE("red glass makes a red patch and a red bounce and dims the ambient by its luminance", "[slow]") {
    Settings settings = atNoon(eachGenerator());
    settings.bake.cellSize = 0.5f;  // the patch of sun is measured at 2.5 points along a cell
    settings.bake.lines = 2048;
    settings.bake.noise = 0;
    const LitStudio bare{open(underSkylight({})), settings};
    LitStudio red{open(underSkylight({{.color = kRed, .more = kTransmits}})), settings};
    checkFiltered(red.probed(kUnder).light.sunDirect, bare.probed(kUnder).light.sunDirect, kRed, 0.02);
    checkFiltered(red.drawn(kUnder), red.probed(kUnder).light.total(), vec3{1}, 0.03);
    for (const auto reference : {std::optional<ReferenceKind>{}, {ReferenceKind::Portal}, {ReferenceKind::Physical}}) {
        CHECK_THAT(red.probed(kUnder, kUp, reference).ambient / bare.probed(kUnder, kUp, reference).ambient,
                   withinFraction(luminance(kRed), 0.08));
        const auto onWall = [&](const LitStudio& studio) {
            return studio.probed({0, 1, 2}, kEast, reference).light.sunBounce;
        };
        checkFiltered(onWall(red), onWall(bare), kRed, 0.1);
    }
}

TEST_CASE("a glazed door tints the sun and a lamp where its glass is", "[slow]") {
    // A hatch slides off the skylight. Its west half is a slab of red glass, and its east half is wood.
    GltfWriter scene = underSkylight({});
    const int hatch = scene.node("hatch", {});
    scene.draw(scene.node("glass", {}, hatch), block({{0.95f, 3.1f, 0.95f}, {2, 3.12f, 3.05f}}),
               scene.material({.color = kRed, .more = kTransmits}));
    scene.draw(scene.node("wood", {}, hatch), block({{2, 3.1f, 0.95f}, {3.05f, 3.12f, 3.05f}}),
               scene.material({.color = vec3{0}}));
    scene.animate(hatch, "translation", {0, 1}, {{0, 0, 0, 0}, {0, 0, 3, 0}});
    scene.lamp("bulb", {{2, 6, 2}}, 36 * kUnitLamp);
    Settings settings = atNoon();
    settings.render.skyIntensity = 0;
    LitStudio studio{open(scene), settings};
    REQUIRE(studio.level.areas->doors().size() == 1);
    constexpr vec3 kUnderGlass{1.5f, kUnder.y, 2};
    const Light shut = studio.probed(kUnderGlass).light;
    const vec3 drawnShut = studio.drawn(kUnderGlass);
    const Light underWood = studio.probed({2.5f, kUnder.y, 2}).light;
    CHECK(underWood.sunDirect + underWood.lampsDirect == vec3{0});

    studio.player.seek(studio.time = 1);  // the control
    const Light opened = studio.probed(kUnderGlass).light;
    checkFiltered(shut.sunDirect, opened.sunDirect, kRed, 0.03);
    checkFiltered(shut.lampsDirect, opened.lampsDirect, kRed, 0.03);
    checkFiltered(drawnShut, studio.drawn(kUnderGlass), kRed, 0.05);
}

TEST_CASE("a pane filters the bounce that passes it within one room", "[slow]") {
    const auto behindScreen = [generator = eachGenerator()](bool hasScreen) {
        GltfWriter scene;
        const Box air{{0, 0, 0}, {8, 3, 4}};
        scene.part("walls", shell(air, 0.2f), scene.material({.color = vec3{0}}));
        scene.part("board", sheet({{0.1f, 0, 0}, {0.1f, 3, 4}}, 0), -1);
        scene.area("room", air);
        scene.lamp("bulb", {{1, 1.5f, 2}}, 10 * kUnitLamp);
        if (hasScreen)
            scene.part("screen", sheet({{3, 0, 0}, {3, 3, 4}}, 0), scene.material({.color = kRed, .more = kTransmits}));
        LitStudio studio{open(scene), inTheDark(generator)};
        const Light light = studio.probed({8, 1.5f, 2}, -kEast).light;
        checkFiltered(studio.drawn({8, 1.5f, 2}, -kEast), light.total(), vec3{1}, 0.03);
        return light;
    };
    const Light open = behindScreen(false);
    const Light filtered = behindScreen(true);
    checkFiltered(filtered.lampsDirect, open.lampsDirect, kRed, 0.02);
    checkFiltered(filtered.lampLayer, open.lampLayer, kRed, 0.15);
}

TEST_CASE("a ray is filtered once for each front that it meets", "[slow]") {
    const auto at = [](float y, float sign) { return sheet({{1, y, 1}, {3, y, 3}}, 1, sign); };
    const Shape slab = block({{1, 3.09f, 1}, {3, 3.11f, 3}});
    struct Case {
        Shape pane;
        bool doubleSided;
        float alpha;
        float passed;
    };
    for (const Case& c : {Case{at(3.1f, 1), false, 0.5f, 0.5f},
                          {at(3.1f, -1), false, 0.5f, 0.5f},
                          {at(3.1f, 1), true, 0.95f, 0.05f},
                          {slab, false, 0.5f, 0.5f},
                          {slab, true, 0.5f, 0.5f},
                          {at(3.1f, 1).add(at(3.1f, -1)), false, 0.5f, 0.5f},
                          {at(3.1f, 1).add(at(3.1f, 1)), true, 0.5f, 0.5f},
                          {at(3.15f, 1).add(at(3.05f, -1)), true, 0.5f, 0.25f}}) {
        LitStudio studio{open(underSkylight({{.alpha = c.alpha, .doubleSided = c.doubleSided}}, c.pane)), atNoon()};
        const Light light = studio.probed(kUnder).light;
        CHECK_THAT(light.sunDirect.g, withinFraction(0.99 * c.passed, 0.02));
        CHECK_THAT(studio.drawn(kUnder).g, withinFraction(light.total().g, 0.03));
    }
}

TEST_CASE("under an even sky a sheet or a slab gives what it passes plus what it reflects", "[slow]") {
    Settings settings{.bake = quick(eachGenerator(), 1), .render = {.sunIntensity = 0}};
    settings.bake.belowHorizon = 1;
    settings.bake.maxAlbedo = 1;
    settings.bake.cellSize = 0.5f;
    const auto at = [](float sign) { return sheet({{-6, 0, -6}, {6, 0, 6}}, 1, sign); };
    const Shape slab = block({{-6, 0, -6}, {6, 0.02f, 6}});
    constexpr const char* kHalfTransmits =
        R"({"extensions": {"KHR_materials_transmission": {"transmissionFactor": 0.5}}})";
    struct Case {
        Shape pane;
        kit::MaterialSpec material;
        float light;
    };
    // White ones lose nothing. The black one is the control, and the last two pass and reflect parts of a grey.
    for (const Case& c : {Case{at(1), {.color = vec3{1}, .alpha = 0.5f}, 1},
                          {at(-1), {.color = vec3{1}, .alpha = 0.5f}, 1},
                          {at(1).add(at(-1)), {.color = vec3{1}, .alpha = 0.5f}, 1},
                          {slab, {.color = vec3{1}, .alpha = 0.5f}, 1},
                          {at(1), {.color = vec3{0}, .alpha = 0.5f}, 0.5f},
                          {at(1), {.color = vec3{0.5f}, .alpha = 0.8f}, 0.2f + 0.8f * 0.5f},
                          {at(1), {.color = vec3{0.6f}, .more = kHalfTransmits}, 0.3f + 0.3f}}) {
        GltfWriter scene;
        scene.part("pane", c.pane, scene.material(c.material));
        // It puts cells under the pane, which fills their view upwards. The pane's underside sees only the sky.
        scene.part("speck", block({{0, -0.5f, 0}, {0.02f, -0.48f, 0.02f}}), -1);
        const LitStudio studio{open(scene), settings};
        const vec3 under{0.5f, -0.5f, 0.5f};
        CAPTURE(c.light, c.material.alpha);
        CHECK_THAT(studio.probed(under, kUp, ReferenceKind::Physical).ambient, withinFraction(c.light, 0.02));
        CHECK_THAT(studio.probed(under).ambient, withinFraction(c.light, 0.08));
    }
}

TEST_CASE("a blind bounces a lamp as its share of a wall of its colour does", "[slow]") {
    Settings settings = inTheDark(eachGenerator());
    settings.bake.cellSize = 0.5f;
    const auto bounceOf = [&](const kit::MaterialSpec& material) {
        GltfWriter scene;
        scene.part("walls", shell(kAir, 0.2f), scene.material({.color = vec3{0}}));
        scene.part("blind", sheet({{0.6f, 0.1f, 0.1f}, {0.6f, 2.9f, 3.9f}}, 0), scene.material(material));
        scene.area("room", kAir);
        scene.lamp("bulb", {{2, 1.5f, 2}}, 10 * kUnitLamp);
        const LitStudio studio{open(scene), settings};
        const vec3 point{4, 1.5f, 2};
        return std::array{studio.probed(point, -kEast).light.lampLayer,
                          studio.probed(point, -kEast, ReferenceKind::Portal).light.lampLayer};
    };
    const auto wall = bounceOf({.color = kRed, .doubleSided = true});
    const auto blind = bounceOf({.color = kRed, .alpha = 0.75f});
    const auto clear = bounceOf({.color = kRed, .alpha = 0.75f, .more = R"({"extras": {"clear": true}})"});
    for (size_t i = 0; i < wall.size(); ++i) {
        checkFiltered(blind.at(i), wall.at(i), vec3{0.75f}, 0.12);
        CHECK(clear.at(i) == vec3{0});  // the control
    }
}

TEST_CASE("the light on the outside of a white blind does not come through its cells", "[slow]") {
    Settings settings = atNoon(eachGenerator());
    settings.bake.cellSize = 0.5f;
    settings.bake.lines = 1024;
    settings.bake.noise = 0;
    const kit::MaterialSpec white{.color = vec3{0.9f}, .alpha = 0.85f};
    const Box acrossRoom{{0, 2.8f, 0}, {4, 2.8f, 4}};
    // In each half of the portal, and across the room under it.
    for (const Box& blind : {Box{{1, 3.15f, 1}, {3, 3.15f, 3}}, {{1, 3.05f, 1}, {3, 3.05f, 3}}, acrossRoom}) {
        const LitStudio studio{open(underSkylight(white, sheet(blind, 1))), settings};
        const ProbeReading baked = studio.probed(kUnder);
        const ProbeReading traced = studio.probed(kUnder, kUp, ReferenceKind::Physical);
        CAPTURE(blind.min.y);
        CHECK_THAT(baked.ambient, withinFraction(traced.ambient, 0.2));
        CHECK_THAT(baked.light.sunBounce.g, withinFraction(traced.light.sunBounce.g, 0.3));
    }
    settings.bake.splitAtWalls = false;  // the control
    const LitStudio unsplit{open(underSkylight(white, sheet(acrossRoom, 1))), settings};
    CHECK(unsplit.probed(kUnder).light.sunBounce.g >
          1.5f * unsplit.probed(kUnder, kUp, ReferenceKind::Physical).light.sunBounce.g);
}

TEST_CASE("glass that is clear by its extras or by the setting passes all") {
    const auto sunThrough = [](const char* more, bool clearGlass) {
        const GltfWriter scene = underSkylight({{.alpha = 0.5f, .more = more}});
        return LitStudio{open(save(scene), {.clearGlass = clearGlass}), atNoon()}.probed(kUnder).light.sunDirect.g;
    };
    CHECK_THAT(sunThrough("", true), withinFraction(0.99, 0.01));
    CHECK_THAT(sunThrough(R"({"extras": {"clear": true}})", false), withinFraction(0.99, 0.01));
    CHECK_THAT(sunThrough("", false), withinFraction(0.495, 0.01));  // the control
}

}  // namespace lt::test
