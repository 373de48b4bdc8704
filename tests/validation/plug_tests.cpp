// The plugs that close cracks.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "tests/support/session.h"
#include "validation/plugs/min_cut.h"

namespace lt::test {
namespace {

const Box kNorthSlit{{1, 1, -0.3f}, {1.02f, 1.5f, 0}};
const Box kRoofSlit{{2, 3, 1}, {2.01f, 3.3f, 3}};
const Box kSouthWindow{{1, 1, 4}, {2, 2, 4.3f}};
constexpr vec3 kBrick{0.6f, 0.2f, 0.1f};

/// Far from the origin.
const vec3 kSite{500, 20, -300};

GltfWriter slitRoom(std::vector<Box> slits) {
    slits.push_back(kSouthWindow);
    GltfWriter scene;
    scene.setRoot({kSite});
    scene.part("walls", shell(kAir, 0.3f, slits), scene.material({.color = kBrick}));
    scene.area("room", kAir);
    scene.portal("window", kSouthWindow);
    return scene;
}

std::filesystem::path roomWithSlits(std::vector<Box> slits, const std::string& name) {
    return save(slitRoom(std::move(slits)), name);
}

Outcome plug(const std::filesystem::path& scene, const std::filesystem::path& output, const char* flags = "") {
    return run(fmt::format("plug '{}' -o '{}' --set bake.lines=128 --set bake.cellSize=2 {}", scene.string(),
                           output.string(), flags));
}

/// How far a ray from the room gets along an opening's middle, from 10 cm before it.
float freePathThrough(const Level& level, const Box& hole, vec3 outward) {
    const vec3 from = hole.centre() - outward * 0.25f + vec3{dvec3{kSite} - level.scene->origin};
    return Tracer{level}.trace(from, outward).distance;
}

}  // namespace

TEST_CASE("a minimum cut takes the narrowest edges") {
    const std::vector<GraphEdge> edges{{0, 2, 5}, {2, 3, 1}, {4, 2, 2}, {3, 1, 4}, {4, 1, 1}, {3, 4, 0.5}};
    CHECK(findMinCut(5, edges, 0, 1) == std::vector<size_t>{1, 4, 5});  // 2.5, where all others have 3 or more
}

TEST_CASE("plugs close cracks flush with the wall and in its colour and leave the window open", "[slow]") {
    const std::filesystem::path cracked = roomWithSlits({kNorthSlit, kRoofSlit}, "cracked.glb");
    const std::filesystem::path tight = scratch("tight.glb");
    const Outcome outcome = plug(cracked, tight);
    CHECK((outcome.status == 0 && has(outcome.out, "2 plugs")));
    const Level level = open(tight);
    CHECK(findingsOf(level).empty());
    CHECK_THAT(freePathThrough(level, kNorthSlit, {0, 0, -1}), within(0.1, 0.002));
    CHECK_THAT(freePathThrough(level, kNorthSlit, {0, 0, 1}), within(0.1, 0.002));  // from outside
    CHECK_THAT(freePathThrough(level, kRoofSlit, kUp), within(0.1, 0.002));
    CHECK(freePathThrough(level, kSouthWindow, {0, 0, 1}) == kInfinity);
    CHECK(freePathThrough(open(cracked), kNorthSlit, {0, 0, -1}) == kInfinity);  // the control

    const std::filesystem::path plugs = scratch("plugs.gltf");
    REQUIRE(plug(cracked, plugs, "--only-plugs").status == 0);
    const Level alone = open(plugs);
    float area = 0;
    for (const Surface& surface : alone.geometry->surfaces) {
        area += surface.triangle.area();
        CHECK(alone.scene->nodeName(alone.scene->instances[surface.instance].node).starts_with("PLUG_crack-"));
        CHECK(distance(vec3{alone.scene->materials[alone.geometry->primitiveOf(surface).material].baseColor}, kBrick) <
              0.01f);
    }
    CHECK_THAT(area, withinFraction(2 * (0.02 * 0.5 + 0.01 * 2), 0.15));  // both mouths of each, and the overlap
}

TEST_CASE("the crack along the modular house's ridge is found whole and plugged", "[slow]") {
    // A block of the map ends in it, where a sliver of the roof's end once passed for a wall across the gap.
    const std::filesystem::path house = fixture("../blender/modular-house.glb");
    const Level level = openInferring(house);
    const std::vector<Finding> findings = findingsOf(level);
    const auto ridge =
        std::ranges::find_if(findings, [&](const Finding& f) { return f.position.y + level.scene->origin.y > 7; });
    REQUIRE(ridge != findings.end());
    CHECK(ridge->bounds.size().x > 1.7f);  // the roof panel is 2 m long, and walls cover its ends
    const Outcome outcome = plug(house, scratch("house.glb"), "--set bake.colorLayers=false");
    CHECK((outcome.status == 0 && has(outcome.out, "2 plugs")));
}

TEST_CASE("a clean level and an accepted crack get no plug", "[slow]") {
    CHECK(has(plug(roomWithSlits({}, "clean.glb"), scratch("same.glb")).out, "0 plugs"));
    const std::filesystem::path cracked = roomWithSlits({kNorthSlit, kRoofSlit}, "arrow-slit.glb");
    const std::vector<Finding> findings = findingsOf(open(cracked));
    const auto slit = std::ranges::find_if(findings, [](const Finding& f) { return f.width > 0.015f; });
    REQUIRE(slit != findings.end());
    writeFileAtomically(cracked.parent_path() / "arrow-slit.lighttight.json",
                        Json{{"accepted", {{slit->id, "for archers"}}}}.dump());
    const std::filesystem::path output = scratch("archers.glb");
    const Outcome outcome = plug(cracked, output);
    CHECK((outcome.status == 0 && has(outcome.out, "1 plug\n")));
    const Level level = open(output);
    CHECK(freePathThrough(level, kNorthSlit, {0, 0, -1}) == kInfinity);
    CHECK(freePathThrough(level, kRoofSlit, kUp) < 0.2f);
}

TEST_CASE("one crack can be plugged alone from the command line and from the viewer", "[slow]") {
    Session session{slitRoom({kNorthSlit, kRoofSlit}), true};
    session.bench.checkLeaks();
    session.settle();
    const auto findings = [&] { return session.bench.findings.value_or(std::vector<Finding>{}); };
    REQUIRE(findings().size() == 2);
    const std::string first = findings()[0].id;
    const std::string second = findings()[1].id;
    const Outcome outcome = plug(session.path, scratch("one.glb"), ("--finding " + first).c_str());
    CHECK((outcome.status == 0 && has(outcome.out, "1 plug\n")));
    CHECK(has(plug(session.path, scratch("none.glb"), "--finding crack-00000000").err, "no open crack"));

    const std::filesystem::path output = scratch("plugged.glb");
    session.bench.plug(first, output);
    session.runUntil([&] { return session.scene().path == output && !session.bench.isBusy(); });
    REQUIRE(findings().size() == 1);
    CHECK(findings()[0].id == second);
}

}  // namespace lt::test
