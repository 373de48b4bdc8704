// The colour layers and the references of light, by closed forms and against Cycles, for each generator.
#include <nlohmann/json.hpp>

#include "bake/color/color_baker.h"
#include "level/lights/light_reference.h"
#include "lsao/bake_file.h"
#include "tests/support/support.h"

namespace lt::test {
namespace {

Settings atNight(GeneratorKind generator = GeneratorKind::Trace, float cellSize = 1) {
    return {.bake = quick(generator, cellSize), .render = {.sunIntensity = 0, .skyIntensity = 0}};
}

Light bakedLight(const Level& level, const Bake& bake, const Settings& settings, vec3 point, vec3 normal) {
    point -= vec3{level.scene->origin};
    const Place place = bake.areas->placeBefore(point, normal);
    Light light = readLight(bake, daylightOf(settings.render, level.sun), 0, place, point, normal);
    const Tracer tracer{level};
    traceDirect(light, {tracer, true}, level.lamps, 1, daylightOf(settings.render, level.sun), place.area, point,
                normal);
    return light;
}

/// But for the direct light of the sun and the lamps.
vec3 tracedLight(const Level& level, const Settings& settings, vec3 point, vec3 normal,
                 ReferenceKind kind = ReferenceKind::Portal) {
    point -= vec3{level.scene->origin};
    const Tracer tracer{level};
    return LightReference{level, tracer, kind, settings}
        .estimateInParallel(point, normal, level.areas->placeBefore(point, normal).area, 32768, 1)
        .mean()
        .baked();
}

void checkColor(vec3 light, vec3 truth, double fraction) {
    for (int c = 0; c < 3; ++c) CHECK_THAT(light[c], withinFraction(truth[c], fraction));
}

/// A lit room at kAir, and a dark one east of it behind 5 cm of wall.
GltfWriter litAndDark(const std::vector<Box>& holes) {
    GltfWriter scene;
    scene.part("walls", shell({kAir.min, {8, 3, 4}}, 0.2f).add(pierced({{4, 0, 0}, {4.05f, 3, 4}}, holes)), -1);
    scene.area("lit", kAir);
    scene.area("dark", {{4.05f, 0, 0}, {8, 3, 4}});
    scene.lamp("bulb", {{3.8f, 1.5f, 2}}, 100 * kUnitLamp);
    scene.part("panel", block({{3.9f, 0, 0}, {4, 3, 0.5f}}),
               scene.material({.more = R"({"emissiveFactor": [1, 1, 1]})"}));
    return scene;
}

}  // namespace

// Each bounce in a sphere is spread evenly, so the bounces add up to direct * albedo / (1 - albedo).
TEST_CASE("a lamp in a closed sphere gives the integrating sphere's light", "[slow]") {
    constexpr float kRadius = 2;
    constexpr vec3 kAlbedo{0.7f, 0.5f, 0.2f};
    std::vector<vec2> profile;
    for (int i = 0; i <= 24; ++i) {
        const float angle = kPi * (0.002f + 0.996f * float(i) / 24);
        profile.emplace_back(kRadius * std::sin(angle), -kRadius * std::cos(angle));
    }
    GltfWriter scene;
    scene.part("sphere", kit::lathe(profile, 48).flipped(), scene.material({.color = kAlbedo}));
    scene.area("inside", Box{vec3{-kRadius}, vec3{kRadius}});
    scene.lamp("bulb", {}, kUnitLamp);
    const Level level = open(scene);
    Settings settings = atNight(eachGenerator(), 0.5f);
    const vec3 direct{1 / (kRadius * kRadius)};
    const vec3 bounced = direct * kAlbedo / (1.0f - kAlbedo);
    const Bake bake = colorBakeOf(level, settings);
    for (const vec3 out : {kEast, normalize(vec3{1, -2, 1})}) {
        const Light light = bakedLight(level, bake, settings, out * 1.98f, -out);
        checkColor(light.lampsDirect, direct, 0.03);
        checkColor(light.lampLayer, bounced, 0.08);
        checkColor(tracedLight(level, settings, out * 1.98f, -out), bounced, 0.03);
    }
    settings.bake.colorLayers = false;  // the control
    CHECK(bakedLight(level, colorBakeOf(level, settings), settings, kEast * 1.98f, -kEast).lampLayer == vec3{0});
}

// Where all walls emit and reflect alike, the radiance is emitted / (1 - albedo) in every direction.
TEST_CASE("an emissive furnace is evenly bright", "[slow]") {
    constexpr vec3 kAlbedo{0.2f, 0.5f, 0.7f};
    GltfWriter scene;
    scene.part("walls", shell(kAir, 0.2f),
               scene.material({.color = kAlbedo, .more = R"({"emissiveFactor": [1, 0.5, 0.25]})"}));
    scene.area("room", kAir);
    const Level level = open(scene);
    Settings settings = atNight(eachGenerator());
    settings.bake.lines = 8192;
    const vec3 truth = vec3{1, 0.5f, 0.25f} / (1.0f - kAlbedo);
    const Bake bake = colorBakeOf(level, settings);
    for (const auto& [point, normal] : {std::pair{vec3{4, 1.5f, 2}, -kEast}, {{2, 0, 2}, kUp}, {{3, 3, 1}, -kUp}}) {
        checkColor(bakedLight(level, bake, settings, point, normal).total(), truth, 0.1);
        checkColor(tracedLight(level, settings, point, normal), truth, 0.05);
    }
}

TEST_CASE("a sunlit red wall tints a white one as it does in Cycles", "[slow]") {
    const Json truth = readJsonFile(fixture("red-wall.json"));
    GltfWriter scene;
    for (const Json& box : truth["boxes"])
        scene.part("box", block({vectorOf(box["min"]), vectorOf(box["max"])}),
                   scene.material({.color = vectorOf(box["color"])}));
    const Level level = open(scene);
    Settings settings{.bake = quick(eachGenerator())};
    applySettings(settings, truth["settings"], "red-wall.json");
    const vec3 sun = daylightOf(settings.render, {}).sunColor;
    REQUIRE(distance(daylightOf(settings.render, {}).toSun, vec3{vectorOf(truth["toSun"])}) < 1e-3f);
    const Bake bake = colorBakeOf(level, settings);
    for (const Json& probe : truth["probes"]) {
        INFO(probe.dump());
        const vec3 point = vectorOf(probe["position"]);
        const vec3 normal = vectorOf(probe["normal"]);
        const Light light = bakedLight(level, bake, settings, point, normal);
        const vec3 baked = light.total() / sun;
        const vec3 cycles = vectorOf(probe["light"]);
        CHECK_THAT(luminance(baked), withinFraction(luminance(cycles), 0.15));
        CHECK(maxOf(abs(baked / dot(baked, vec3{1}) - cycles / dot(cycles, vec3{1}))) < 0.04f);  // each channel's share
        checkColor((tracedLight(level, settings, point, normal) + light.sunDirect) / sun, cycles, 0.04);
    }
}

TEST_CASE("a sealed room beside a brightly lit one has no light at all", "[slow]") {
    Settings settings{.bake = quick(eachGenerator(), 1)};
    const auto brightestIn = [&](const Level& level) {
        const Bake bake = colorBakeOf(level, settings);
        CHECK(luminance(bakedLight(level, bake, settings, {2, 0, 2}, kUp).lampLayer) > 1);
        float most = 0;
        for (const auto& [point, normal] :
             {std::pair{vec3{4.05f, 1.5f, 2}, kEast}, {{4.1f, 0, 0.1f}, kUp}, {{8, 1.5f, 2}, -kEast}})
            most = std::max(most, maxOf(bakedLight(level, bake, settings, point, normal).total()));
        return most;
    };
    const Box hole{{4, 1, 1.5f}, {4.05f, 2, 2.5f}};
    const Level holed = open(litAndDark({hole}));
    CHECK(brightestIn(holed) == 0);  // even with a hole, as that has no portal
    CHECK(tracedLight(holed, settings, {6, 0, 2}, kUp) == vec3{0});
    // The controls: the hole does pass light, and so do plain cells.
    CHECK(tracedLight(holed, settings, {6, 0, 2}, kUp, ReferenceKind::Physical).r > 0.1f);
    GltfWriter joined = litAndDark({hole});
    joined.portal("hatch", hole);
    CHECK(brightestIn(open(joined)) > 1);
    settings.bake.visAreas = false;
    CHECK(brightestIn(open(litAndDark({}))) > 0.1f);
}

TEST_CASE("a bake has only the layers that it needs and keeps those that are up to date") {
    Settings settings{.bake = {.generator = GeneratorKind::Trace, .cellSize = 2, .lines = 128}};
    const Level level = open(litAndDark({}));
    Bake bake = bakeOf(level, settings.bake);
    const Bake grey = bake;
    const auto layersBaked = [&] { return bakeColorLayers(bake, level, Tracer{level}, settings).layerSeconds.size(); };
    CHECK(layersBaked() == 2);
    CHECK(bake.cellWords == grey.cellWords);
    CHECK(layersBaked() == 0);

    const auto lamps = bake.layers[kLsaoLampLayer];
    settings.render.sunAzimuth += 40;
    CHECK(layersBaked() == 1);
    CHECK(bake.layers[kLsaoLampLayer] == lamps);

    bake = decodeBake(encodeBake(bake));
    CHECK(bake.layer(kLsaoLampLayer).words == lamps->words);
    CHECK(layersBaked() == 0);
    CHECK(lamps->words.size() < size_t{3} * bake.layout->cellCount);  // the dark room and the exterior take no room

    settings.render.sunIntensity = 0;
    CHECK(layersBaked() == 0);
    CHECK(!bake.layers[kLsaoSunLayer]);
    CHECK(!colorBakeOf(open(onGround(block(kAir))), settings).layers[kLsaoLampLayer]);
}

TEST_CASE("the lamplit house has the light that Cycles gives it", "[slow]") {
    const auto file = corpus("lamps/modular-house.json");
    if (!file) return;
    const Json truth = readJsonFile(*file);
    const Level level = openInferring(file->parent_path() / "../scenes" / truth["scene"].get<std::string>());
    const Tracer tracer{level};
    const Settings settings = atNight();
    const Bake bake = colorBakeOf(level, settings);
    std::vector<float> stops;
    for (const Json& probe : truth["probes"]) {
        const vec3 point{vectorOf(probe["position"]) - level.scene->origin};
        const vec3 normal = normalize(vectorOf(probe["normal"]));
        const Place place = bake.areas->placeBefore(point, normal);
        Light light = readLight(bake, daylightOf(settings.render, level.sun), 0, place, point, normal);
        traceDirect(light, {tracer, true}, level.lamps, 1, daylightOf(settings.render, level.sun), place.area, point,
                    normal);
        stops.push_back(std::abs(std::log2(std::max(luminance(light.total()), 1e-5f) /
                                           std::max(luminance(vec3{vectorOf(probe["light"])}), 1e-5f))));
    }
    std::ranges::sort(stops);
    CHECK(stops[stops.size() / 2] < std::log2(1.2f));
    CHECK(stops[stops.size() * 9 / 10] < 1);
}

TEST_CASE("long slivers change no light") {
    // With no width, their halves round to lines. With a little, they cover a row of the cells' centres.
    const float width = GENERATE(0.0f, 1e-5f);
    const auto bounceUnderRoof = [&](bool withSlivers) {
        Shape shape = block({{-20, -1, -2}, {20, 0, 2}}).add(Box{{-20, 2, -2}, {20, 2.2f, 2}});
        for (int i = 0; withSlivers && i < 8; ++i) {
            const float z = 1 + 0.1f * float(i);
            shape.add(Triangle{{vec3{-20, 1, z - width}, vec3{20, 1, z - width},
                                vec3{float(i), 1, std::nextafter(z + 2 * width, 2.0f)}}});
        }
        GltfWriter scene;
        scene.part("arcade", shape, -1);
        const Level level = open(scene);
        const Settings settings{.bake = {.generator = GeneratorKind::Trace, .cellSize = 1, .bounces = 1, .lines = 256}};
        const vec3 point = vec3{0, 2, 0} - vec3{level.scene->origin};
        return luminance(
            readLight(colorBakeOf(level, settings), daylightOf(settings.render, {}), 0, {}, point, -kUp).sunBounce);
    };
    const float plain = bounceUnderRoof(false);
    CHECK(plain > 0);
    CHECK(std::abs(bounceUnderRoof(true) / plain - 1) < 0.05f);
}

}  // namespace lt::test
