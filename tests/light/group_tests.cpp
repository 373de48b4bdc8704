// Lamp groups, which are dimmed with no new bake, against fresh bakes without them; and lamps with a radius.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "lsao/bake_file.h"
#include "lsao/library/lighttight.h"
#include "scene/lamp_groups.h"
#include "tests/support/lit_studio.h"

namespace lt::test {
namespace {

const Box kEastAir{{4.2f, 0, 0}, {8, 3, 4}};
const Box kDoorway{{4, 0, 1.2f}, {4.2f, 2.2f, 2.8f}};
const std::array<vec3, 4> kFloorPoints{{{1, 0, 1}, {3, 0, 3}, {5, 0, 2}, {7.2f, 0, 0.8f}}};

struct Sources {
    bool torch = true;  ///< in the west room, and in the group "torches" with a glowing stone there
    bool bulb = true;   ///< in the east room, and in no group
    bool hasDoor = true;
};

/// Two sealed rooms with a doorway between them.
GltfWriter twoRooms(Sources sources) {
    GltfWriter scene;
    scene.part("walls", shell({kAir.min, kEastAir.max}, 0.2f).add(pierced({{4, 0, 0}, {4.2f, 3, 4}}, {kDoorway})), -1);
    scene.area("west", kAir);
    scene.area("east", kEastAir);
    scene.portal("door", kDoorway, sources.hasDoor ? R"({"door": true})" : "{}");
    scene.part(
        "stone", block({{0.5f, 0, 2.5f}, {1.5f, 0.5f, 3.5f}}),
        scene.material(
            {.more = sources.torch ? R"({"emissiveFactor": [1, 0.5, 0], "extras": {"group": "torches"}})" : ""}));
    if (sources.torch)
        scene.tag(scene.lamp("torch", {{2, 2, 2}}, kUnitLamp, {1, 0.6f, 0.3f}), "LT_lamp", R"({"group": "torches"})");
    if (sources.bulb) scene.lamp("bulb", {{6, 2, 2}}, kUnitLamp, {0.5f, 0.7f, 1});
    return scene;
}

std::vector<float> factorsOf(const Scene& scene, float torches, float lamps) {
    std::vector<float> factors;
    factors.reserve(scene.lampGroups.size());
    for (const std::string& group : scene.lampGroups) factors.push_back(group == "torches" ? torches : lamps);
    return factors;
}

Light lightAt(const Level& level, const Bake& bake, vec3 point, std::vector<float> factors = {}, float door = 1) {
    const Settings settings = inTheDark();
    Prober prober{level, Tracer{level}, settings, 0, {{0, door}}, std::move(factors)};
    prober.use(bake);
    return prober.read(point - vec3{level.scene->origin}, kUp, 0).light;
}

}  // namespace

TEST_CASE("a group that is switched off equals a fresh bake without it", "[slow]") {
    const Level level = open(twoRooms({}));
    const Bake bake = decodeBake(encodeBake(colorBakeOf(level, inTheDark())));
    for (const bool torch : {false, true}) {
        const Level without = open(twoRooms({.torch = torch, .bulb = !torch}));
        Settings otherLines = inTheDark();
        otherLines.bake.seed += 1;
        const Bake fresh = colorBakeOf(without, otherLines);
        const std::vector<float> factors = factorsOf(*level.scene, float(torch), float(!torch));
        for (const vec3 point : kFloorPoints) {
            // The bounce alone is held to it too, as the direct light would hide its errors.
            const Light dimmed = lightAt(level, bake, point, factors);
            const Light truth = lightAt(without, fresh, point);
            for (int c = 0; c < 3; ++c) {
                CHECK_THAT(dimmed.lampLayer[c], withinFraction(truth.lampLayer[c], 0.15));
                CHECK_THAT(dimmed.total()[c], withinFraction(truth.total()[c], 0.15));
            }
        }
        // With the door shut, the room whose own group is off is sealed from the other's.
        const vec3 unlit = kFloorPoints[torch ? 3 : 0];
        CHECK(lightAt(level, bake, unlit, factors, 0).total() == vec3{0});
        CHECK(lightAt(level, bake, unlit, factors, 1).total().r > 1e-3f);
        CHECK(lightAt(level, bake, unlit, {}, 0).lampLayer.r > 0.01f);
    }
}

TEST_CASE("the picture and the reference follow the groups", "[slow]") {
    const bool hasDoor = GENERATE(false, true);
    LitStudio studio{open(twoRooms({.hasDoor = hasDoor})), inTheDark()};
    const Scene& scene = *studio.level.scene;
    const auto brightestInView = [&] {
        studio.size = {32, 18};
        studio.player.moveCamera(studio.aimed({3.5f, 1.5f, 0.5f}, {1, 0.5f, 3}), true);
        studio.frameAt(0);
        const FloatImage values = studio.renderer.readValues();
        float most = 0;
        for (int i = 0; i < 32 * 18; ++i) most = std::max(most, values.at(i % 32, i / 32)[0]);
        studio.size = {9, 9};
        return most;
    };
    CHECK(brightestInView() > 1);  // the stone
    studio.player.lampFactors = factorsOf(scene, 0, 0);
    CHECK(brightestInView() == 0);

    const std::vector<float> factors = studio.player.lampFactors = factorsOf(scene, 0.25f, 2);
    Settings settings = inTheDark();
    settings.reference.probePaths = 65536;
    Prober baked{studio.level, studio.tracer, settings, 0, {}, factors};
    Prober traced{studio.level, studio.tracer, settings, 0, {}, factors};
    baked.use(studio.bake);
    traced.use(ReferenceKind::Portal);
    for (const vec3 point : {kFloorPoints[0], kFloorPoints[2]}) {
        const vec3 probed = baked.read(point - vec3{scene.origin}, kUp, 0).light.total();
        CHECK_THAT(studio.drawn(point).r, withinFraction(probed.r, 0.03));
        CHECK_THAT(traced.read(point - vec3{scene.origin}, kUp, 0).light.total().r, withinFraction(probed.r, 0.15));
    }
}

TEST_CASE("one group is stored once and a changed lamp leaves the other groups as they are", "[slow]") {
    const Level single = open(twoRooms({.torch = false}));
    CHECK(colorBakeOf(single, inTheDark()).layer(kLsaoLampLayer).groups.empty());

    Bake bake = colorBakeOf(open(twoRooms({})), inTheDark());
    const auto before = groupsOf(bake.layers[kLsaoLampLayer]);
    GltfWriter more = twoRooms({});
    more.lamp("second bulb", {{7, 1, 1}}, kUnitLamp);
    const Level edited = open(more);
    bakeColorLayers(bake, edited, Tracer{edited}, inTheDark());
    const auto after = groupsOf(bake.layers[kLsaoLampLayer]);
    REQUIRE((after.size() == 2 && after[1]->group == "torches"));
    CHECK(after[1] == before[1]);
    CHECK(after[0] != before[0]);
}

TEST_CASE("the library and the commands dim a group", "[slow]") {
    const std::string scene = save(twoRooms({})).string();
    const std::string stored = scratch("groups.lsao").string();
    const std::string points = scratch("points.json").string();
    const std::string flags =
        " --set bake.generator=trace --set bake.cellSize=1 --set bake.lines=128 --set render.sunIntensity=0";
    writeFileAtomically(points, R"([{"position": [1, 0, 1], "normal": [0, 1, 0]}])");
    REQUIRE(run("bake " + scene + " -o " + stored + flags).status == 0);
    const auto probe = [&](const std::string& more) {
        return run("probe --bake " + stored + " --points " + points + flags + more);
    };
    const auto redOf = [&](const std::string& more) {
        return Json::parse(probe(more).out)[0]["light"][0].get<double>();
    };
    CHECK(redOf(" " + scene + " --lamp torches=0 --lamp lamps=0") == 0);
    CHECK_THAT(redOf(" " + scene + " --lamp torches=3 --lamp lamps=3"), withinFraction(3 * redOf(" " + scene), 0.01));
    CHECK(has(probe(" --lamp candles=0").err, "lamps, torches"));
    CHECK(probe(" --lamp torches=-1").status == 2);

    const std::unique_ptr<LighttightBake, decltype(&lighttightClose)> bake{lighttightOpen(stored.c_str(), nullptr, 0),
                                                                           lighttightClose};
    const std::unique_ptr<LighttightDoors, decltype(&lighttightFreeDoors)> state{lighttightNewDoors(bake.get()),
                                                                                 lighttightFreeDoors};
    REQUIRE(lighttightLampGroupCount(bake.get()) == 2);
    CHECK(std::string{lighttightLampGroupName(bake.get(), 1)} == "torches");
    CHECK(lighttightLampGroupName(bake.get(), 2) == nullptr);

    // An engine that uploads only the changes has the whole table.
    const LighttightBake* now = lighttightDoorsBake(state.get());
    size_t size = 0;
    const auto* table = static_cast<const char*>(lighttightTable(now, LIGHTTIGHT_LAMP_LAYER, &size));
    std::string uploaded{table, size};
    lighttightSetLampGroup(state.get(), 1, 0.25f);
    CHECK(uploaded != std::string_view{table, size});
    size_t count = 0;
    const LighttightChange* changes = lighttightTakeChanges(state.get(), &count);
    for (const LighttightChange& change : std::span{changes, count})
        uploaded.replace(change.offset, change.size, table + change.offset, change.size);
    CHECK(uploaded == std::string_view{table, size});

    const std::array<double, 3> position{1, 0, 1};
    const std::array<float, 3> normal{0, 1, 0};
    std::array<float, 3> light{};
    lighttightLight(now, lighttightPlace(now, position.data(), normal.data()), position.data(), normal.data(), nullptr,
                    nullptr, light.data());
    CHECK_THAT(light[0], withinFraction(redOf(" --lamp torches=0.25"), 1e-3));
    CHECK(light[0] < 0.5 * redOf(""));
}

TEST_CASE("a bake of version 3 opens with its lamps as one group") {
    const Bake bake = decodeBake(readFile(fixture("version-3.lsao")));
    const auto lightWith = [&](const LampFactors& lamps) {
        const Bake dimmed = withDoors(bake, {}, lamps);
        const vec3 point{dvec3{2, 0, 2} - bake.origin};
        return dimmed.sampler().layerLight(kLsaoLampLayer, bake.areas->placeBefore(point, kUp), point, kUp).r;
    };
    CHECK(lightWith({}) > 0.01f);
    CHECK_THAT(lightWith({{"lamps", 0.5f}}), withinFraction(lightWith({}) / 2, 0.01));
}

// Under an edge halfway between the lamp and the floor, the point at x sees the lamp's disc from x / radius of its
// radius before the middle on.
TEST_CASE("a lamp's radius gives the penumbra of a disc", "[slow]") {
    const float radius = GENERATE(0.0f, 0.3f);
    GltfWriter scene;
    scene.part("floor", block({{-10, -1, -10}, {10, 0, 10}}), -1);
    scene.part("shelf", block({{-3, 1.99f, -3}, {0, 2, 3}}), -1);
    scene.tag(scene.lamp("lamp", {{0, 4, 0}}, kUnitLamp), "LT_lamp", fmt::format(R"({{"radius": {}}})", radius));
    Settings settings = inTheDark();
    settings.bake = {.generator = GeneratorKind::Trace, .cellSize = 4, .bounces = 0, .lines = 128};
    LitStudio studio{open(scene), settings};
    studio.settings.shadowSize = 1024;
    for (const float x : {-0.5f, -0.15f, 0.15f, 0.5f}) {
        const float t = radius > 0 ? std::clamp(x / radius, -1.0f, 1.0f) : glm::sign(x);
        const double seen = 0.5 + (t * std::sqrt(1 - t * t) + std::asin(t)) / kPi;
        const double unshaded = 4 / std::pow(16 + x * x, 1.5);
        INFO(x);
        CHECK_THAT(studio.probed({x, 0, 0}).light.total().r / unshaded, within(seen, 0.05));
        CHECK_THAT(studio.drawn({x, 0, 0}).r / unshaded, within(seen, 0.1));
    }
}

}  // namespace lt::test
