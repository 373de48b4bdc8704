// Lamps as the side file holds them, and as the viewer edits them.
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "editor/lamp_tuner.h"
#include "scene/gltf/export.h"
#include "tests/support/session.h"
#include "validation/timing/luma.h"

namespace lt::test {
namespace {

/// With the picture and the lamps' tool, which go on for a frame at a time.
struct LampSession : Session {
    explicit LampSession(const GltfWriter& scene) : Session{(needOpenGl(), scene), true} {
        Settings& settings = bench.live.settings;
        settings.bake.bounces = 2;
        settings.render = {.sunIntensity = 0, .skyIntensity = 0, .antiAliasing = false, .shadowSize = 256};
        viewport.view = View::Light;
        lookDownAt({2, 0, 2});
        finish();
    }
    void frame(bool settled) {
        bench.update(settled);
        lamps.update(settled);
        viewport.update(1, {9, 9});
    }
    void finish() {
        frame(true);
        settle();
        frame(true);
        frame(true);
    }
    vec3 local(dvec3 point) const { return point - scene().origin; }
    void lookDownAt(dvec3 point) {
        viewport.moveCamera(lookAt(local(point) + vec3{0, 0.2f, 0.02f}, local(point)), true);
    }
    float drawn() {
        const Luma picture{viewport.instance().renderer.readValues()};
        return picture.at(picture.size / 2);
    }
    float bounceAt(dvec3 point) const {
        const Bake& baked = *bench.shown.bake;
        return baked.sampler()
            .layerLight(kLsaoLampLayer, baked.areas->placeBefore(local(point), kUp), local(point), kUp)
            .r;
    }
    void change(const std::function<void(LampValues&)>& edit) {
        LampValues values = lamps.values().value_or(LampValues{});
        edit(values);
        lamps.change(values);
    }

    viewer::Viewport viewport{bench};
    viewer::LampTuner lamps{bench, viewport};
};

std::map<std::string, LampValues> lampsOf(const Scene& scene, double time = 0) {
    std::map<std::string, LampValues> lamps;
    for (const Lamp& lamp : scene.lamps) lamps[lamp.name] = valuesOf(scene, lamp, poseAt(scene, time));
    return lamps;
}

}  // namespace

TEST_CASE("a lamp is added, moved, dimmed and deleted with undo, and its light follows", "[slow]") {
    LampSession session{house()};
    viewer::LampTuner& lamps = session.lamps;
    viewer::LiveLevel& live = session.bench.live;
    const std::shared_ptr<const CellLayout> cells = session.bench.shown.bake->layout;
    CHECK(session.drawn() == 0);
    lamps.add(Lamp::Kind::Point, viewer::Pick{session.local({2, 0, 2}), kUp});
    session.finish();
    REQUIRE(lamps.selected() == "lamp 1");
    session.change([](LampValues& lamp) { lamp = {.position = {2, 2, 2}, .intensity = kUnitLamp}; });
    session.finish();
    const float bounce = session.bounceAt({2, 0, 2});
    CHECK(bounce > 0.02f);
    CHECK_THAT(session.drawn(), withinFraction(0.25 + bounce, 0.03));

    // While the handle is held, the very next frame has the direct light.
    lamps.moveTo(session.local({2, 1, 2}));
    session.frame(false);
    CHECK_THAT(session.drawn(), withinFraction(1 + bounce, 0.03));
    lamps.dim("lamps", 0.5f);
    session.frame(false);
    CHECK_THAT(session.drawn(), withinFraction((1 + bounce) / 2, 0.03));
    lamps.moveTo(session.local({6, 2, 2}));
    session.finish();
    CHECK(session.bounceAt({2, 0, 2}) < bounce / 3);
    CHECK(session.bounceAt({6, 0, 2}) > bounce / 2);

    const std::shared_ptr<const Bake> baked = session.bench.shown.bake;
    lamps.dim("lamps", 0);
    session.finish();
    CHECK((session.drawn() == 0 && session.bench.shown.bake == baked));
    lamps.remove();
    session.finish();
    CHECK((session.scene().lamps.empty() && session.bounceAt({6, 0, 2}) == 0));
    for (int step = 0; step < 4; ++step) live.undo();
    session.finish();
    CHECK_THAT(session.drawn(), withinFraction(0.25 + bounce, 0.03));
    CHECK(session.bench.shown.bake->layout == cells);  // the ambient was never baked again
}

TEST_CASE("a finding's lamp is found, and moving it ends the finding", "[slow]") {
    GltfWriter scene = house();
    scene.lamp("bulb", {{6, 2, 2}}, 60);
    scene.lamp("bulb", {{4.06, 1.4, 0.8}}, 60);
    LampSession session{scene};
    const auto buried = [&] {
        std::vector<Finding> findings = session.bench.findings.value_or(std::vector<Finding>{});
        std::erase_if(findings, [](const Finding& finding) { return finding.kind != FindingKind::BuriedLamp; });
        return findings;
    };
    session.bench.checkLeaks();
    session.finish();
    REQUIRE(buried().size() == 1);
    session.lamps.select(session.lamps.lampOf(buried()[0]).value_or(""));
    CHECK_THAT(session.lamps.values().value_or(LampValues{}).position.x, within(4.06, 1e-4));
    session.lamps.moveTo(session.local({3, 2.5, 0.5}));
    session.finish();
    CHECK((session.bench.findings && buried().empty()));
}

TEST_CASE("the side file's lamps go over the scene's and into its export") {
    GltfWriter scene = house();
    scene.root()["asset"]["generator"] = "Godot Engine";  // whose lamps are in another unit
    scene.lamp("kept", {{1, 2, 1}}, 2);
    scene.lamp("tinted", {{2, 2, 1}}, 3);
    scene.lamp("gone", {{3, 2, 1}}, 1);
    scene.draw(scene.lamp("moved", {{5, 2, 1}}, 1), block({vec3{-0.05f}, vec3{0.05f}}), -1);
    scene.animate(scene.lamp("carried", {{6, 2, 1}}, 1), "translation", {0, 1}, {{6, 2, 1, 0}, {6, 2, 3, 0}});
    const std::filesystem::path path = save(scene);
    SideFile side = readSideFile(path);
    side.lamps = Json::parse(R"({"tinted": {"color": [1, 0.5, 0], "radius": 0.2, "group": "warm"}, "gone": null,
        "moved": {"position": [5, 1, 3]}, "carried": {"position": [7, 2, 1]}, "lost": {"intensity": 5},
        "new": {"type": "spot", "position": [1, 2, 3], "direction": [2, 0, 0], "intensity": 500, "cone": [10, 20]}})");
    side.lampGroups = {{"warm", 0.25}};
    writeSideFile(side);
    const Scene edited = loadScene(path);
    CHECK(std::ranges::count_if(edited.warnings, [](const std::string& warning) { return has(warning, "'lost'"); }) ==
          1);

    for (const TagStyle style : {TagStyle::Extensions, TagStyle::Names}) {
        const std::filesystem::path exported = scratch("lamps.glb");
        exportScene(SceneFile{path, {}}, side, exported, style);
        CHECK(readSideFile(exported).lamps.empty());
        const Scene again = loadScene(exported);
        for (const Scene* read : {&edited, &again}) {
            std::map<std::string, LampValues> lamps = lampsOf(*read, 1);
            REQUIRE((lamps.size() == 5 && !lamps.contains("gone")));
            CHECK_THAT(lamps["kept"].intensity, withinFraction(2 * kUnitLamp, 1e-4));
            CHECK_THAT(lamps["tinted"].intensity, withinFraction(3 * kUnitLamp, 1e-4));
            CHECK((lamps["tinted"].color == vec3{1, 0.5f, 0} && lamps["tinted"].radius == 0.2f));
            CHECK((lamps["tinted"].group == "warm" && read->lampFactors == std::vector{1.0f, 0.25f}));
            CHECK(distance(lamps["moved"].position, dvec3{5, 1, 3}) < 1e-5);
            CHECK(distance(lamps["carried"].position, dvec3{7, 2, 3}) < 1e-5);
            CHECK(distance(lamps["new"].direction, kEast) < 1e-5f);
            CHECK_THAT(lamps["new"].intensity, withinFraction(500, 1e-4));
            CHECK_THAT(glm::degrees(lamps["new"].cone.y), within(20, 1e-3));
            CHECK(read->bounds.max == edited.bounds.max);
        }
    }
    for (const char* entry :
         {R"({"type": "area"})", R"({"radius": -1})", R"({"direction": [0, 0, 0]})", R"({"cone": [30, 20]})"}) {
        side.lamps = {{"kept", Json::parse(entry)}};
        CHECK(has(refusal([&] { SceneFile{path, {}}.tagged(side); }), "the side file's lamp 'kept'"));
    }
}

}  // namespace lt::test
