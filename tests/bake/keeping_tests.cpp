// Nothing that the user made is lost, nothing passes unchecked, and what was known of a fault follows it.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/files.h"
#include "pipeline/volume_order.h"
#include "scene/gltf/export.h"
#include "scene/gltf/gltf_container.h"
#include "tests/support/session.h"
#include "tests/support/system.h"
#include "validation/known/accepted.h"
#include "validation/report/baseline.h"

namespace lt::test {
namespace {

const std::string kQuickCheck = " --check leaks --set bake.lines=128 --set bake.cellSize=1 --set validate.pictures=0";

/// A room with an upright slit of that width at each x.
GltfWriter slitHouse(const std::vector<vec2>& slits, dvec3 place = dvec3{0}) {
    std::vector<Box> holes;
    holes.reserve(slits.size());
    for (const vec2 slit : slits) holes.push_back({{slit.x, 0.5f, -1}, {slit.x + slit.y, 2.5f, 0}});
    GltfWriter scene;
    scene.setRoot({place});
    scene.part("walls", shell(kAir, 0.2f, holes), -1);
    scene.area("room", kAir);
    return scene;
}

SceneReport checked(const GltfWriter& scene, const std::string& name = "house.glb") {
    const Level level = open(scene);
    return {.scene = name,
            .origin = level.scene->origin,
            .checks = {"leaks"},
            .findings = findingsOf(level),
            .landmarks = Landmarks{level},
            .triangles = level.scene->triangleCount(),
            .size = level.scene->bounds.size(),
            .record = LevelRecord{.rooms = {{}}}};  // these tests follow findings alone
}

std::string programPath() {
    return (assetPath("").parent_path().parent_path() / "lighttight").string();
}

}  // namespace

TEST_CASE("accepted findings and baselines follow a fault until it grows", "[slow]") {
    const SceneReport first = checked(slitHouse({{1, 0.02f}}));
    REQUIRE(first.findings.size() == 1);
    const Json baseline = reportJson({{first}});
    SideFile direct;
    accept(direct, first.findings[0], "a slit", first.landmarks);
    SideFile fromReport;
    CHECK(accept(fromReport, first.findings[0].id, "a slit", baseline["findings"]));

    const auto newErrors = [&](const GltfWriter& scene) {
        const SceneReport now = checked(scene);
        Report report{{now}};
        CHECK(compareWithBaseline(report, baseline, "known.json").empty());
        const size_t count = report.count([](const Finding& f) { return f.failsRun(); });
        for (const SideFile& side : {direct, fromReport}) {
            std::vector<Finding> findings = now.findings;
            markAccepted(findings, side, now.landmarks);
            CHECK(size_t(std::ranges::count_if(findings, &Finding::failsRun)) == count);
        }
        return count;
    };
    GltfWriter withShed = slitHouse({{1, 0.02f}});
    withShed.part("shed", shell({{-9, 0, 0}, {-6, 2.5f, 3}}, 0.2f), -1);
    withShed.area("a shed", {{-9, 0, 0}, {-6, 2.5f, 3}});
    CHECK(newErrors(withShed) == 0);
    CHECK(newErrors(slitHouse({{1, 0.02f}}, {2.3, 0.4, -1.6})) == 0);
    CHECK(newErrors(slitHouse({{1, 0.025f}})) == 0);
    CHECK(newErrors(slitHouse({{1, 0.1f}})) == 1);
    CHECK(newErrors(slitHouse({{3, 0.02f}})) == 1);
    // The move puts a second slit where the known one was.
    CHECK(newErrors(slitHouse({{1, 0.02f}, {3, 0.04f}}, {-2, 0, 0})) == 1);
}

TEST_CASE("another level's baseline is not applied and a renamed level's is with a warning") {
    const SceneReport first = checked(slitHouse({{1, 0.02f}}));
    const Json baseline = reportJson({{first}});
    Report report{{first}};
    report.scenes[0].scene = "renamed.glb";
    CHECK(has(compareWithBaseline(report, baseline, "known.json").at(0), "house.glb"));
    CHECK(!report.fails());
    report = {{first}};
    report.scenes[0].scene = "other.glb";
    report.scenes[0].triangles *= 2;
    CHECK(has(compareWithBaseline(report, baseline, "known.json").at(0), "another level"));
    CHECK((report.fails() && report.fixed.empty()));
}

TEST_CASE("a second export keeps what the user added to the output's side file") {
    const SceneFile source{save(slitHouse({})), {}};
    const std::filesystem::path output = scratch("tagged.glb");
    exportScene(source, {}, output, TagStyle::Extensions);
    SideFile own = readSideFile(output);
    own.accepted["crack-00000001"] = "theirs";
    own.settings["bake"]["cellSize"] = 2;
    own.nodes["room"]["LT_vis_area"]["cellSize"] = 4;
    writeSideFile(own);
    const SideFile side{.settings = {{"bake.cellSize", 1}}, .accepted = {{"crack-00000002", "the source's"}}};
    CHECK(exportScene(source, side, output, TagStyle::Extensions).size() == 2);
    CHECK(readSideFile(output).accepted.size() == 2);
    CHECK((sceneSettings(output).bake.cellSize == 2 && loadScene(output).areas.at(0).cellSize == 4.0f));
}

TEST_CASE("accept keeps the side file whole beside other writers", "[slow]") {
    namespace fs = std::filesystem;
    const std::string scene = save(slitHouse({})).string();
    const fs::path side = readSideFile(scene).path;
    writeFileAtomically(side, "{}");
    const fs::perms mode = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_write;
    permissions(side, mode);
    const std::string each = fmt::format("'{}' accept '{}' --node n$i --reason r >/dev/null", programPath(), scene);
    REQUIRE(runShell("for i in $(seq 24); do " + each + " & done; wait") == 0);
    CHECK(readSideFile(scene).acceptRules.size() == 24);
    CHECK(status(side).permissions() == mode);

    CHECK(run("accept " + scene + " house.glb --reason r").status == 2);
    CHECK(has(run("accept " + scene + " crack-0000000a --reason r").err, "not among its findings"));
    const std::string twice = R"({"accepted": {"crack-00000001": "a"}, "accepted": {"crack-00000002": "b"}})";
    writeFileAtomically(side, twice);
    const Outcome refused = run("accept " + scene + " --kind crack --reason r");
    CHECK((refused.status == 2 && has(refused.err, "'accepted' twice") && readFile(side) == twice));
    CHECK(has(loadScene(scene).warnings.at(0), "twice"));
}

TEST_CASE("the viewer's Save waits for another writer and unsaved edits can be rescued") {
    Session session{slitHouse({})};
    viewer::LiveLevel& live = session.bench.live;
    live.annotate("accept", [](SideFile& side) { side.accepted["crack-00000001"] = "the viewer's"; });
    CHECK(readJsonFile(live.rescue().value_or(""))["accepted"].size() == 1);

    std::atomic<bool> isLocked = false;
    std::jthread other{[&] {
        const FileLock lock = lockSideFile(session.path);
        SideFile side = readSideFile(session.path);
        isLocked = true;
        std::this_thread::sleep_for(std::chrono::milliseconds{300});
        side.accepted["crack-00000002"] = "a command's";
        writeSideFile(side);
    }};
    while (!isLocked) std::this_thread::yield();
    live.save();
    while (live.isSaving()) live.update(true);
    other.join();
    CHECK(readSideFile(session.path).accepted.size() == 2);
    CHECK(!live.rescue());
}

TEST_CASE("an output never replaces an input or takes another format's name") {
    needShell();
    const std::filesystem::path folder = scratch("");
    GltfContainer file = readContainer(save(slitHouse({})), false);
    file.root["buffers"][0]["uri"] = "data.glb";
    file.root["images"] = {{{"uri", "00000.png"}}};
    writeFileAtomically(folder / "house.gltf", file.root.dump());
    writeFileAtomically(folder / "data.glb", file.binary);
    writePng(folder / "00000.png", Image{2, 2});
    writeFileAtomically(folder / "house.lighttight.json", "{}");
    create_symlink(folder / "house.gltf", folder / "link.lsao");
    create_symlink(folder / "house.lighttight.json", folder / "side.lsao");
    for (const auto& [call, clue] : {std::pair{"bake house.gltf -o link.lsao", "an input"},
                                     {"bake house.gltf -o side.lsao", "an input"},
                                     {"infer house.gltf -o data.glb --overwrite", "an input"},
                                     {"render house.gltf -o ./00000.png", "an input"},
                                     {"render house.gltf -o . --fps 1 --seconds 1", "an input"},
                                     {"bake house.gltf -o light.png", ".png"},
                                     {"render house.gltf -o shot.mp4 --fps 1 --seconds 1", ".mp4"},
                                     {"validate house.gltf --report report.html", ".html"}}) {
        const Outcome outcome = run(call, fmt::format("cd '{}' &&", folder.string()));
        INFO(call << ": " << outcome.err);
        CHECK((outcome.status == 2 && has(outcome.err, clue)));
    }
    CHECK(readFile(folder / "data.glb") == file.binary);
}

TEST_CASE("the report outlives a closed output and a scene that runs out of memory", "[slow]") {
    const std::string house = save(slitHouse({{1, 0.02f}}), "house.v2.glb").string();
    for (const char* output : {"| true", ">&-"}) {
        const std::filesystem::path folder = scratch("report");
        runShell(fmt::format("'{}' validate {}{} --report {} 2>/dev/null {}", programPath(), house, kQuickCheck,
                             folder.string(), output));
        const Json report = readJsonFile(folder / "report.json");
        CHECK(has(report["findings"].at(0)["view"].get<std::string>(), "--set 'bake.lines=128'"));
        CHECK(has(readFile(folder / "junit.xml"), R"(house_v2_glb" name="crack-)"));
    }
    // Some 46 million triangles, which take 3 GB at once.
    GltfWriter huge;
    const Shape tile = kit::lathe({{0.1f, 0}, {1, 1}, {0.1f, 2}}, 2000);
    huge.part("first", tile, -1);
    for (size_t i = 0; i < 46'000'000 / (tile.vertices.size() / 3); ++i)
        huge.patch(huge.node("copy"), R"({"mesh": 0})");
    const std::filesystem::path folder = scratch("report");
    const Outcome outcome =
        run(fmt::format("validate {} {}{} --report {}", save(huge).string(), house, kQuickCheck, folder.string()),
            "ulimit -d 2000000 &&");
    CHECK((outcome.status == 3 && has(outcome.err, "out of memory for the level's triangles")));
    const Json report = readJsonFile(folder / "report.json");
    CHECK((report["findings"].size() == 1 && report["scenes"][0].contains("failure") &&
           !report["scenes"][1].contains("failure")));
}

TEST_CASE("a check with nothing to examine is no pass", "[slow]") {
    const std::string house = save(slitHouse({})).string();
    GltfWriter glass;
    glass.part("walls", shell(kAir, 0.2f), glass.material({.alpha = 0.3f}));
    for (const auto& [arguments, clue] :
         {std::pair{save(GltfWriter{}).string(), "no triangles"},
          {save(GltfWriter{}).string() + " --check timing", "no triangles"},
          {save(glass).string(), "clear"},
          {house + " --set scene.ignore=walls", "ignored"},
          {house + " --set scene.characters=walls", "dynamic"},
          {house + " --set scene.scale=0.01", "scene.scale=1"},
          {house + " --set scene.scale=100", "scene.scale=1"},
          {house + " --check timing --set render.cameraBlur=false", "measured nothing"}}) {
        const Outcome outcome = run("validate " + arguments);
        INFO(arguments << ": " << outcome.err);
        CHECK((outcome.status == 2 && has(outcome.err, clue)));
    }
    CHECK(run("validate " + house + " --set render.cameraBlur=false --set bake.lines=128").status == 0);
    CHECK(run("validate " + house + kQuickCheck + " --set scene.scale=0.1 --set validate.units=false").status != 2);
}

TEST_CASE("a fault of our own is not put down to the machine") {
    CHECK(failureOf(std::runtime_error{"from a library"}).cause == Failure::Cause::Own);
    CHECK(failureOf(std::out_of_range{"at"}).cause == Failure::Cause::Own);
    CHECK(failureOf(std::bad_alloc{}).cause == Failure::Cause::Machine);
    CHECK(failureOf(InputError{"bad"}).cause == Failure::Cause::Input);
}

TEST_CASE("a stored bake draws the same after the nodes are reordered", "[slow]") {
    const std::string bake = scratch("a.lsao").string();
    const auto picture = [&](const char* name) {
        const std::string out = scratch("out.png").string();
        REQUIRE(run(fmt::format("render {} --bake {} --eye 1,1.6,2 --target 4.2,0,2 --size 80x45 --view ambient --set "
                                "render.exposure=4 -o {}",
                                fixture(name).string(), bake, out))
                    .status == 0);
        return readFile(out);
    };
    REQUIRE(
        run(fmt::format("bake {} -o {} --set bake.lines=128", fixture("inputs/order-a.gltf").string(), bake)).status ==
        0);
    CHECK((picture("inputs/order-a.gltf") == picture("inputs/order-b.gltf")));
    // The control: opened with no bake, the two do number their portals differently.
    CHECK(!haveSameNumbers(*open(fixture("inputs/order-a.gltf")).areas, *open(fixture("inputs/order-b.gltf")).areas));
}

TEST_CASE("a seed with a leading zero is decimal", "[slow]") {
    const auto town = [](const char* seed) {
        const std::string out = scratch("town.glb").string();
        REQUIRE(run(fmt::format("town --share 0.0001 --seed {} -o {}", seed, out)).status == 0);
        return readFile(out);
    };
    const std::string padded = town("010");
    CHECK((padded == town("10") && padded != town("8")));
}

}  // namespace lt::test
