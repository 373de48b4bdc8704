// A baseline knows the level: what has changed in it fails a run, and nothing else does.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "level/lights/daylight.h"
#include "tests/support/support.h"
#include "validation/advice.h"

namespace lt::test {
namespace {

/// Two untagged rooms in a row. The west one has a window, and the east one a lamp.
struct TwoRooms {
    float window = 1;  ///< its width
    float slit = 0;    ///< in the east room's north wall
    float lamp = kUnitLamp;
    float eastWall = 8;
    std::set<std::string> missing;
    Transform place;

    GltfWriter build() const {
        GltfWriter scene;
        scene.setRoot(place);
        const auto add = [&](const std::string& name, const Box& box, const std::vector<Box>& holes = {}) {
            if (!missing.contains(name)) scene.part(name, pierced(box, holes), -1);
        };
        add("floor", {{-3, -0.2f, -3}, {12, 0, 7}});
        add("west roof", {{-0.2f, 3, -0.2f}, {4.1f, 3.2f, 4.2f}});
        add("east roof", {{4.1f, 3, -0.2f}, {9.2f, 3.2f, 4.2f}});
        add("west", {{-0.2f, 0, 0}, {0, 3, 4}}, {{{-1, 1, 1}, {1, 2, 1 + window}}});
        add("middle", {{4, 0, 0}, {4.2f, 3, 4}}, {{{3, 0, 2.5f}, {5, 2.1f, 3.4f}}});
        add("east", {{eastWall, 0, 0}, {eastWall + 0.2f, 3, 4}});
        add("north", {{-0.2f, 0, -0.2f}, {9.2f, 3, 0}},
            slit > 0 ? std::vector<Box>{{{6, 0.5f, -1}, {6 + slit, 2.5f, 1}}} : std::vector<Box>{});
        add("south", {{-0.2f, 0, 4}, {9.2f, 3, 4.2f}});
        add("crate", {{1, 0, 3}, {2, 1, 4}});
        if (lamp > 0) scene.lamp("bulb", {{6, 2.3, 2}}, lamp);
        return scene;
    }
};

/// A level that is checked against the report of its first state.
class Gate {
public:
    explicit Gate(const TwoRooms& first, int pictures = 0) : pictures_{pictures} {
        check(first, "", false);
        copy_file(folder / "report.json", baseline);
    }

    /// The errors that fail the run.
    std::vector<Json> check(const TwoRooms& level, const std::string& flags = "", bool hasBaseline = true) {
        level.build().write(scene);
        outcome = run(fmt::format(
            "validate {} --check leaks --set bake.lines=128 --set bake.cellSize=1 --set validate.pictures={} --report "
            "{} {} {}",
            scene.string(), pictures_, folder.string(), flags, hasBaseline ? "--baseline " + baseline.string() : ""));
        UNSCOPED_INFO(outcome.out << outcome.err);
        report = readJsonFile(folder / "report.json");
        std::vector<Json> errors;
        for (const Json& finding : report["findings"])
            if (finding["severity"] == "error" && !finding.contains("inBaseline")) errors.push_back(finding);
        REQUIRE(outcome.status == int(!errors.empty()));
        return errors;
    }
    /// The one error, which must be of that kind.
    Json only(const TwoRooms& level, const std::string& kind) {
        const std::vector<Json> errors = check(level);
        REQUIRE(errors.size() == 1);
        CHECK(errors[0]["kind"] == kind);
        return errors[0];
    }

    const std::filesystem::path scene = scratch("level.glb");
    const std::filesystem::path folder = scratch("report");
    const std::filesystem::path baseline = scratch("known.json");
    Outcome outcome{};
    Json report;

private:
    int pictures_;
};

bool says(const Json& finding, const std::string& words) {
    return has(finding["message"].get<std::string>(), words);
}

const Transform kElsewhere{{31.37, 2.5, -12.21}, glm::angleAxis(0.6, dvec3{0, 1, 0})};

}  // namespace

TEST_CASE("a wall or a roof that is gone is a new opening at its place", "[slow]") {
    Gate gate{{}};
    for (const auto& [name, place] :
         {std::pair{"east", dvec3{8.1, 1.5, 2}}, {"west roof", {2, 3.1, 2}}, {"middle", {4.1, 1.5, 2}}}) {
        INFO(name);
        const Json found = gate.only({.missing = {name}}, "new-opening");
        CHECK(found["nodes"][0] == name);
        CHECK(distance(vectorOf(found["position"]), place) < 1);
    }
    CHECK(gate.check({.missing = {"crate"}}).empty());
    CHECK(gate.check({.eastWall = 8.6f}).empty());
}

TEST_CASE("an opening is new once it has doubled and also in a level that has moved", "[slow]") {
    Gate gate{{.slit = 0.02f}};
    CHECK(gate.check({.slit = 0.02f, .place = kElsewhere}, "--set bake.seed=7").empty());
    CHECK(gate.check({.window = 1.5f, .slit = 0.02f}).empty());
    CHECK(says(gate.only({.window = 2.2f, .slit = 0.02f, .place = kElsewhere}, "new-opening"), "has grown"));
}

TEST_CASE("a crack is fixed only if it is closed", "[slow]") {
    Gate gate{{.slit = 0.02f}};
    CHECK(gate.check({}).empty());
    CHECK(gate.report["mended"].size() == 1);
    const Json gap = gate.only({.slit = 0.2f}, "new-opening");
    CHECK(distance(vectorOf(gap["position"]), dvec3{6.1, 1.5, -0.1}) < 0.2);
    CHECK(gate.report["mended"].empty());

    // A baseline with no record cannot fail it, and says so.
    Json old = readJsonFile(gate.baseline);
    Json damaged = old;
    old["scenes"][0].erase("level");
    writeFileAtomically(gate.baseline, old.dump());
    CHECK(gate.check({.slit = 0.2f}).empty());
    CHECK((gate.report["mended"].empty() && has(gate.outcome.err, "cannot be seen") &&
           has(gate.outcome.err, "still open")));
    damaged["scenes"][0]["level"]["rooms"][0]["walls"] = "1 2 3 0 1 0 0.2 99";
    writeFileAtomically(gate.baseline, damaged.dump());
    const Outcome refused =
        run(fmt::format("validate {} --set bake.lines=128 --baseline {}", gate.scene.string(), gate.baseline.string()));
    CHECK((refused.status == 2 && has(refused.err, "damaged")));
}

TEST_CASE("a room that has lost its lamp fails with pictures until that is accepted", "[slow]") {
    Gate gate{{}, 1};
    CHECK(gate.check({.lamp = 0.7f * kUnitLamp}).empty());
    const std::vector<Json> errors = gate.check({.lamp = 0});
    REQUIRE(!errors.empty());
    CHECK((errors[0]["kind"] == "light-changed" && says(errors[0], "darker") && errors[0]["position"][0] > 4.2));
    CHECK(fitsSchema(gate.report, "report"));
    const std::string page = readFile(gate.folder / "index.html");
    CHECK((has(page, "Before: ") && has(page, "After: ")));
    for (const Json& error : errors)
        REQUIRE(run(fmt::format("accept {} {} --reason unlit --report {}", gate.scene.string(),
                                error["id"].get<std::string>(), gate.folder.string()))
                    .status == 0);
    CHECK(gate.check({.lamp = 0}).empty());
    CHECK(gate.only({.slit = 0.2f, .lamp = 0}, "new-opening")["nodes"][0] == "north");
}

TEST_CASE("a crack says which piece to move and from where its daylight shows") {
    GltfWriter scene = onGround(shell(kAir, 0.2f, {{{1, 0, -1}, {3, 3, 0}}}));
    scene.part("left panel", block({{1, 0, -0.2f}, {2, 3, 0}}), -1);
    scene.draw(scene.node("right panel", {{2.02, 0, 0}}), block({{0, 0, -0.2f}, {1, 3, 0}}), -1);
    const Level level = openInferring(scene);
    const std::vector<Finding> findings = findingsOf(level);
    REQUIRE(kindsOf(findings) == std::vector{FindingKind::Crack});
    CHECK(has(findings[0].message, "Move 'right panel' 2 cm towards -X, to meet 'left panel'"));
    CHECK(!has(findings[0].message, "immune"));

    const Tracer tracer{level};
    const DaylightView view = daylightThrough(tracer, findings[0]).value_or(DaylightView{});
    REQUIRE(view.toSun);
    CHECK(kAir.contains(view.eye + vec3{level.scene->origin}));
    CHECK(!tracer.isBlocked(view.eye, normalize(view.target - view.eye)));
    const vec3 toSun = daylightOf(withSunFrom(view.toSun.value_or(kUp), {}), {}).toSun;
    CHECK(!tracer.isBlocked(view.eye, toSun));
    CHECK(tracer.isBlocked(view.eye, daylightOf({}, {}).toSun));
}

TEST_CASE("a fault in a node with no name is named by its mesh and material") {
    for (const std::string node : {"", "hut"}) {
        GltfWriter scene;
        scene.part(node, shell(kAir, 0.2f, {{{2, 0.5f, -1}, {2.02f, 2.5f, 0}}}), scene.material({.name = "plaster"}));
        scene.root()["meshes"][0]["name"] = "shell";
        const std::vector<Finding> findings = findingsOf(openInferring(scene));
        REQUIRE(findings.size() == 1);
        CHECK(has(findings[0].message, node.empty() ? "mesh 'shell' (material 'plaster')" : "'hut'"));
    }
}

}  // namespace lt::test
