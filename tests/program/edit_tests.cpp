// What the viewer does, with no window: edits, reloads, partial bakes and explanations.
#include <nlohmann/json.hpp>
#include <set>

#include "bake/color/color_baker.h"
#include "bake/color/layer_run.h"
#include "bake/explanation.h"
#include "bake/sweep/list_reading.h"
#include "base/files.h"
#include "editor/tools/inspector.h"
#include "scene/load.h"
#include "tests/support/session.h"

namespace lt::test {
namespace {

const VolumeRef kDoorRef{VolumeKind::Portal, "door", "door"};
const dvec3 kEastFloor{6, 0, 2};

}  // namespace

TEST_CASE("edits show in the light and are undone and redone and saved", "[slow]") {
    Session session{house()};
    viewer::LiveLevel& live = session.bench.live;
    const std::string source = readFile(session.path);
    const float lit = session.ambientAt(kEastFloor);
    REQUIRE(lit > 1e-4f);
    session.edit([](VolumeEditor& editor) { editor.setKeys(kDoorRef, {{"open", false}}); });
    CHECK(session.ambientAt(kEastFloor) == 0);
    live.settings.render.exposure = 3;
    session.settle();
    live.undo();
    CHECK(live.settings.render.exposure == 0);
    live.undo();
    session.settle();
    CHECK_THAT(session.ambientAt(kEastFloor), withinFraction(lit, 0.25));
    CHECK(!live.hasUnsavedEdits());
    live.redo();
    live.redo();
    session.edit([](LevelEditor& editor) { editor.rename({VolumeKind::Area, "east", "east"}, "salon é"); });
    session.edit([](VolumeEditor& editor) { editor.remove({VolumeKind::Area, "shed room", "shed room"}); });
    session.edit(
        [](VolumeEditor& editor) { editor.add(VolumeKind::SceneBox, {.size = {1, 2, 3}}, {{"afterglow", 0.25}}); });
    session.edit([&](VolumeEditor& editor) {
        editor.place(refTo(session.scene(), VolumeKind::SceneBox, 0), {.centre = {5, 1, 0}, .size = {2, 2, 2}});
    });
    session.save();
    CHECK((!live.hasUnsavedEdits() && readFile(session.path) == source));

    const std::filesystem::path exported = scratch("tagged.glb");
    live.exportTo(exported, false);
    session.settle();
    for (const std::filesystem::path& path : {session.path, exported}) {
        const Level level = open(path);
        CHECK(level.areas->names() == std::vector<std::string>{"exterior", "salon é", "west"});
        CHECK(std::ranges::count(level.areas->portals(), false, &Portal::open) == 1);
        CHECK(level.scene->sceneBoxes.at(0).look.afterglow == 0.25f);
        CHECK(distance(placementOf(level.scene->sceneBoxes[0].volume).centre, vec3{5, 1, 0}) < 1e-3f);
        CHECK(sceneSettings(path).render.exposure == 3);
    }
}

TEST_CASE("a new export keeps unsaved edits and a broken one keeps the old scene", "[slow]") {
    Session session{house()};
    session.edit([](VolumeEditor& editor) { editor.setKeys(kDoorRef, {{"open", false}}); });
    const size_t triangles = session.scene().triangleCount();
    writeFileAtomically(session.path, readFile(session.path).substr(0, 500));
    session.runUntil([&] { return has(session.bench.message, "cut off"); });
    CHECK(session.scene().triangleCount() == triangles);

    GltfWriter next = house();
    next.part("chest", block({{1, 0, 3}, {2, 0.5f, 3.5f}}), -1);
    next.write(session.path);
    session.runUntil([&] { return session.scene().triangleCount() == triangles + 12; });
    session.settle();
    CHECK((session.bench.message.empty() && session.bench.live.hasUnsavedEdits()));
    CHECK(session.ambientAt(kEastFloor) == 0);

    // What another program has written meanwhile is kept too.
    REQUIRE(run("accept " + session.path.string() + " crack-00000000 --reason slit").status == 0);
    session.save();
    const SideFile saved = readSideFile(session.path);
    CHECK((saved.accepted.size() == 1 && saved.nodes.contains("door")));
}

TEST_CASE("the fix of a missing portal and of a small one ends the finding", "[slow]") {
    for (const bool isSmall : {false, true}) {
        GltfWriter scene = house(false);
        if (isSmall) scene.portal("door", {kInnerDoor.min, kInnerDoor.max - vec3{0, 0.9f, 0}});
        Session session{scene};
        session.bench.checkLeaks();
        session.settle();
        const std::vector<Finding> findings = session.bench.findings.value_or(std::vector<Finding>{});
        REQUIRE((findings.size() == 1 && findings[0].fix));
        session.edit([&](VolumeEditor& editor) { applyFix(findings[0].fix.value_or(Finding::Fix{}), editor); });
        CHECK(session.bench.findings.value_or(findings).empty());
        CHECK(session.scene().portals.size() == 3);
        CHECK(session.ambientAt(kEastFloor) > 1e-4f);
    }
}

TEST_CASE("a save that is asked for during a load returns at once and holds the edit") {
    Session session{house(), true};
    viewer::LiveLevel& live = session.bench.live;
    live.edit("close", [](VolumeEditor& editor) { editor.setKeys(kDoorRef, {{"open", false}}); });
    session.bench.update(true);
    REQUIRE(live.state() == viewer::LiveLevel::State::Loading);
    int saves = 0;
    live.save([&] { ++saves; });
    CHECK((saves == 0 && live.state() == viewer::LiveLevel::State::Loading));
    session.settle();
    CHECK((saves == 1 && readSideFile(session.path).nodes.contains("door")));
}

TEST_CASE("rooms that were exposed by their ambient still are once a scene box is saved") {
    Session session{house(), true};
    REQUIRE(session.bench.live.settings.render.areaLooks);
    session.edit([](LevelEditor& editor) { editor.addSceneBox(AreaId{1}, {.bloom = 1}); });
    session.save();
    CHECK(session.reopened().render.areaLooks);
    // The control: a level that comes with a scene box starts without.
    SideFile side = readSideFile(session.path);
    side.settings.clear();
    writeSideFile(side);
    CHECK(!session.reopened().render.areaLooks);
    writeSideFile({.path = side.path, .settings = {{"render.areaLooks", false}}});
    CHECK(!session.reopened().render.areaLooks);
}

TEST_CASE("an edit of a look keeps the level's areas and an edit of a portal does not") {
    Session session{house(), true};
    const std::shared_ptr<const AreaMap> areas = session.level().areas;
    session.edit([](LevelEditor& editor) { editor.addSceneBox(AreaId{1}, {.bloom = 2}); });
    CHECK((session.level().areas == areas && session.scene().sceneBoxes.at(0).look.bloom == 2));
    session.edit([](VolumeEditor& editor) { editor.setKeys(kDoorRef, {{"open", false}}); });
    CHECK(std::ranges::count(session.level().areas->portals(), false, &Portal::open) == 1);
}

TEST_CASE("the inspector follows its surface when instances before it go") {
    Session session{house(), true};
    viewer::Inspector inspector{session.bench};
    const auto ignore = [&](const char* node) {
        const size_t before = session.scene().instances.size();
        SideFile side = readSideFile(session.path);
        side.nodes[node] = {{"LT_object", {{"role", "ignore"}}}};
        writeSideFile(side);
        session.runUntil([&] { return session.scene().instances.size() < before; });
        session.settle();
        inspector.update(false);
    };
    inspector.choose(viewer::Pick{dvec3{2, 0, 42} - session.scene().origin, kUp, 2});
    inspector.update(false);
    ignore("stool");
    CHECK(inspector.explanation.value_or(Explanation{}).node == "shed");
    ignore("shed");
    CHECK(!inspector.explanation);
}

TEST_CASE("a partial bake equals a full one within noise", "[slow]") {
    const BakeSettings settings = steady(GENERATE(GeneratorKind::Trace, GeneratorKind::Sweep));
    const Level before = open(house(false));
    const Level after = open(house());
    const Bake earlier = bakeOf(before, settings);
    const Bake full = bakeOf(after, settings);
    const BakeResult partial = bakeLevel(after, Tracer{after}, settings, {}, &earlier);
    CHECK(partial.keptCells > full.layout->cellCount / 5);
    for (const dvec3 point : {kEastFloor, dvec3{2, 0, 2}, dvec3{3.5, 0, 2}, dvec3{2, 0, 42}, dvec3{2, 3, 2}})
        CHECK_THAT(partial.bake.read(point, kUp).ambient, withinFraction(full.read(point, kUp).ambient, 0.2));
    CHECK(earlier.read(kEastFloor, kUp).ambient == 0);
    // The shed is kept: baked again, it would differ by its noise.
    CHECK_THAT(partial.bake.read({2, 0, 42}, kUp).ambient, withinFraction(earlier.read({2, 0, 42}, kUp).ambient, 1e-5));
}

TEST_CASE("an edit reaches the far end of a cave that the room lights, and no dark place that it cannot light") {
    // The room has a skylight, and a doorway to a cave that has no area. A sealed hollow lies as far off outdoors.
    const Box doorway{{4, 0, 1}, {4.2f, 2.1f, 3}};
    const Box skylight{{1, 2.8f, 1}, {3, 3, 3}};
    const Box window{{-0.2f, 1, 1}, {0, 2, 3}};
    const auto levelWith = [&](bool isCaveOpen, bool isWindowOpen) {
        GltfWriter scene;
        const Shape walls = shell({{0, 0, 0}, {24, 2.8f, 4}}, 0.2f, {skylight, window});
        scene.part("walls", Shape{walls}.add(pierced({{4, 0, 0}, {4.2f, 2.8f, 4}}, {doorway})), -1);
        scene.part("hollow", shell({{0, 0, 60}, {4, 2.8f, 64}}, 0.2f), -1);
        scene.area("room", kWest);
        scene.portal("skylight", skylight);
        if (isCaveOpen) scene.portal("doorway", doorway);
        if (isWindowOpen) scene.portal("window", window);
        return open(scene);
    };
    const BakeSettings settings{.generator = GeneratorKind::Trace, .cellSize = 1, .lines = 128};
    const auto bakedAgain = [&](const Level& before, const Level& after, const Box& box) {
        const Bake earlier = bakeOf(before, settings);
        const CellPlan plan = planCells(after, Tracer{after}, settings);
        const KeptCells kept = EarlierLight{*after.areas, plan, earlier}.keptAmbient();
        int count = 0;
        for (size_t cell = 0; cell < plan.sites.size(); ++cell)
            count += int(box.contains(plan.sites[cell].centre + vec3{earlier.origin}) && !kept.has(cell));
        return count;
    };
    CHECK(bakedAgain(levelWith(false, false), levelWith(true, false), {{21, 0.5f, 1}, {23, 2, 3}}) > 0);
    CHECK(bakedAgain(levelWith(true, false), levelWith(true, true), {{21, 0.5f, 1}, {23, 2, 3}}) > 0);
    CHECK(bakedAgain(levelWith(false, false), levelWith(false, true), {{1, 0.5f, 61}, {3, 2, 63}}) == 0);
}

TEST_CASE("a partial bake of the colour layers equals a full one within noise", "[slow]") {
    const Settings settings{.bake = {.generator = eachGenerator(), .cellSize = 1, .lines = 4096},
                            .render = {.sunAzimuth = 270, .sunElevation = 20}};
    const auto withLamps = [](GltfWriter scene) {
        scene.lamp("in the house", {{3, 2, 2}}, 20);
        scene.lamp("in the shed", {{3, 2, 42}}, 20);
        return open(scene);
    };
    const Level before = withLamps(house(false));
    const Level after = withLamps(house());
    const Tracer tracer{after};
    // Its layers are doubled, so that what is kept of them can be told from what is baked again.
    Bake earlier = colorBakeOf(before, settings);
    for (std::shared_ptr<const ColorLayer>& layer : earlier.layers) {
        const std::vector<uint> colors = unpackLayer(*earlier.layout, *layer);
        layer = std::make_shared<ColorLayer>(
            ColorLayer{packLayer(*earlier.layout, sumOf(colors, colors)), layer->sourceHash});
    }
    const Bake full = colorBakeOf(after, settings);
    Bake partial = bakeLevel(after, tracer, settings.bake, {}, &earlier).bake;
    bakeColorLayers(partial, after, tracer, settings, {}, {.earlier = &earlier});

    const dvec3 shed{2, 0, 42};
    for (const uint layer : {kLsaoLampLayer, kLsaoSunLayer}) {
        const auto lightIn = [&](const Bake& bake, dvec3 at) {
            const vec3 point{at - bake.origin};
            return bake.sampler().layerLight(layer, bake.areas->placeBefore(point, kUp), point, kUp).g;
        };
        for (const dvec3 point : {kEastFloor, dvec3{2, 0, 2}})
            CHECK_THAT(lightIn(partial, point), withinFraction(lightIn(full, point), 0.25));
        CHECK((lightIn(earlier, kEastFloor) == 0 && lightIn(full, kEastFloor) > 0));  // the control
        CHECK(lightIn(partial, shed) == lightIn(earlier, shed));
        CHECK(lightIn(partial, shed) > 1.5f * lightIn(full, shed));
    }
}

TEST_CASE("a point's cells add up to its light and its portals are named") {
    const Level level = open(house());
    const Bake bake = bakeOf(level);
    const vec3 point{kEastFloor - bake.origin};
    Explanation why = explainBake(bake, point, kUp, bake.areas->placeBefore(point, kUp), {}, {});
    explainByTracing(why, level, Tracer{level}, {.bake = quick()}, 200'000);
    vec2 sum{0};
    for (const CellReading& cell : why.cells) sum += vec2{cell.ambient, 1} * cell.weight;
    CHECK_THAT(sum.x, withinFraction(bake.read(kEastFloor, kUp).ambient, 1e-3));
    CHECK_THAT(sum.y, within(1, 1e-4));
    CHECK_THAT(why.portalReference.mean(), withinFraction(why.physicalReference.mean(), 0.15));
    std::set<std::string> names;
    for (const auto& [portal, fraction] : why.portals)
        if (fraction > 0.99f) names.insert(bake.areas->portals()[portal].name);
    CHECK(names == std::set<std::string>{"door", "window"});
}

TEST_CASE("a list read back accepts a pair through portals and ignores it without") {
    needOpenGl();
    for (const bool hasDoorPortal : {true, false}) {
        const Level level = open(house(hasDoorPortal));
        const BakeSettings settings{.generator = GeneratorKind::Trace, .bounces = 1, .lines = 128};
        const Bake bake = bakeOf(level, settings);
        const ListReading list = readListAlong(level, bake, settings, dvec3{6, 1.4, 2.1} - bake.origin, kEast);
        CHECK(std::ranges::count(list.items, true, &ListReading::Item::isPortal) == (hasDoorPortal ? 4 : 2));
        // From the sky, in at the window and through the door, to the east wall.
        REQUIRE(list.pairs.size() == 3);
        CHECK(list.pairs[0].verdict ==
              (hasDoorPortal ? ListReading::Verdict::ThroughPortals : ListReading::Verdict::NoRoute));
        CHECK_THAT(list.items[list.pairs[0].second.value_or(0)].along, within(2, 0.01));
        CHECK(list.pairs[1].verdict == ListReading::Verdict::NotFacing);
        CHECK(list.pairs[2].verdict == ListReading::Verdict::SameArea);
    }
}

}  // namespace lt::test
