// The map of the air, and the cells that stop at walls.
#include "base/random.h"
#include "tests/support/support.h"

namespace lt::test {
namespace {

constexpr float kWall = 0.2f;

/// The outlines of slits in a wall at z < 0, as boxes that are cut through it.
std::vector<Box> slitOfShape(uint shape, vec2 at, float width) {
    const auto bar = [&](vec2 low, vec2 size, vec2 depth = {-kWall, 0}) {
        return Box{{at + low, depth.x}, {at + low + size, depth.y}};
    };
    switch (shape) {
        case 0:
            return {bar({0, 0}, {width, 0.06f})};
        case 1:
            return {bar({0, 0}, {0.9f, width})};
        case 2:
            return {bar({0, 0}, {0.6f, width}), bar({0, width}, {width, 0.6f})};  // an L
        case 3:                                                                   // a cross
            return {bar({0, 0.3f}, {0.6f, width}), bar({0.3f, 0}, {width, 0.3f}),
                    bar({0.3f, 0.3f + width}, {width, 0.3f})};
        default:
            return {};
    }
}

/// The same house, placed and grouped into meshes as the seed says.
std::vector<Finding> errorsOfHouse(const std::vector<Box>& slit, uint seed, dmat4& houseFromWorld) {
    Random random{seed};
    std::vector<Box> boxes = kit::piercedBoxes({{-kWall, 0, -kWall}, {4 + kWall, 3, 0}}, slit);
    boxes.insert(boxes.end(), {{{-kWall, 0, 4}, {4 + kWall, 3, 4 + kWall}},
                               {{-kWall, 0, 0}, {0, 3, 4}},
                               {{4, 0, 0}, {4 + kWall, 3, 4}},
                               {{-kWall, 3, -kWall}, {4 + kWall, 3 + kWall, 4 + kWall}},
                               {{-8, -0.5f, -8}, {12, 0, 12}}});
    std::vector<Shape> meshes(1 + random.bits() % boxes.size());
    for (size_t i = 0; i < boxes.size(); ++i)
        meshes[i < meshes.size() ? i : random.bits() % meshes.size()].add(boxes[i]);
    GltfWriter scene;
    const Transform placement{{random.between(-900, 900), random.between(-50, 50), random.between(-900, 900)},
                              angleAxis(random.between(0, 2 * kPi), kUp)};
    scene.setRoot(placement);
    for (const Shape& mesh : meshes) scene.part("piece", mesh, -1);
    for (const Box& bar : slit)
        scene.part("cover", block({{vec2{bar.min} - 0.3f, 0.05f}, {vec2{bar.max} + 0.3f, 0.08f}}), -1);
    const Level level = openInferring(scene);
    houseFromWorld = inverse(placement.matrix()) * glm::translate(dmat4{1}, level.scene->origin);
    CHECK(roomsOf(level) == 1);
    std::vector<Finding> errors = findingsOf(level);
    std::erase_if(errors, [](const Finding& finding) { return !finding.isError; });
    return errors;
}

/// One area, whose west half has a window and whose east half is sealed off by a sheet.
GltfWriter partitioned() {
    const Box air{{0, 0, 0}, {8, 3, 4}};
    const Box window{{-kWall, 0.5f, 0.5f}, {0, 2.5f, 3.5f}};
    GltfWriter scene;
    scene.part("walls", shell(air, kWall, {window}), -1);
    scene.part("partition", sheet({{0, -0.1f, -0.15f}, {0, 3.1f, 4.15f}}, 0).turned(0.1f).moved({3.9f, 0, 0}),
               scene.material({.doubleSided = true}));
    scene.area("hall", air);
    scene.portal("window", window);
    scene.lamp("bulb", {{3, 1.5f, 2}}, 10 * kUnitLamp);
    return scene;
}

}  // namespace

TEST_CASE("a house has the same errors however it is turned and moved and grouped", "[slow]") {
    for (uint seed = 0; seed < 30; ++seed) {
        Random random{seed + 1000};
        const std::vector<Box> slit = slitOfShape(seed % 5, {random.between(0.5f, 2.5f), random.between(0.3f, 1.5f)},
                                                  random.between(0.007f, 0.04f));
        INFO("seed " << seed);
        dmat4 houseFromWorld;
        const std::vector<Finding> errors = errorsOfHouse(slit, seed, houseFromWorld);
        REQUIRE(kindsOf(errors) == std::vector<FindingKind>(slit.empty() ? 0 : 1, FindingKind::Crack));
        for (const Finding& error : errors) {
            const vec3 at{houseFromWorld * dvec4{error.position, 1}};
            CHECK(std::ranges::any_of(slit, [&](const Box& bar) { return bar.grown(0.05f).contains(at); }));
        }
    }
}

TEST_CASE("the lining of a slit is no solid") {
    const Box slit{{2, 1, -kWall}, {2.01f, 1.5f, 0}};
    for (const bool doubleSided : {false, true}) {
        GltfWriter scene =
            onGround(shell(kAir, kWall, {{slit.min - vec3{1e-4f, 1e-4f, 0}, slit.max + vec3{1e-4f, 1e-4f, 0}}}));
        Shape lining;
        for (const Triangle& face : boxTriangles(slit))
            if (std::abs(face.normal().z) < 0.5f) lining.add(face.flipped());
        scene.part("lining", lining, scene.material({.doubleSided = doubleSided}));
        const Level level = openInferring(scene);
        CHECK(std::ranges::none_of(level.geometry->surfaces, &Surface::isTurned));
        CHECK(kindsOf(findingsOf(level)) == std::vector{FindingKind::Crack});
    }
}

TEST_CASE("a slit beside a much wider gap is a finding of its own") {
    const auto cracksWith = [](float second) {
        const std::vector<Box> holes{{{1, 1, -kWall}, {1.01f, 1.5f, 0}}, {{1.4f, 1, -kWall}, {1.4f + second, 1.5f, 0}}};
        return findingsOf(openInferring(onGround(shell(kAir, kWall, holes)))).size();
    };
    CHECK(cracksWith(0.1f) == 2);
    CHECK(cracksWith(0.012f) == 1);
}

TEST_CASE("a wall's cavity that is open at its foot is neither a room nor the outdoors") {
    const auto errorsWith = [](bool hasSkin) {
        GltfWriter scene;
        scene.part("room", shell(kAir, 0.02f, {{{-0.02f, 2, 1}, {0, 2.5f, 1.01f}}}), -1);
        Shape skin;
        for (const Triangle& face : boxTriangles({{-0.8f, -0.3f, -0.8f}, {4.8f, 3.8f, 4.8f}}))
            if (face.normal().y > -0.5f) skin.add(face);
        if (hasSkin) scene.part("outer skin", skin, -1);
        scene.part("ground", block({{-9, -1, -9}, {13, -0.5f, 13}}), -1);
        const Level level = openInferring(scene);
        CHECK(roomsOf(level) == 1);
        return std::ranges::count_if(findingsOf(level), &Finding::isError);
    };
    CHECK(errorsWith(true) == 0);
    CHECK(errorsWith(false) == 1);  // the control: the same slit, to the open air
}

TEST_CASE("a sealed duct is dark and the space under a house is no room") {
    const Level duct = openInferring(onGround(shell({{0, 0, 0}, {9, 0.7f, 0.7f}}, 0.02f)));
    CHECK(bakeOf(duct).read({4, 0, 0.35}, kUp).ambient == 0);
    CHECK(bakeOf(duct).read({4, 0.72, 0.35}, kUp).ambient > 0.9f);
    CHECK(roomsOf(openInferring(onGround(shell(kAir, 0.02f)))) == 1);
}

TEST_CASE("cells stop at a wall within one area in every layer", "[slow]") {
    const Level level = open(partitioned());
    Settings settings{.bake = quick(eachGenerator(), 1)};
    const auto brightestBehind = [&](const Bake& bake) {
        vec2 most{0};
        for (int i = 0; i < 40; ++i) {
            const float z = 0.05f + 0.1f * float(i);
            const vec3 point = vec3{3.91f + z * std::tan(0.1f), 0, z} - vec3{level.scene->origin};
            const Place place = level.areas->placeBefore(point, kUp);
            most = max(most, {bake.sampler().ambient(place, point, kUp),
                              maxOf(bake.sampler().layerLight(kLsaoLampLayer, place, point, kUp))});
        }
        return most;
    };
    const Bake bake = colorBakeOf(level, settings);
    CHECK(length(brightestBehind(bake)) < 1e-6f);
    CHECK(bake.read({3.7, 0, 2}, kUp).ambient > 0.01f);
    settings.bake.splitAtWalls = false;  // the control
    CHECK(minOf(vec3{brightestBehind(colorBakeOf(level, settings)), 1}) > 0.005f);
}

}  // namespace lt::test
