// Nothing passes a run by accident: not by an earlier acceptance, a stored bake, the cache or a pattern.
#include <fmt/format.h>

#include "base/files.h"
#include "pipeline/stored_bake.h"
#include "scene/hints.h"
#include "tests/support/session.h"
#include "tests/support/system.h"
#include "validation/known/accepted.h"

namespace lt::test {
namespace {

/// A hall with pictures whose backs face it.
GltfWriter galleryOf(int pictures) {
    const Box hall{{0, 0, 0}, {12, 3, 4}};
    GltfWriter scene = onGround(shell(hall, 0.2f));
    scene.area("hall", hall);
    for (int i = 0; i < pictures; ++i)
        scene.part(fmt::format("picture {}", i),
                   sheet({{0, 1, 0.01f}, {0.5f, 1.5f, 0.01f}}, 2, -1).moved({1 + 3 * i, 0, 0}), -1);
    return scene;
}

/// An untagged corridor with a doorway at its west end. An animated leaf stands at each x.
GltfWriter corridorWith(const std::vector<float>& leaves) {
    GltfWriter scene = onGround(shell({{0, 0, 0}, {8, 2.2f, 1.2f}}, 0.2f, {{{-1, 0, 0.1f}, {0, 2.1f, 1.1f}}}));
    for (const float x : leaves) {
        const Box leaf = x < 0 ? Box{{x, 0, 0.1f}, {x + 0.05f, 2.1f, 1.1f}} : Box{{x, 0, 0}, {x + 0.05f, 2.2f, 1.2f}};
        scene.animate(scene.part("leaf", block(leaf), -1), "translation", {0, 1}, {vec4{0}, {0, 0, 1.5f, 0}});
    }
    return scene;
}

}  // namespace

TEST_CASE("accepting a fault in several places accepts no later place") {
    const Level three = open(galleryOf(3));
    std::vector<Finding> findings = findingsOf(three);
    REQUIRE((findings.size() == 1 && findings[0].places.size() == 3));
    SideFile side;
    accept(side, findings[0], "posters", Landmarks{three});
    markAccepted(findings, side, Landmarks{three});
    CHECK(!findings[0].failsRun());
    const Level four = open(galleryOf(4));
    findings = findingsOf(four);
    markAccepted(findings, side, Landmarks{four});
    CHECK((findings.at(0).failsRun() && has(findings[0].fullMessage(), "spread to 'picture 3'")));
}

TEST_CASE("accept takes no findings from the report of a namesake") {
    needShell();
    const std::filesystem::path folder = scratch("");
    for (const char* name : {"a/house.glb", "b/house.glb"}) galleryOf(1).write(folder / name);
    const Json finding{{"id", "crack-00000001"}, {"scene", "a/house.glb"}, {"position", {1, 2, 3}}};
    writeFileAtomically(folder / "report.json", Json{{"version", 1}, {"findings", Json::array({finding})}}.dump());
    const auto status = [&](const char* scene, const std::filesystem::path& from) {
        return run(fmt::format("accept {} crack-00000001 --reason r --report {}", scene, folder.string()),
                   fmt::format("cd '{}' &&", from.string()))
            .status;
    };
    CHECK((status("b/house.glb", folder) == 2 && status("house.glb", folder / "b") != 0));
    CHECK(status("house.glb", folder / "a") == 0);
    CHECK(readSideFile(folder / "a/house.glb").acceptedFaults.size() == 1);
}

TEST_CASE("a bake of an untagged level is stale once a door has come or gone") {
    const std::vector<std::vector<float>> states{{}, {-0.12f}, {-0.12f, 4}};
    for (const std::vector<float>& baked : states) {
        const Bake bake = bakeOf(openInferring(corridorWith(baked)),
                                 {.generator = GeneratorKind::Trace, .cellSize = 2, .bounces = 0, .lines = 128});
        REQUIRE(bake.areas->doors().size() == baked.size());
        for (const std::vector<float>& now : states) {
            INFO(baked.size() << " doors, and then " << now.size());
            const auto stale = staleness(bake, "a.lsao", loadScene(save(corridorWith(now))), {});
            CHECK(has(stale.value_or(""), "doors are not") == (now != baked));
        }
    }
}

TEST_CASE("the cache is private and keeps each generator's bake apart") {
    namespace fs = std::filesystem;
    const fs::path home = scratch("home") / "cache";
    const SceneFile file{save(galleryOf(0)), {}};
    const OpenedLevel opened = openLevel(file, {}, InferScope::Nothing, {}, Cache{home / "lighttight", 1 << 24});

    BakeSettings settings{.cellSize = 4, .bounces = 0, .lines = 128};
    const BakeResult result = bakeLevel(*opened.level, opened.tracer, settings);
    opened.cache.keep(*opened.level, result.bake);
    for (const GeneratorKind kind : {GeneratorKind::Auto, GeneratorKind::Sweep, GeneratorKind::Trace}) {
        settings.generator = kind;
        CHECK(opened.cache.findBake(*opened.level, settings).has_value() ==
              (kind == GeneratorKind::Auto || kind == result.generator));
    }

    needShell();  // Windows has no modes, and keeps a user's folders private by itself
    for (const fs::path& folder : {home, home / "lighttight"})
        CHECK(status(folder).permissions() == fs::perms::owner_all);
}

TEST_CASE("a bake that an edit has renewed in part stays out of the cache when the sun moves", "[slow]") {
    const std::filesystem::path home = scratch("cache");
    setVariable("XDG_CACHE_HOME", home.string());
    setVariable("LIGHTTIGHT_CACHE", "on");
    Session session{house(), true};
    session.bench.live.settings.bake.bounces = kAuto;
    session.bench.update(true);
    session.settle();
    const auto isCached = [&] {
        return session.bench.shown.ready->opened.cache.findBake(session.level(), session.bench.live.settings.bake)
            .has_value();
    };
    CHECK(isCached());
    session.edit([&](LevelEditor& editor) { editor.remove(refTo(session.scene(), VolumeKind::Portal, 1)); });
    CHECK(has(session.bench.bakeSummary, " of "));
    session.bench.live.settings.render.sunAzimuth += 40;
    session.bench.update(true);
    session.settle();
    CHECK(!isCached());
    setVariable("LIGHTTIGHT_CACHE", "off");
}

TEST_CASE("the units of a level are told from its walls") {
    const std::filesystem::path path = save(house());
    for (const auto& [scale, advice] :
         {std::pair{39.37f, "inches"}, {100.0f, "centimetres"}, {1000.0f, "millimetres"}}) {
        std::string said;
        const std::string refused =
            refusal([&, own = scale] { said = loadScene(path, {.scale = own}).warnings.at(0); });
        CHECK((has(said + refused, advice) && has(said + refused, "scene.scale=1")));
    }
    CHECK(!scaleHint(loadScene(path, {.scale = 10})));
}

TEST_CASE("validate says what scene.ignore leaves out and gives each kind of warning once") {
    GltfWriter scene = galleryOf(0);
    scene.part("Cutter", block({{20, 0, 0}, {30, 3, 3}}), -1);
    scene.part("chalk", block({{1, 0, 1}, {2, 1, 2}}), scene.material({.name = "chalk", .color = vec3{1}}));
    for (const double x : {40, 50}) scene.node(fmt::format("SCENEBOX_{}", x), {{x, 0, 0}});
    const Outcome outcome =
        run("validate --check leaks --set bake.lines=128 --set bake.cellSize=2 " + save(scene).string());
    CHECK((outcome.status == 0 && has(outcome.err, "leaves out 'Cutter'") && has(outcome.err, "pure white")));
    CHECK(has(outcome.err, "1 more like it"));
    CHECK(outcome.err.find("unscaled Empty") == outcome.err.rfind("unscaled Empty"));
}

}  // namespace lt::test
