// Doors whose leaves an animation moves: how they are found, followed, drawn and checked.
#include "bake/explanation.h"
#include "level/zoning/doors.h"
#include "lsao/door_state.h"
#include "tests/support/studio.h"

namespace lt::test {
namespace {

const Box kLeafOpening{{1.5f, 0, -0.2f}, {2.5f, 2.1f, 0}};

/// A room whose door swings outward by a right angle in 3 seconds. `gap` is left round the leaf.
GltfWriter roomWithDoor(float gap = 0, bool isTagged = true, const kit::MaterialSpec& material = {},
                        std::vector<Box> holes = {}) {
    holes.push_back(kLeafOpening);
    GltfWriter scene = onGround(shell(kAir, 0.2f, holes));
    const int hinge = scene.node("leaf", {{1.5f, 0, -0.1f}});
    scene.draw(hinge, block({{gap, gap, -0.02f}, {1 - gap, 2.1f - gap, 0.02f}}), scene.material(material));
    scene.animate(hinge, "rotation", {0, 3}, {{0, 0, 0, 1}, kit::xyzw(angleAxis(kPi / 2, kUp))});
    if (isTagged) {
        scene.area("room", kAir);
        scene.portal("front", kLeafOpening);
    }
    return scene;
}

std::vector<float> doorsAt(const Level& level, double time) {
    Pose pose = poseAt(*level.scene, time);
    return DoorDriver{level}.drive(pose);
}

}  // namespace

TEST_CASE("a hinged leaf opens its door as the gap at its edge widens") {
    const Level level = open(roomWithDoor(0.005f));
    REQUIRE(level.areas->firstOpenings() == std::vector{0.0f});
    float before = 0;
    for (int degrees = 0; degrees <= 90; ++degrees) {
        INFO(degrees);
        const float open = doorsAt(level, degrees / 30.0)[0];
        // By Hottel's crossed strings, an endlessly tall leaf passes the sine of half its angle. More passes over this
        // one.
        // At first its edge is still within the wall's thickness.
        if (degrees >= 20 && degrees <= 45)
            CHECK_THAT(open, within(1.25 * std::sin(glm::radians(float(degrees)) / 2), 0.07));
        CHECK_THAT(open - before, within(0.02, 0.04));
        before = open;
    }
    CHECK(before > 0.97f);
}

TEST_CASE("a sliding leaf opens its door by what it uncovers and a chosen door moves its leaf") {
    GltfWriter scene = onGround(shell(kAir, 0.2f, {kLeafOpening}));
    scene.area("room", kAir);
    scene.portal("front", kLeafOpening);
    const int leaf = scene.part("leaf", block({{1.5f, 0, -0.12f}, {2.5f, 2.1f, -0.08f}}), -1);
    scene.animate(leaf, "translation", {0, 1}, {{1, 0, 0, 0}, {0, 0, 0, 0}});
    const Level level = open(scene);
    CHECK(doorsAt(level, 0)[0] == 1);
    CHECK_THAT(doorsAt(level, 0.7)[0], within(0.3, 0.04));
    CHECK(doorsAt(level, 1)[0] == 0);

    DoorDriver driver{level};
    driver.chosen[doorsNamed(*level.areas, &level, "leaf").at(0)] = 0.6f;
    Pose pose = poseAt(*level.scene, 0);
    CHECK(driver.drive(pose)[0] == 0.6f);
    const Box placed = boundsOf(posedTriangles(*level.scene, level.leaves[0].instances, pose));
    CHECK_THAT(placed.min.x + level.scene->origin.x, within(1.5 + 0.6, 0.04));
}

TEST_CASE("neither clear glass nor a thing that passes through makes a door") {
    CHECK(
        open(roomWithDoor(0, true, {.alpha = 0.2f, .more = R"({"extras": {"clear": true}})"})).areas->doors().empty());
    CHECK_THAT(doorsAt(open(roomWithDoor(0, true, {.alpha = 0.2f})), 0).at(0), within(0.8, 0.01));
    GltfWriter scene = onGround(shell(kAir, 0.2f, {kLeafOpening}));
    scene.area("room", kAir);
    scene.portal("front", kLeafOpening);
    const int cart = scene.part("cart", block({{1.6f, 0, -0.5f}, {2.4f, 1.2f, 0.5f}}), -1);
    scene.animate(cart, "translation", {0, 1}, {{0, 0, -2, 0}, {0, 0, 2, 0}});
    CHECK(open(scene).areas->doors().empty());
}

TEST_CASE("a shut gate passes the share between its bars and has no crack") {
    const float open = GENERATE(0.2f, 0.5f, 0.8f);
    GltfWriter scene = onGround(shell(kAir, 0.2f, {kLeafOpening}));
    scene.area("room", kAir);
    scene.portal("front", kLeafOpening);
    Shape bars;
    for (int i = 0; i < 8; ++i) {
        const float x = 1.5f + 0.125f * (float(i) + open / 2);
        bars.add(Box{{x, 0, -0.11f}, {x + 0.125f * (1 - open), 2.1f, -0.09f}});
    }
    scene.animate(scene.part("gate", bars, -1), "translation", {0, 1}, {{0, 0, 0, 0}, {0, 2.2f, 0, 0}});
    const Level level = test::open(scene);
    CHECK_THAT(doorsAt(level, 0).at(0), within(open, 0.04));
    CHECK(doorsAt(level, 1).at(0) == 1);
    CHECK(findingsOf(level).empty());
}

TEST_CASE("an inferred doorway stands square to a double door however its leaves are timed") {
    const float delay = GENERATE(0.0f, 2.0f);
    GltfWriter scene = onGround(shell(kAir, 0.2f, {{{1.1f, 0, -0.2f}, {2.9f, 2.1f, 0}}}));
    for (const float side : {-1.0f, 1.0f}) {
        const int hinge = scene.node("leaf", {{2 + 0.9f * side, 0, -0.1f}});
        scene.draw(hinge,
                   block({{std::min(-0.9f * side, 0.0f), 0, -0.02f}, {std::max(-0.9f * side, 0.0f), 2.1f, 0.02f}}), -1);
        const float start = side > 0 ? 1 + delay : 1;
        scene.animate(hinge, "rotation", {0, start, start + 1},
                      {{0, 0, 0, 1}, {0, 0, 0, 1}, kit::xyzw(angleAxis(-side * kPi / 2, kUp))});
    }
    const Level level = openInferring(scene);
    REQUIRE(level.areas->firstOpenings() == std::vector{0.0f});
    CHECK(std::abs(level.areas->portalOf(0).axes[2].z) > 0.9999f);
    CHECK(findingsOf(level).empty());
}

TEST_CASE("a shut door with no leaf stops the sun in the picture") {
    GltfWriter scene = onGround(shell(kAir, 0.2f, {kLeafOpening}));
    scene.area("room", kAir);
    scene.portal("front", kLeafOpening, R"({"door": true})");
    Studio studio{scene};
    studio.settings = {.sunAzimuth = 0, .sunElevation = 30, .sunIntensity = 1, .skyIntensity = 0, .shadowSize = 512};
    studio.size = {9, 9};
    const auto patchWith = [&](float open) {
        return studio.draw({.camera = studio.aimed({2, 1, 2.5f}, {2, 0, 2}), .doors = {open}}, View::Light).at({4, 4});
    };
    CHECK_THAT(patchWith(1), withinFraction(0.5, 0.05));  // the control
    CHECK(patchWith(0) == 0);
    CHECK_THAT(patchWith(0.4f), withinFraction(0.2, 0.05));
}

TEST_CASE("a room behind a shut door is dark while its bake refines", "[slow]") {
    const Level level = open(roomWithDoor());
    std::vector<Bake> snapshots;
    bakeLevel(level, Tracer{level}, quick(), {.onSnapshot = [&](Bake bake) { snapshots.push_back(std::move(bake)); }});
    REQUIRE(!snapshots.empty());
    for (const Bake& snapshot : snapshots) {
        CHECK(withDoors(snapshot, std::array{0.0f}).read({2, 0, 1}, kUp).ambient == 0);
        CHECK(withDoors(snapshot, std::array{1.0f}).read({2, 0, 1}, kUp).ambient > 0.01f);  // the control
    }
}

TEST_CASE("inference gives a door to an animated leaf even where it spans a corridor", "[slow]") {
    CHECK(openInferring(roomWithDoor(0.005f, false)).areas->firstOpenings() == std::vector{0.0f});

    const auto corridor = [](bool hasGate) {
        GltfWriter scene = onGround(shell({{0, 0, 0}, {10, 2.5f, 2}}, 0.2f, {{{-0.2f, 1, 0.5f}, {0, 2, 1.5f}}}));
        const int gate = scene.part("gate", block({{5, 0, 0}, {5.1f, 2.5f, 2}}), -1);
        scene.animate(gate, "translation", {0, 1}, {{0, 2.6f, 0, 0}, {0, hasGate ? 0.0f : 5.0f, 0, 0}});
        return openInferring(scene);
    };
    const Level level = corridor(true);
    CHECK(areaAt(level, {4.8, 1, 1}) != areaAt(level, {5.3, 1, 1}));
    CHECK(doorsAt(level, 0) == std::vector{1.0f});
    CHECK(doorsAt(level, 1) == std::vector{0.0f});
    CHECK(roomsOf(corridor(false)) == 1);  // the control
}

TEST_CASE("each side of a shut leaf shows its own light and the exposure follows the door", "[slow]") {
    GltfWriter scene = roomWithDoor();
    scene.lamp("street lamp", {{2, 2, -3}}, kUnitLamp);
    Studio studio{scene};
    studio.settings = {.sunAzimuth = 0, .shadowSize = 512, .areaLooks = true};
    const auto bake = std::make_shared<Bake>(
        colorBakeOf(studio.level, {.bake = quick(GeneratorKind::Trace, 1), .render = studio.settings}));
    studio.renderer.setBake(*bake);
    studio.player.areaLooks = std::make_shared<AreaLooks>(studio.level, studio.tracer, bake, studio.settings);
    const auto seenFrom = [&](float z, double time) {
        studio.player.moveCamera(studio.aimed({2, 1.2f, z}, {2, 0.9f, -0.1f}), true);
        return studio.frameAt(time, View::Light);
    };
    CHECK(seenFrom(-2, 0).at(studio.size / 2) > 0.2f);
    CHECK(std::ranges::max(seenFrom(3, 0).values) == 0);
    const float darkExposure = studio.player.areaLooks->of(AreaId{1}, {0}).exposure;
    CHECK(seenFrom(3, 3).at({80, 5}) > 0.01f);  // the control
    CHECK(studio.player.frame().look.exposure < darkExposure - 2);

    const vec3 point = vec3{2, 0, 2} - vec3{bake->origin};
    const Explanation why = explainBake(*bake, point, kUp, {AreaId{1}}, studio.settings, {}, std::array{0.0f});
    CHECK(why.baked == 0);
    CHECK(why.doors == std::vector{std::pair{size_t{0}, 1.0f}});
}

TEST_CASE("a gap round a shut leaf is a crack by the light that it lets in", "[slow]") {
    CHECK(findingsOf(open(roomWithDoor(0))).empty());
    const std::vector<Finding> findings = findingsOf(open(roomWithDoor(0.03f)));
    REQUIRE(kindsOf(findings) == std::vector{FindingKind::Crack});
    CHECK(findings[0].isError);
    CHECK(findings[0].nodes == std::vector<std::string>{"leaf"});
    CHECK_THAT(findings[0].width.value_or(0), within(0.03, 0.003));

    // Nobody would notice the same gap in a room with a window.
    const Box window{{4, 1, 1}, {4.2f, 2.5f, 3}};
    GltfWriter scene = roomWithDoor(0.03f, true, {}, {window});
    scene.portal("window", window);
    CHECK(findingsOf(open(scene)).empty());
}

}  // namespace lt::test
