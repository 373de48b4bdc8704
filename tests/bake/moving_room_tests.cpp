// Rooms that move, such as a lift's cabin, keep their own light.
#include <nlohmann/json.hpp>

#include "lsao/bake_file.h"
#include "lsao/library/lighttight.h"
#include "tests/support/lit_studio.h"

namespace lt::test {
namespace {

const Box kCabin{{0, 0, 0}, {2, 2.4f, 2}};
const Box kWindow{{-0.1f, 0.8f, 0.4f}, {0, 2, 1.6f}};
constexpr vec3 kCabinFloor{1, 0, 1};

/// In a second it goes 20 m east and turns a quarter, from the open into a sealed hangar.
struct Cabin {
    explicit Cabin(const std::vector<Box>& holes = {}, bool moves = true) {
        scene.part("ground", block({{-8, -1, -8}, {30, -0.3f, 8}}), -1);
        scene.part("hangar", shell({{16, -0.2f, -5}, {26, 4, 5}}, 0.2f), -1);
        node = scene.part("cabin", shell(kCabin, 0.1f, holes), -1);
        if (!moves) return;
        scene.animate(node, "translation", {0, 1}, {{0, 0, 0, 0}, {20, 0, 0, 0}});
        scene.animate(node, "rotation", {0, 1}, {{0, 0, 0, 1}, kit::xyzw(angleAxis(kPi / 2, kUp))});
    }

    void addLamp() { adopt(scene.lamp("bulb", {{0.6f, 2, 0.7f}}, kUnitLamp)); }
    /// Makes the last node that was added its child.
    void adopt(int child) {
        Json& roots = scene.root()["scenes"][0]["nodes"];
        roots.erase(roots.size() - 1);
        scene.root()["nodes"][node]["children"].push_back(child);
    }

    static vec3 onItsWay(vec3 point, float seconds) {
        return 20 * seconds * kEast + angleAxis(seconds * kPi / 2, kUp) * point;
    }
    static vec3 atEnd(vec3 point) { return onItsWay(point, 1); }

    GltfWriter scene;
    int node;
};

Settings byDay() {
    return {.bake = quick(GeneratorKind::Trace, 1)};
}

}  // namespace

TEST_CASE("a sealed cabin that moves is dark inside and so is its passenger", "[slow]") {
    Cabin cabin;
    const int parcel = cabin.scene.draw(cabin.scene.node("parcel", {}, cabin.node),
                                        block({{1.4f, 0.2f, 1.4f}, {1.8f, 0.6f, 1.8f}}), -1);
    cabin.scene.animate(parcel, "translation", {0, 1}, {{0, 0, 0, 0}, {0, 0.2f, 0, 0}});
    LitStudio studio{openInferring(cabin.scene), byDay()};
    CHECK(studio.probed(kCabinFloor).area == "cabin");
    CHECK(studio.probed(kCabinFloor).light.total() == vec3{0});
    CHECK(studio.drawn(kCabinFloor) == vec3{0});
    CHECK(studio.drawn({1.6f, 0.6f, 1.6f}) == vec3{0});
    CHECK(studio.drawn({1, 2.5f, 1}).g > 1);  // the control: its roof is in the sun
    CHECK(studio.probed({1, 2.5f, 1}).light.total().g > 1);
}

TEST_CASE("a cabin's lamp lights it as if it stood still and lights nothing outside", "[slow]") {
    Cabin still{{}, false};
    still.addLamp();
    const LitStudio truth{openInferring(still.scene), byDay()};
    Cabin cabin;
    cabin.addLamp();
    LitStudio studio{openInferring(cabin.scene), byDay(), 1};
    for (const auto& [point, normal] :
         {std::pair{kCabinFloor, kUp}, {{2, 1, 1.5f}, -kEast}, {{1.7f, 2.4f, 1.7f}, -kUp}}) {
        const float light = truth.probed(point, normal).light.total().g;
        const vec3 turned = angleAxis(kPi / 2, kUp) * normal;
        CHECK_THAT(studio.probed(Cabin::atEnd(point), turned).light.total().g, withinFraction(light, 0.1));
        CHECK_THAT(studio.drawn(Cabin::atEnd(point), turned).g, withinFraction(light, 0.1));
    }
    CHECK(studio.probed({24, -0.2f, 0}).light.total() == vec3{0});
    CHECK(studio.drawn({24, -0.2f, 0}) == vec3{0});
}

TEST_CASE("a cabin's window lets in the light of wherever it is", "[slow]") {
    Settings overcast = byDay();
    overcast.render.sunIntensity = 0;
    const float truth =
        LitStudio{openInferring(Cabin{{kWindow}, false}.scene), overcast}.probed(kCabinFloor).light.total().g;
    const Cabin cabin{{kWindow}};
    LitStudio outdoors{openInferring(cabin.scene), overcast};
    // Its sky is even, where the true one has a darker ground under it.
    CHECK_THAT(outdoors.probed(kCabinFloor).light.total().g, withinFraction(truth, 0.35));
    CHECK_THAT(outdoors.drawn(kCabinFloor).g, withinFraction(outdoors.probed(kCabinFloor).light.total().g, 0.08));
    LitStudio inHangar{openInferring(cabin.scene), overcast, 1};
    CHECK(inHangar.probed(Cabin::atEnd(kCabinFloor)).light.total() == vec3{0});
    CHECK(inHangar.drawn(Cabin::atEnd(kCabinFloor)) == vec3{0});
}

TEST_CASE("each of a cabin's windows lets in the light that is before it", "[slow]") {
    // The west window is in a dark hood, and the east one under the open sky.
    const Box eastWindow{{2, 0.8f, 0.4f}, {2.1f, 2, 1.6f}};
    const auto sceneWith = [&](bool moves) {
        GltfWriter scene;
        const Box hood{{-3, -0.1f, -0.1f}, {0.5f, 2.5f, 2.1f}};
        scene.part("hood", shell(hood, 0.2f, moves ? std::vector<Box>{} : std::vector{kCabin}),
                   scene.material({.color = vec3{0}}));
        const int cabin = scene.part("cabin", shell(kCabin, 0.1f, {kWindow, eastWindow}), -1);
        if (moves) scene.animate(cabin, "translation", {0, 1}, {{0, 0, 0, 0}, {0, 9, 0, 0}});
        return scene;
    };
    Settings overcast = byDay();
    overcast.render.sunIntensity = 0;
    const LitStudio still{openInferring(sceneWith(false)), overcast};
    LitStudio studio{openInferring(sceneWith(true)), overcast};
    std::vector<float> truths;
    for (const auto& [point, normal] : {std::pair{vec3{0, 0.5f, 1}, kEast}, {{2, 0.5f, 1}, -kEast}}) {
        const float truth = truths.emplace_back(still.probed(point, normal, ReferenceKind::Physical).light.total().g);
        CHECK_THAT(studio.probed(point, normal, ReferenceKind::Portal).light.total().g, withinFraction(truth, 0.15));
        CHECK_THAT(studio.probed(point, normal).light.total().g, withinFraction(truth, 0.35));
        CHECK_THAT(studio.drawn(point, normal).g, withinFraction(studio.probed(point, normal).light.total().g, 0.08));
    }
    CHECK(truths[0] > 2.5f * truths[1]);  // the control: one light for both windows would make the two walls alike
}

TEST_CASE("a patch of sun bounces in a cabin while the sun is on its window", "[slow]") {
    Settings settings = byDay();
    settings.bake.cellSize = 4;  // the truth reads no cells
    settings.render = {.sunAzimuth = 270, .sunElevation = 45, .sunIntensity = 1, .skyIntensity = 0};
    const auto onBlackGround = [](bool moves) {
        Cabin cabin{{kWindow}, moves};
        cabin.scene.root()["meshes"][0]["primitives"][0]["material"] = cabin.scene.material({.color = vec3{0}});
        return openInferring(cabin.scene);
    };
    constexpr vec3 kCeiling{1, 2.4f, 1};
    const float truth =
        LitStudio{onBlackGround(false), settings}.probed(kCeiling, -kUp, ReferenceKind::Physical).light.total().g;
    REQUIRE(truth > 0.01f);
    settings.bake.cellSize = 0.5f;
    LitStudio studio{onBlackGround(true), settings};
    CHECK_THAT(studio.probed(kCeiling, -kUp).light.total().g, withinFraction(truth, 0.2));
    CHECK_THAT(studio.probed(kCeiling, -kUp, ReferenceKind::Portal).light.total().g, withinFraction(truth, 0.1));
    CHECK_THAT(studio.drawn(kCeiling, -kUp).g, withinFraction(truth, 0.2));

    // The control: the same bake, with the cabin in the hangar.
    studio.player.seek(studio.time = 1);
    CHECK(studio.probed(Cabin::atEnd(kCeiling), -kUp).light.total() == vec3{0});
    CHECK(studio.drawn(Cabin::atEnd(kCeiling), -kUp) == vec3{0});
}

TEST_CASE("a volume that rides with a cabin is its area and a solid that moves has none") {
    Cabin cabin;
    cabin.adopt(cabin.scene.area("lift", kCabin));
    cabin.scene.animate(cabin.scene.part("crate", block({{4, 0, 0}, {7, 3, 3}}), -1), "translation", {0, 1},
                        {{0, 0, 0, 0}, {0, 1, 0, 0}});
    const Level level = openInferring(cabin.scene);
    REQUIRE(level.movingRooms.size() == 1);
    CHECK(level.movingRooms[0].level->areas->names() == std::vector<std::string>{"exterior", "lift"});
    CHECK(areaAt(level, {1, 1, 1}) == "exterior");
}

TEST_CASE("a crack in a moving room is an error if the room comes out into the light", "[slow]") {
    const Box slit{{-0.1f, 1, 0.9f}, {0, 1.5f, 0.91f}};
    CHECK(findingsOf(openInferring(Cabin{}.scene)).empty());  // the control

    const Level cracked = openInferring(Cabin{{slit}}.scene);
    const std::vector<Finding> outdoors = findingsOf(cracked);
    REQUIRE(kindsOf(outdoors) == std::vector{FindingKind::Crack});
    CHECK(outdoors[0].isError);
    CHECK(outdoors[0].area == "cabin");
    CHECK(slit.grown(0.05f).contains(outdoors[0].position + vec3{cracked.scene->origin}));

    Cabin shutIn{{slit}};
    shutIn.scene.part("tunnel", shell({{-6, -0.2f, -7}, {28, 5, 7}}, 0.2f), -1);
    const std::vector<Finding> inTheTunnel = findingsOf(openInferring(shutIn.scene));
    REQUIRE(kindsOf(inTheTunnel) == std::vector{FindingKind::Crack});
    CHECK(!inTheTunnel[0].isError);
}

TEST_CASE("a moving room's door can be set by its leaf's name", "[slow]") {
    Cabin cabin{{kWindow}};
    const int leaf = cabin.scene.draw(cabin.scene.node("shutter", {}, cabin.node),
                                      block({{-0.07f, 0.75f, 0.35f}, {-0.03f, 2.05f, 1.65f}}), -1);
    cabin.scene.animate(leaf, "translation", {0, 1}, {{0, 0, 0, 0}, {0, 0, 1.3f, 0}});
    Settings overcast = byDay();
    overcast.render.sunIntensity = 0;
    const float open = LitStudio{openInferring(Cabin{{kWindow}}.scene), overcast, 0.25}
                           .probed(Cabin::onItsWay(kCabinFloor, 0.25f))
                           .ambient;

    // A quarter of the way, its animation has the leaf a quarter open.
    LitStudio studio{openInferring(cabin.scene), overcast, 0.25};
    const size_t door = doorsNamed(*studio.level.areas, &studio.level, "shutter").at(0);
    const vec3 floor = Cabin::onItsWay(kCabinFloor, 0.25f);
    for (const float fraction : {0.0f, 0.6f, 1.0f}) {
        INFO(fraction);
        Prober prober{studio.level, studio.tracer, overcast, 0.25, {{door, fraction}}};
        prober.use(studio.bake);
        const ProbeReading reading = prober.read(floor - vec3{studio.level.scene->origin}, kUp, 0);
        CHECK_THAT(reading.ambient, withinFraction(fraction * open, 0.2));
        studio.player.doors.chosen[door] = fraction;
        CHECK_THAT(studio.drawn(floor).g, withinFraction(reading.light.total().g, 0.1));
    }
}

TEST_CASE("the library reads a moving room's own bake", "[slow]") {
    Cabin cabin{{kWindow}};
    cabin.addLamp();
    const LitStudio studio{openInferring(cabin.scene), byDay()};
    const std::string bytes = encodeBake(studio.bake);
    const std::unique_ptr<LighttightBake, decltype(&lighttightClose)> bake{
        lighttightOpenMemory(bytes.data(), bytes.size(), nullptr, 0), lighttightClose};
    REQUIRE(lighttightMovingRoomCount(bake.get()) == 1);
    CHECK(std::string{lighttightMovingRoomName(bake.get(), 0)} == "cabin");
    CHECK(lighttightMovingRoomBake(bake.get(), 1) == nullptr);
    const LighttightBake* own = lighttightMovingRoomBake(bake.get(), 0);
    const std::array position{1.0, 0.0, 1.0};
    const std::array normal{0.0f, 1.0f, 0.0f};
    std::array<float, 3> light{};
    lighttightLight(own, lighttightPlace(own, position.data(), normal.data()), position.data(), normal.data(), nullptr,
                    nullptr, light.data());
    CHECK(light[1] > 0);
    CHECK_THAT(light[1], withinFraction(studio.probed(kCabinFloor).light.lampLayer.g, 0.001));

    dvec3 middle;
    vec3 outward;
    REQUIRE(lighttightOpening(own, 0, &middle.x, &outward.x) == 1);
    CHECK(distance(vec3{middle}, kWindow.centre()) < 0.1f);
    CHECK(outward.x < -0.99f);
    CHECK(lighttightOpening(own, 1, &middle.x, &outward.x) == 0);
}

}  // namespace lt::test
