// Findings in untagged levels that are built as people build them, and how they are told.
#include <fmt/core.h>

#include "tests/support/support.h"

namespace lt::test {
namespace {

using Kind = FindingKind;

using test::findingsOf;

std::vector<Finding> findingsOf(const GltfWriter& scene) {
    return findingsOf(openInferring(scene));
}

}  // namespace

TEST_CASE("a slit is one crack in a wall of any thickness") {
    for (const float wall : {0.05f, 0.5f, 1.0f, 2.0f}) {
        INFO(wall);
        const std::vector<Finding> findings =
            findingsOf(onGround(shell(kAir, wall, {{{2, 0.5f, -wall}, {2.02f, 2.5f, 0}}})));
        REQUIRE(kindsOf(findings) == std::vector{Kind::Crack});
        CHECK(findings[0].isError);
        CHECK_THAT(findings[0].width.value_or(0), withinFraction(0.02, 0.1));
    }
    CHECK(findingsOf(onGround(shell(kAir, 1))).empty());
}

TEST_CASE("a slit in a one-sided cave is a crack") {
    const std::vector<Finding> findings = findingsOf(openInferring(fixture("cave-slit.glb")));
    REQUIRE(kindsOf(findings) == std::vector{Kind::Crack});
    CHECK(findings[0].isError);
}

TEST_CASE("a gap behind a cornice is as wide as its narrower leg and does not blame the sun") {
    for (const float gap : {0.02f, 0.002f}) {
        GltfWriter scene = onGround(shell(kAir, 0.2f, {{{0, 3 - gap, -0.2f}, {4, 3, 0}}}));
        scene.part("cornice", block({{0, 2.85f, 0.03f}, {4, 3, 0.07f}}), -1);
        const std::vector<Finding> findings = findingsOf(scene);
        REQUIRE(kindsOf(findings) == std::vector{Kind::Crack});
        CHECK(findings[0].isError == (gap > 0.005f));
        CHECK_THAT(findings[0].width.value_or(0), withinFraction(gap, 0.1));
        CHECK((!has(findings[0].message, "sun") && !has(findings[0].message, "0.0 stops")));
    }
}

TEST_CASE("a prop that is sunk into a one-sided floor makes no crack") {
    GltfWriter scene;
    scene.part("room", block(kAir).flipped(), -1);
    for (int i = 0; i < 6; ++i)
        scene.part("barrel",
                   kit::lathe({{0.1f, -0.04f}, {0.17f, 0}, {0.2f, 0.4f}}, 7)
                       .turned(float(i))
                       .moved({0.6f * float(i + 1), 0, 2}),
                   -1);
    CHECK(findingsOf(scene).empty());
}

TEST_CASE("terrain through a basement is an intrusion and terrain under it is none") {
    for (const float height : {1.0f, -0.5f}) {
        GltfWriter scene;
        scene.part("terrain", sheet({{-15, height, -15}, {15, height, 15}}, 1), -1);
        scene.part("basement", shell(kAir, 0.2f), -1);
        scene.area("basement", kAir);
        const std::vector<Finding> findings = findingsOf(scene);
        REQUIRE(kindsOf(findings) == std::vector<Kind>(height > 0 ? 1 : 0, Kind::Intrusion));
        for (const Finding& finding : findings)
            CHECK((finding.nodes[0] == "terrain" && !has(finding.message, "normals")));
    }
}

TEST_CASE("a drawn room whose every face is flipped is found") {
    GltfWriter scene;
    scene.part("cube", block(kAir), -1);
    scene.area("room", kAir);
    CHECK(kindsOf(findingsOf(scene)) == std::vector{Kind::FlippedFace});
}

TEST_CASE("copies of a faulty mesh are one finding and what shows most comes first") {
    GltfWriter scene = onGround(shell({{0, 0, 0}, {12, 3, 4}}, 0.2f));
    for (const float x : {1.0f, 4.0f, 7.0f})
        scene.part("picture", sheet({{0, 1, 0.01f}, {0.5f, 1.5f, 0.01f}}, 2, -1).moved({x, 0, 0}), -1);
    scene.part("mural", sheet({{2, 0.5f, 3.99f}, {5, 2.5f, 3.99f}}, 2), -1);
    const std::vector<Finding> findings = findingsOf(scene);
    REQUIRE(kindsOf(findings) == std::vector{Kind::FlippedFace, Kind::FlippedFace});
    CHECK((findings[0].nodes[0] == "mural" && findings[0].places.empty() && findings[1].places.size() == 3));
    CHECK(findings[0].onScreen > 2 * findings[1].onScreen);
}

TEST_CASE("what version 0.1.0 stored still holds", "[slow]") {
    const std::filesystem::path folder = scratch("");
    copy(fixture("0.1.0"), folder);
    const auto status = [&](const std::string& arguments) {
        return run(arguments, fmt::format("cd '{}' &&", folder.string())).status;
    };
    const std::string quickly = " --check leaks --set bake.lines=128 --set bake.cellSize=1";
    CHECK(status("render released-tagged.gltf --bake released-tagged.lsao --size 64x36 -o out.png") == 0);
    CHECK(status("render released-untagged.glb --bake released-untagged.lsao --size 64x36 -o out.png") == 0);
    CHECK(status("render released-tagged.gltf --bake released-untagged.lsao --size 64x36 -o out.png") == 2);
    CHECK(status("validate released-untagged.glb --baseline released-baseline.json" + quickly) == 0);
    CHECK(status("validate released-untagged.glb" + quickly) == 1);
    CHECK(status("validate released-accepted.glb" + quickly) == 0);
    remove(folder / "released-accepted.lighttight.json");
    CHECK(status("validate released-accepted.glb" + quickly) == 1);
}

}  // namespace lt::test
