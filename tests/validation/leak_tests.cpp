#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "assets/houses/house.h"
#include "base/files.h"
#include "pipeline/stored_bake.h"
#include "scene/load.h"
#include "tests/support/support.h"
#include "validation/leaks/leaks.h"
#include "validation/leaks/survey.h"

namespace lt::test {
namespace {

using Kind = FindingKind;

std::vector<Finding> leaksOf(const Level& level, bool errorsOnly = true, Settings settings = {}) {
    settings.bake.lines = 256;
    needOpenGl();
    std::vector<Finding> findings = findLeaks(level, Tracer{level}, bakeOf(level, settings.bake), settings);
    std::erase_if(findings, [&](const Finding& finding) { return errorsOnly && !finding.isError; });
    for (Finding& finding : findings) UNSCOPED_INFO(finding.id << ": " << finding.message);
    return findings;
}

std::vector<Kind> kindsOf(const GltfWriter& scene, const Settings& settings = {}) {
    return test::kindsOf(leaksOf(open(scene), true, settings));
}

GltfWriter taggedRoomWith(const std::vector<Box>& holes, float wall = 0.3f, const Box& volume = kAir) {
    GltfWriter scene;
    scene.part("walls", shell(kAir, wall, holes), -1);
    scene.area("room", volume);
    return scene;
}

/// Whether the house's errors are exactly its faults, each within 0.3 m.
bool isJudgedRight(const houses::Plan& plan) {
    const houses::House house = houses::build(plan);
    const Level level = open(house.scene);
    // A thin wall is a fault only where cells do not stop at it.
    const Settings settings{.bake = {.splitAtWalls = plan.rooms[0].fault != Kind::ThinWall}};
    const std::vector<Finding> errors = leaksOf(level, true, settings);
    const bool right =
        errors.size() == house.faults.size() && std::ranges::all_of(house.faults, [&](const houses::Fault& fault) {
            return std::ranges::any_of(errors, [&](const Finding& error) {
                const vec3 at{inverse(plan.placement.matrix()) * dvec4{dvec3{error.position} + level.scene->origin, 1}};
                return error.kind == fault.kind && distance(at, clamp(at, fault.bounds.min, fault.bounds.max)) <= 0.3f;
            });
        });
    if (right) return true;
    fmt::print("house {} with {} (wall {:.2f}, gap {:.2f}) gives:\n", plan.seed,
               house.faults.empty() ? "no fault" : nameOf(house.faults[0].kind), plan.wall, plan.volumeGap);
    for (const Finding& error : leaksOf(level, false)) fmt::print("  {}\n", error.message);
    return false;
}

/// Every eighth house is clean, and the others take the faults in turn.
houses::Plan planOf(uint seed) {
    return houses::randomPlan(seed, seed % 8 == 7 ? std::nullopt : std::optional{houses::kFaultKinds[seed % 8]});
}

}  // namespace

TEST_CASE("generated houses give their planted faults and no others", "[slow]") {
    for (uint seed = 0; seed < 16; ++seed) CHECK(isJudgedRight(planOf(seed)));
}

TEST_CASE("the survey of generated houses", "[.survey]") {
    std::map<std::string, ivec2> tally;
    for (uint seed = 1000; seed < 1140; ++seed) {
        const Kind kind = houses::kFaultKinds[seed % 7];
        tally[std::string{nameOf(kind)}] += ivec2{isJudgedRight(houses::randomPlan(seed, kind)), 1};
    }
    for (uint seed = 2000; seed < 2060; ++seed) tally["clean"] += ivec2{isJudgedRight(houses::randomPlan(seed, {})), 1};
    ivec2 faults{0};
    for (const auto& [kind, count] : tally) {
        fmt::print("{}: {} of {}\n", kind, count.x, count.y);
        if (kind != "clean") faults += count;
    }
    CHECK(faults.x >= 0.99 * faults.y);
    CHECK(tally["clean"].x == tally["clean"].y);
    for (const float width : {0.005f, 0.002f, 0.001f, 0.0005f}) {
        int found = 0;
        for (uint seed = 3000; seed < 3010; ++seed) {
            houses::Plan plan = houses::randomPlan(seed, Kind::Crack);
            plan.crackWidth = width;
            found += int(
                std::ranges::count(leaksOf(open(houses::build(plan).scene), false), Kind::Crack, &Finding::kind) == 1);
        }
        fmt::print("cracks of {} mm: {} of 10\n", 1000 * width, found);
        if (width >= 0.001f) CHECK(found == 10);
    }
}

TEST_CASE("the leaky house has one of each fault and the other demos have none", "[slow]") {
    std::multiset<Kind> kinds;
    for (const Finding& finding : leaksOf(open(assetPath("leaky-house/leaky-house.glb")))) kinds.insert(finding.kind);
    CHECK(kinds == std::multiset{Kind::BadVolume, Kind::FlippedFace, Kind::WrongArea, Kind::BadPortal,
                                 Kind::MissingPortal, Kind::Crack});
    for (const std::filesystem::path& demo : {assetPath("townhouse/townhouse.glb"), assetPath("shrine/shrine.glb")}) {
        const Level level = openInferring(demo);
        Bake bake = readBake(std::filesystem::path{demo}.replace_extension(".lsao"));
        REQUIRE(adoptBake(bake, level));
        for (const Finding& finding : findLeaks(level, Tracer{level}, bake, sceneSettings(demo))) {
            INFO(finding.message);
            CHECK(!finding.isError);
        }
    }
}

TEST_CASE("a crack comes with its width and a clear trail and is judged by minGap") {
    const Level level = open(taggedRoomWith({{{1, 1, -0.3f}, {1.003f, 1.4f, 0}}}));
    const std::vector<Finding> findings = leaksOf(level, false);
    REQUIRE(findings.size() == 1);
    const Finding& crack = findings[0];
    CHECK((crack.kind == Kind::Crack && !crack.isError && crack.nodes == std::vector<std::string>{"walls"}));
    CHECK_THAT(crack.width.value_or(0), withinFraction(0.003, 0.1));
    for (size_t i = 1; i < crack.trail.size(); ++i)
        CHECK(Tracer{level}
                  .trace(crack.trail[i - 1], normalize(crack.trail[i] - crack.trail[i - 1]), 0,
                         distance(crack.trail[i], crack.trail[i - 1]))
                  .kind == Hit::Kind::Sky);
    CHECK(level.areas->placeAt(crack.trail.front()).area != level.areas->placeAt(crack.trail.back()).area);
    CHECK(leaksOf(level, true, {.validate = {.minGap = 0.002f}}).size() == 1);
}

TEST_CASE("a crack of a millimetre is found") {
    const std::vector<Finding> findings = leaksOf(open(taggedRoomWith({{{1, 1, -0.3f}, {1.001f, 1.4f, 0}}})), false);
    REQUIRE(findings.size() == 1);
    CHECK(findings[0].kind == Kind::Crack);
    CHECK_THAT(findings[0].width.value_or(0), withinFraction(0.001, 0.25));
    CHECK(leaksOf(open(taggedRoomWith({})), false).empty());  // the control
}

TEST_CASE("a gap between two sheets is as narrow as it is") {
    GltfWriter scene;
    Shape planes;
    for (const Triangle& face : boxTriangles(kAir))
        if (face.normal().y < 0.5f) planes.add(face);
    planes.add(sheet({{-0.2f, 3.0048f, -0.2f}, {4.2f, 3.0048f, 4.2f}}, 1));
    scene.part("planes", planes, scene.material({.doubleSided = true}));
    scene.area("room", kAir);
    const std::vector<Finding> findings = leaksOf(open(scene), false);
    REQUIRE(findings.size() == 1);
    CHECK(findings[0].kind == Kind::Crack);
    CHECK_THAT(findings[0].width.value_or(0), withinFraction(0.0048, 0.02));
}

TEST_CASE("an opening is a crack up to 15 cm and a missing portal from there") {
    CHECK(kindsOf(taggedRoomWith({{{1, 1, -0.3f}, {1.14f, 2, 0}}})) == std::vector{Kind::Crack});
    CHECK(kindsOf(taggedRoomWith({{{1, 1, -0.3f}, {1.16f, 2, 0}}})) == std::vector{Kind::MissingPortal});
    CHECK(kindsOf(taggedRoomWith({{{1, 3, 1}, {2, 3.3f, 2}}})) == std::vector{Kind::MissingPortal});
}

TEST_CASE("a crack between rooms is an error only if it would brighten one") {
    const Box window{{-0.2f, 0.5f, 0.5f}, {0, 2.5f, 3.5f}};
    const Box farWindow{{8, 0.5f, 0.5f}, {8.2f, 2.5f, 3.5f}};
    for (const bool bothLit : {false, true}) {
        GltfWriter scene;
        scene.part("walls", shell({{0, 0, 0}, {8, 3, 4}}, 0.2f, {window, bothLit ? farWindow : window}), -1);
        scene.part("divider", pierced({{4, 0, 0}, {4.05f, 3, 4}}, {{{4, 0, 2}, {4.05f, 3, 2.1f}}}), -1);
        scene.area("first", kAir);
        scene.area("second", {{4.05f, 0, 0}, {8, 3, 4}});
        scene.portal("window", window);
        if (bothLit) scene.portal("far window", farWindow);
        const std::vector<Finding> findings = leaksOf(open(scene), false);
        REQUIRE(findings.size() == 1);
        CHECK((findings[0].kind == Kind::Crack && findings[0].isError != bothLit));
    }
}

TEST_CASE("portals that are astray or too wide or too small are bad") {
    const Box window{{1, 1, -0.3f}, {3, 2, 0}};
    const auto with = [&](const Box& portal, const char* keys = "{}") {
        GltfWriter scene = taggedRoomWith({window});
        scene.part("shed", shell({{9, 0, 0}, {11, 2, 2}}, 0.2f), -1);
        scene.area("shed", {{9, 0, 0}, {11, 2, 2}});
        scene.portal("window", portal, keys);
        return kindsOf(scene);
    };
    CHECK(with(window).empty());
    CHECK(with({window.min, window.max - vec3{0.05f, 0, 0}}).empty());
    CHECK(with({window.min, window.max - vec3{0.2f, 0, 0}}) == std::vector{Kind::BadPortal});
    CHECK(with({window.min - vec3{0, 0, 0.6f}, window.max - vec3{0, 0, 0.6f}}) == std::vector{Kind::BadPortal});
    CHECK(with(window, R"({"joins": ["shed", "exterior"]})") == std::vector{Kind::BadPortal});
}

TEST_CASE("volumes that are open or too large are found and a short one does no harm") {
    // A surface that only the room's air can see is the room's, however far it is from its volume.
    CHECK(kindsOf(taggedRoomWith({}, 0.3f, {kAir.min, kAir.max - vec3{0.4f, 0, 0}})).empty());
    const Level stunted = open(taggedRoomWith({}, 0.3f, {kAir.min, kAir.max - vec3{1.5f, 0, 0}}));
    CHECK(leaksOf(stunted).empty());
    CHECK(bakeOf(stunted).read({4, 1.5, 2}, -kEast).ambient == 0);
    CHECK(kindsOf(taggedRoomWith({}, 0.05f, kAir.grown(0.13f))).empty());
    CHECK(kindsOf(taggedRoomWith({}, 0.05f, kAir.grown(0.2f))) == std::vector{Kind::BadVolume});
    GltfWriter scene;
    scene.part("walls", shell(kAir, 0.2f), -1);
    Shape lidless;
    for (const Triangle& face : boxTriangles(kAir))
        if (face.normal().y < 0.5f) lidless.add(face);
    scene.part("VIS_room", lidless, -1);
    CHECK(kindsOf(scene) == std::vector{Kind::BadVolume});
}

TEST_CASE("a flipped face is an error from a tenth of a square metre") {
    for (const float side : {0.25f, 0.4f}) {
        GltfWriter scene = taggedRoomWith({});
        scene.part("picture", sheet({{1, 1, 0.01f}, {1 + side, 1 + side, 0.01f}}, 2, -1), -1);
        CHECK(kindsOf(scene) == std::vector<Kind>(side > 0.3f ? 1 : 0, Kind::FlippedFace));
    }
}

TEST_CASE("plain cells leak through a thin wall and the strip under a sill is no leak") {
    const Box window{{1, 1, -0.05f}, {3, 2.5f, 0}};
    GltfWriter lit = taggedRoomWith({window}, 0.05f);
    lit.portal("window", window);
    CHECK(kindsOf(lit).empty());
    CHECK(kindsOf(taggedRoomWith({}, 0.05f), {.bake = {.cellSize = 2, .visAreas = false}}) ==
          std::vector{Kind::ThinWall});
}

TEST_CASE("the air behind a leaf is reached through the gap over it and not through a hairline or from afar") {
    const auto reaches = [](float gap, float height) {
        GltfWriter scene = taggedRoomWith({});
        scene.part("leaf", block({{2, kAir.min.y, kAir.min.z}, {2.1f, kAir.max.y - gap, kAir.max.z}}), -1);
        const Level level = open(scene);
        const Tracer tracer{level};
        const Survey survey{level, tracer, bakeOf(level, {.bounces = 0, .lines = 128}), {}};
        const vec3 from = vec3{1.9f, kAir.max.y - height, 2} - vec3{level.scene->origin};
        return survey.reaches(from, from + vec3{0.4f, 0, 0}, 0.75f);
    };
    CHECK(reaches(0.04f, 0.3f));
    CHECK(!reaches(0.004f, 0.3f));
    CHECK(!reaches(0.04f, 1.2f));
}

TEST_CASE("a face that is buried in a solid is no thin wall and the lining of a hollow is") {
    const Settings coarse{.bake = {.cellSize = 6, .splitAtWalls = false}};
    // The ground runs through the plinth and the podium is sunk into it, so rays between the two meet only fronts.
    GltfWriter buried;
    buried.part("ground", sheet({{-60, -2, -60}, {60, -2, 60}}, 1), -1);
    buried.part("plinth", block({{-40, -6, -40}, {40, 0, 40}}), -1);
    buried.part("podium", block({{-39.9f, -0.05f, -39.9f}, {39.9f, 1, 39.9f}}), -1);
    CHECK(kindsOf(buried, coarse).empty());

    GltfWriter hollow = onGround(block(kAir.grown(0.1f)));
    hollow.part("lining", block(kAir).flipped(), -1);
    CHECK(test::kindsOf(leaksOf(open(hollow), true, coarse)) == std::vector{Kind::ThinWall});
}

TEST_CASE("IDs survive an export that reorders the nodes", "[slow]") {
    houses::Plan plan = houses::randomPlan(5, Kind::Crack);
    plan.rooms[plan.rooms[0].fault ? 1 : 0].fault = Kind::MissingPortal;
    houses::House house = houses::build(plan);
    const auto ids = [&] {
        std::set<std::string> found;
        for (const Finding& finding : leaksOf(open(house.scene))) found.insert(finding.id);
        return found;
    };
    const std::set<std::string> before = ids();
    Json& nodes = house.scene.root()["nodes"];
    std::reverse(nodes.begin() + 1, nodes.end());
    CHECK(before.size() == 2);
    CHECK(ids() == before);
}

}  // namespace lt::test
