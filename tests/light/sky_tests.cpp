// A sky image, and plain colours for the sky and the sun.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "editor/document.h"
#include "scene/load.h"
#include "tests/support/lit_studio.h"
#include "tests/support/system.h"

namespace lt::test {
namespace {

constexpr vec3 kPureRed{1, 0, 0};
constexpr vec3 kPureBlue{0, 0, 1};

/// Blender's mapping, in its own axes: u = 0.5 - atan2(y, x) / 2 pi, and glTF's z is its -y.
std::string writeSky(const std::string& name, const std::function<vec3(vec3)>& radiance) {
    FloatImage image{256, 128};
    for (int y = 0; y < image.height; ++y) {
        for (int x = 0; x < image.width; ++x) {
            const float bearing = (0.5f - (float(x) + 0.5f) / float(image.width)) * 2 * kPi;
            const float polar = (float(y) + 0.5f) / float(image.height) * kPi;
            const vec3 color =
                radiance({std::sin(polar) * std::cos(bearing), std::cos(polar), -std::sin(polar) * std::sin(bearing)});
            std::ranges::copy(std::array{color.r, color.g, color.b, 1.0f}, image.at(x, y));
        }
    }
    const std::filesystem::path path = scratch(name);
    writeExr(path, image);
    return path.string();
}

std::string redToTheEast() {
    return writeSky("red-east.exr", [](vec3 direction) { return direction.x > 0 ? kPureRed : kPureBlue; });
}

/// A room with a window to the west, a sealed one, and one with a door to the east.
GltfWriter threeRooms() {
    const Box west{{-7, 0, -1.5f}, {-4, 3, 1.5f}};
    const Box sealed{{-1.5f, 0, -1.5f}, {1.5f, 3, 1.5f}};
    const Box east{{4, 0, -1.5f}, {7, 3, 1.5f}};
    const Box window{{-7.2f, 0.8f, -1}, {-7, 2.4f, 1}};
    const Box door{{7, 0.8f, -1}, {7.2f, 2.4f, 1}};
    GltfWriter scene;
    scene.part("west", shell(west, 0.2f, {window}), -1);
    scene.part("sealed", shell(sealed, 0.2f), -1);
    scene.part("east", shell(east, 0.2f, {door}), -1);
    scene.area("west", west);
    scene.area("sealed", sealed);
    scene.area("east", east);
    scene.portal("window", window);
    scene.portal("door", door, R"({"door": true})");
    return scene;
}

}  // namespace

TEST_CASE("each room takes the colour of the sky before its window", "[slow]") {
    constexpr vec3 kWestWall{-4, 1.5f, 0};
    constexpr vec3 kEastWall{4, 1.5f, 0};
    Settings settings{.bake = quick(eachGenerator(), 1), .render = {.sky = redToTheEast()}};
    settings.bake.lines = 256;
    LitStudio studio{open(threeRooms()), settings};
    for (const auto& [point, normal, color] :
         {std::tuple{kWestWall, -kEast, kPureBlue}, {kEastWall, kEast, kPureRed}}) {
        const ProbeReading baked = studio.probed(point, normal);
        // All of the sky that a window sees has one colour and a radiance of 1, and the walls are grey.
        CHECK(distance(baked.light.total(), color * baked.ambient) < 0.12f * baked.ambient);
        CHECK(distance(studio.drawn(point, normal), baked.light.total()) < 0.03f * baked.ambient);
        if (settings.bake.generator == GeneratorKind::Sweep) continue;
        const ProbeReading traced = studio.probed(point, normal, ReferenceKind::Physical);
        CHECK(distance(traced.light.total(), color * traced.ambient) < 0.06f * traced.ambient);
    }
    CHECK(studio.probed({0, 1.5f, -1.5f}, {0, 0, 1}).light.total() == vec3{0});
    CHECK(studio.drawn({0, 1.5f, -1.5f}, {0, 0, 1}) == vec3{0});
    if (settings.bake.generator == GeneratorKind::Sweep) return;

    Prober shut{studio.level, studio.tracer, settings, 0, {{0, 0.0f}}};
    shut.use(studio.bake);
    CHECK(shut.read(kEastWall - vec3{studio.level.scene->origin}, kEast, 0).light.total() == vec3{0});

    settings.render.skyRotation = 180;
    const vec3 turned = LitStudio{open(threeRooms()), settings}.probed(kEastWall, kEast).light.total();
    CHECK(turned.b > 20 * turned.r);
    settings.bake.visAreas = false;  // the control
    CHECK(maxOf(LitStudio{open(threeRooms()), settings}.probed({0, 1.5f, -1.5f}, {0, 0, 1}).light.total()) > 0.01f);
}

TEST_CASE("a sun in a sky image is taken out of it and casts shadows", "[slow]") {
    constexpr float kRadius = 3 * kPi / 180;
    constexpr vec3 kSun{2, 1.5f, 1};  // the light that it gives face on
    constexpr float kSky = 0.25f;
    const vec3 toSun = normalize(vec3{1, 1, -0.5f});
    const std::string sunny = writeSky("sunny.exr", [&](vec3 direction) {
        return kSky + (dot(direction, toSun) > std::cos(kRadius) ? kSun / (kRadius * kRadius) : vec3{0});
    });
    const Daylight day = daylightOf({.sky = sunny}, {});
    CHECK(distance(day.toSun, toSun) < 0.01f);
    CHECK(distance(day.sunColor, kSun) < 0.1f * length(kSun));  // the disc has only some twenty texels
    CHECK(distance(day.skyColor, vec3{kSky}) < 0.005f);
    const Daylight turned = daylightOf({.sky = sunny, .skyRotation = 90}, {});
    CHECK(distance(turned.toSun, vec3{-toSun.z, toSun.y, toSun.x}) < 0.01f);  // -Z has gone to +X
    CHECK(!daylightOf({.sky = redToTheEast()}, {}).hasSun());

    GltfWriter scene;
    scene.part("ground", block({{-10, -1, -10}, {10, 0, 10}}), -1);
    const vec3 parasol = toSun * 6.0f;
    scene.part("parasol", block({parasol - 0.3f, parasol + 0.3f}), -1);
    LitStudio studio{open(scene), {.bake = quick(GeneratorKind::Trace, 2), .render = {.sky = sunny}}};
    const float lit = kSky + day.sunColor.g * toSun.y;
    CHECK_THAT(studio.probed({-3, 0, 3}).light.total().g, withinFraction(lit, 0.03));
    CHECK_THAT(studio.drawn({-3, 0, 3}).g, withinFraction(lit, 0.03));
    CHECK_THAT(studio.probed({0, 0, 0}).light.total().g, withinFraction(kSky, 0.06));
    CHECK_THAT(studio.drawn({0, 0, 0}).g, withinFraction(kSky, 0.06));
}

TEST_CASE("a sky image is drawn where Blender has it") {
    GltfWriter scene;
    scene.part("pebble", block({{0, -9, 0}, {1, -8, 1}}), -1);
    Studio studio{scene};
    studio.size = {9, 9};
    studio.settings = {.sky = writeSky("axes.exr", [](vec3 direction) { return 0.25f + 0.2f * direction; })};
    const auto seenTowards = [&](vec3 direction) {
        studio.draw({.camera = studio.aimed({0, 0, 0}, direction)});
        const FloatImage values = studio.renderer.readValues();
        return (vec3{values.at(4, 4)[0], values.at(4, 4)[1], values.at(4, 4)[2]} - 0.25f) / 0.2f;
    };
    for (const vec3 direction : {kEast, -kEast, vec3{0, 0, 1}, vec3{0, 0.6f, -0.8f}})
        CHECK(distance(seenTowards(direction), direction) < 0.15f);
    studio.settings.skyRotation = 90;
    CHECK(distance(seenTowards(kEast), vec3{0, 0, -1}) < 0.15f);
}

TEST_CASE("the sky and the sun take plain colours") {
    Settings settings;
    applyAssignment(settings, "render.skyColor=#ff0000");
    applySettings(settings, Json::parse(R"({"render": {"sunColor": [0, 0.5, 1], "sunIntensity": 2}})"), "a.json");
    const Daylight day = daylightOf(settings.render, {});
    CHECK(distance(day.skyColor, kPureRed) < 1e-6f);
    CHECK(day.sunColor == vec3{0, 1, 2});
    for (const char* bad : {"red", "1,2", "#12345g", "1,-1,0", "nan,0,0"})
        CHECK(has(refusal([&] { applyAssignment(settings, fmt::format("render.skyColor={}", bad)); }), "#rrggbb"));
}

TEST_CASE("a sky image is kept relative to its level and a bad one is refused") {
    needShell();
    const std::filesystem::path level = save(sealedRoom(), "with-sky.glb");
    const std::filesystem::path sky = level.parent_path() / "skies/dusk.hdr";
    // One flat texel of Radiance's format: each mantissa over 256, times two to the power of the last byte less 128.
    writeFileAtomically(sky, "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x40\x20\x81");
    Document document{readSideFile(level), {}};
    document.changeSettings({.render = {.sky = sky.string()}});
    document.save(Json::object());
    CHECK(readSideFile(level).settings["render.sky"] == "skies/dusk.hdr");
    CHECK(distance(daylightOf(sceneSettings(level).render, {}).skyColor, vec3{1, 0.5f, 0.25f}) < 0.01f);

    const auto bakeWith = [&] {
        return run(fmt::format("bake '{}' -o '{}'", level.string(), scratch("s.lsao").string()));
    };
    writeFileAtomically(sky, "no picture");
    CHECK((bakeWith().status == 2 && has(bakeWith().err, "not a whole Radiance")));
    remove(sky);
    CHECK(has(bakeWith().err, "render.sky names this file, which is not there"));
}

}  // namespace lt::test
