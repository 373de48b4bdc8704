// Edits that must not cost a bake, or light.
#include <nlohmann/json.hpp>

#include "pipeline/stored_bake.h"
#include "scene/tags/side_lamps.h"
#include "tests/support/session.h"
#include "tests/support/system.h"

namespace lt::test {
namespace {

/// Turns the cache on, in an empty folder, while it lives.
struct OwnCache {
    OwnCache() {
        setVariable("XDG_CACHE_HOME", scratch("cache").string());
        setVariable("LIGHTTIGHT_CACHE", "");
    }
    OwnCache(const OwnCache&) = delete;
    OwnCache& operator=(const OwnCache&) = delete;
    ~OwnCache() { setVariable("LIGHTTIGHT_CACHE", "off"); }
};

GltfWriter untaggedHouse() {
    GltfWriter scene = onGround(shell({kWest.min, kEastRoom.max}, 0.2f, {kWestWindow})
                                    .add(pierced({{4, 0, 0}, {4.2f, 2.8f, 4}}, {kInnerDoor})));
    scene.lamp("bulb", {{6, 2, 2}}, kUnitLamp);
    return scene;
}

/// Says whether anything was baked on the way.
bool bakes(Session& session, const std::function<void(LevelEditor&)>& change) {
    const Bake before = *session.bench.shown.bake;
    session.edit(change);
    const Bake& after = *session.bench.shown.bake;
    return after.cellWords != before.cellWords || after.layers != before.layers;
}

}  // namespace

TEST_CASE("renaming a room or a portal bakes nothing", "[slow]") {
    const bool isInferred = GENERATE(false, true);
    Session session{isInferred ? untaggedHouse() : house(), true};
    const auto room = [&] { return refTo(session.scene(), VolumeKind::Area, 0); };
    const auto portal = [&] { return refTo(session.scene(), VolumeKind::Portal, 0); };
    for (const char* name : {"a hall", "zoo"}) {
        const dvec3 middle = dvec3{placementOf(session.scene().areas[0].volume).centre} + session.scene().origin;
        const Bake before = *session.bench.shown.bake;
        CHECK(!bakes(session, [&](LevelEditor& editor) { editor.rename(room(), name); }));
        const Bake& bake = *session.bench.shown.bake;
        CHECK(bake.areas->name(bake.read(middle, kUp).area) == name);
        for (const dvec3 point : {dvec3{2, 1, 2}, dvec3{4.05, 1, 2}, dvec3{6, 1, 2}})
            CHECK_THAT(bake.read(point, -kEast).ambient, withinFraction(before.read(point, -kEast).ambient, 0.01));
        CHECK(!has(session.bench.bakeSummary, " of "));  // as a partial bake says
    }
    CHECK(!bakes(session, [&](LevelEditor& editor) { editor.rename(portal(), "hatch"); }));
    CHECK(bakes(session, [&](LevelEditor& editor) { editor.setKeys(portal(), {{"open", false}}); }));
}

TEST_CASE("a level that was saved reopens with its bake and an unsaved one bakes again", "[slow]") {
    const bool isInferred = GENERATE(false, true);
    const OwnCache cache;
    Session session{isInferred ? untaggedHouse() : house(), true};
    session.edit(
        [&](LevelEditor& editor) { editor.setKeys(refTo(session.scene(), VolumeKind::Portal, 0), {{"door", true}}); });
    session.bench.live.editLamps("add", [](const Scene& scene, SideFile& side) {
        addLamp(side, scene, "lamp", {.position = {2, 2, 2}, .intensity = kUnitLamp});
    });
    session.settle();
    session.save();
    const Bake saved = *session.bench.shown.bake;

    viewer::Workbench next{[&](const std::filesystem::path& scene, Settings defaults) {
        defaults.bake = session.bake;
        return sceneSettings(scene, defaults);
    }};
    const auto reopen = [&] {
        next.live.open(session.path);
        session.runUntil([&] {
            next.update(true);
            return !next.isBusy();
        });
    };
    reopen();
    CHECK(has(next.bakeSummary, "when the level was saved"));
    CHECK(next.shown.bake->cellWords == saved.cellWords);
    CHECK(next.shown.bake->layer(kLsaoLampLayer).words == saved.layer(kLsaoLampLayer).words);
    // A command's verdict must not depend on which edits led to a level.
    CHECK(!next.shown.ready->opened.cache.findBake(next.shown.ready->level(), session.bake));

    SideFile side = readSideFile(session.path);
    VolumeEditor{next.shown.ready->scene(), side}.setKeys(refTo(next.shown.ready->scene(), VolumeKind::Area, 0),
                                                          {{"cellSize", 1}});
    writeSideFile(side);
    reopen();
    CHECK(has(next.bakeSummary, "bounces"));
}

TEST_CASE("a split through a window splits its portal and leaves the light as it was", "[slow]") {
    Session session{house()};
    // On the wall beside each half of the window, in its reveal, and on the floor.
    const std::array<std::pair<dvec3, vec3>, 6> points{{{{0, 1.5, 0.8}, kEast},
                                                        {{0, 1.5, 3.2}, kEast},
                                                        {{0, 0.9, 1.5}, kEast},
                                                        {{0, 0.9, 2.5}, kEast},
                                                        {{1.5, 0, 1}, kUp},
                                                        {{1.5, 0, 3}, kUp}}};
    const Bake before = *session.bench.shown.bake;
    session.bench.checkLeaks();
    session.edit([&](LevelEditor& editor) {
        editor.split({VolumeKind::Area, "west", "west"}, {0, 0, 1, float(session.scene().origin.z) - 1.9f});
    });
    CHECK(session.scene().portals.size() == 6);  // the window and the door in halves, the cut, and the shed's
    CHECK(session.bench.findings.value_or(std::vector<Finding>(1)).empty());
    for (const auto& [point, normal] : points)
        CHECK_THAT(session.bench.shown.bake->read(point, normal).ambient,
                   withinFraction(before.read(point, normal).ambient, 0.2));
    CHECK_THAT(session.ambientAt({6, 0, 2}), withinFraction(before.read({6, 0, 2}, kUp).ambient, 0.25));
}

}  // namespace lt::test
