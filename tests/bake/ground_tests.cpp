// Large open ground, which gets only coarse cells, and the sheets of which ground is made.
#include "assets/houses/furniture.h"
#include "bake/cells/cell_plan.h"
#include "tests/support/support.h"

namespace lt::test {
namespace {

/// A wall of 3 m, and a canopy some way from it.
GltfWriter plain(float half) {
    GltfWriter scene;
    scene.part("ground", block({{-half, -0.3f, -half}, {half, 0, half}}), scene.material({.color = vec3{0.4f}}));
    scene.part("wall", block({{-3, 0, -12}, {0, 3, 12}}), scene.material({.color = vec3{0}}));
    scene.part("canopy", block({{60, 3, -4}, {68, 3.2f, 4}}), scene.material({.color = vec3{0}}));
    return scene;
}

}  // namespace

TEST_CASE("ten kilometres of open ground cost little and still reflect the sky and the sun", "[slow]") {
    const Settings settings{.bake = {.generator = eachGenerator(), .lines = 512}, .render = {.sunElevation = 90}};
    const Bake bake = colorBakeOf(open(plain(5000)), settings);
    CHECK(bake.layout->cellCount < 20000);
    for (const float x : {20.0f, 35.0f, 300.0f, 4000.0f})
        CHECK_THAT(bake.read({x, 0, 1}, kUp).ambient, within(1, 0.04));
    CHECK_THAT(bake.read({64, 0, 0}, kUp).ambient, within(1 - 0.69, 0.06));  // a square's form factor, from 3 m

    const vec3 wall = vec3{0, 2.5f, 0} - vec3{bake.origin};
    // A wall sees ground in half its view.
    CHECK_THAT(bake.sampler().layerLight(kLsaoSunLayer, {}, wall, kEast).g, withinFraction(0.5 * 0.4, 0.15));
}

TEST_CASE("a hill is open ground, and a ravine as steep is not") {
    // Slopes of 60 degrees, 20 m high, which meet at their tops or at their feet.
    const auto landscape = [](float middle, float sides) {
        const std::array<vec2, 5> profile{{{-100, sides}, {-11.5f, sides}, {0, middle}, {11.5f, sides}, {100, sides}}};
        Shape ground;
        for (size_t i = 1; i < profile.size(); ++i) {
            const vec3 a{profile[i - 1], -100};
            const vec3 b{profile[i], -100};
            const vec3 along{0, 0, 200};
            ground.add(Triangle{{a, a + along, b}}).add(Triangle{{b, a + along, b + along}});
        }
        GltfWriter scene;
        scene.part("ground", ground, scene.material({.color = vec3{0}}));
        return open(scene);
    };
    const Bake hill = bakeOf(landscape(20, 0), {.generator = GeneratorKind::Trace, .lines = 128});
    CHECK(hill.layout->cellCount < 4500);
    CHECK_THAT(hill.read({-50, 0, 0}, kUp).ambient, within(1, 0.08));
    const Level ravine = landscape(0, 20);
    CHECK(planCells(ravine, Tracer{ravine}, {}).layout->cellCount > 15000);
}

TEST_CASE("each side of a rough sheet reads its own air") {
    // Hummocks half a cell apart, on a slope that crosses the cells at every height.
    constexpr int kSide = 40;
    const auto corner = [](int x, int z) {
        return vec3{2 * x, 0.3f * float(x) + 0.5f * std::sin(1.9f * float(x)) * std::sin(2.3f * float(z)), 2 * z} /
               4.0f;
    };
    std::vector<Triangle> facets;
    for (int x = 0; x < kSide; ++x) {
        for (int z = 0; z < kSide; ++z) {
            facets.push_back({{corner(x, z), corner(x, z + 1), corner(x + 1, z)}});
            facets.push_back({{corner(x + 1, z), corner(x, z + 1), corner(x + 1, z + 1)}});
        }
    }
    Shape roof;
    for (const Triangle& facet : facets) roof.add(facet);
    GltfWriter scene;
    scene.part("roof", roof, scene.material({.color = vec3{0}, .doubleSided = true}));
    scene.part("ground", block({{-2, -3.3f, -2}, {22, -3, 22}}), scene.material({.color = vec3{0}}));
    const Bake bake = bakeOf(open(scene), {.generator = GeneratorKind::Trace, .lines = 256});

    // No facet leans by 45 degrees, so each sees well over half of the sky. Near the rim, the air above and below
    // meets.
    std::erase_if(facets, [](const Triangle& facet) { return !Box{{3, 0, 3}, {17, 9, 17}}.contains(facet.centre()); });
    const auto countDark = [&](float depth) {
        return std::ranges::count_if(facets, [&](const Triangle& facet) {
            return bake.read(facet.centre() - depth * facet.normal(), facet.normal()).ambient < 0.5f;
        });
    };
    CHECK(countDark(0) == 0);
    CHECK(countDark(0.01f) == std::ssize(facets));
}

TEST_CASE("rough ground beside a stone does not read the air under the ground") {
    constexpr int kSide = 24;
    const auto corner = [](int x, int z) {
        return vec3{x, 0.02f * float(x) + 0.03f * std::sin(1.9f * float(x)) * std::sin(2.3f * float(z)), z};
    };
    std::vector<Triangle> facets;
    Shape ground;
    Shape stones;
    for (int x = 0; x < kSide; ++x) {
        for (int z = 0; z < kSide; ++z) {
            facets.push_back({{corner(x, z), corner(x, z + 1), corner(x + 1, z)}});
            ground.add(facets.back()).add(Triangle{{corner(x + 1, z), corner(x, z + 1), corner(x + 1, z + 1)}});
            if ((x + z) % 2 == 0) stones.add(Box{facets.back().centre(), facets.back().centre()}.grown(0.05f));
        }
    }
    GltfWriter scene;
    scene.part("ground", ground, scene.material({.color = vec3{0}}));
    scene.part("stones", stones, -1);
    scene.part("bedrock", block({{-2, -7, -2}, {26, -6, 26}}), scene.material({.color = vec3{0}}));
    const Bake bake = bakeOf(open(scene), {.generator = GeneratorKind::Trace, .cellSize = 3, .lines = 128});

    // The points lie at least 10 cm from a stone, which hides little of their sky.
    std::erase_if(facets, [](const Triangle& facet) { return !Box{{5, -1, 5}, {19, 9, 19}}.contains(facet.centre()); });
    const auto countDark = [&](float depth) {
        size_t count = 0;
        for (const Triangle& facet : facets)
            for (const vec3 end : facet.corners)
                count += size_t{bake.read(mix(facet.centre(), end, 0.6f) - depth * kUp, kUp).ambient < 0.5f};
        return count;
    };
    CHECK(countDark(0) == 0);
    CHECK(countDark(0.1f) > 2 * facets.size());  // the control: the air under the ground is dark
}

TEST_CASE("the floor behind a wall of no thickness is as dark as its own air") {
    // A sealed tent stands on one large quad, with its walls at several places in their cells.
    const float wall = GENERATE(2.2f, 2.45f, 2.7f);
    const bool isFloorTwoSided = GENERATE(false, true);
    GltfWriter scene;
    scene.part("floor", sheet({{-20, 0, -9}, {9, 0, 20}}, 1), scene.material({.doubleSided = isFloorTwoSided}));
    scene.part("tent", houses::openAt(block({{-wall, 0, -2.3f}, {wall + 0.3f, 2.6f, 2.55f}}), 0),
               scene.material({.doubleSided = true}));
    scene.part("far block", block({{-12, 0, 10}, {-4, 9, 18}}), -1);  // it decides where the cells lie
    const Level level = open(scene);
    const auto brightestFloor = [&](bool splitsAtWalls) {
        const Bake bake =
            bakeOf(level, {.generator = GeneratorKind::Trace, .splitAtWalls = splitsAtWalls, .lines = 128});
        float brightest = 0;
        for (const float inset : {0.02f, 0.1f, 0.25f})
            for (int i = -15; i <= 15; ++i)
                for (const vec3 point :
                     {vec3{inset - wall, 0, 0.1f * float(i)}, vec3{wall + 0.3f - inset, 0, 0.1f * float(i)},
                      vec3{0.1f * float(i), 0, inset - 2.3f}, vec3{0.1f * float(i), 0, 2.55f - inset}})
                    brightest = std::max(brightest, bake.read(point, kUp).ambient);
        return brightest;
    };
    CHECK(brightestFloor(true) < 1e-4f);
    CHECK(brightestFloor(false) > 0.05f);  // the control
}

}  // namespace lt::test
