// The light rule, by closed forms and by the traps that the design knows, for each generator.
#include "level/trace/reference.h"
#include "tests/support/support.h"

namespace lt::test {
namespace {

float ambientAt(const Bake& bake, vec3 point, vec3 normal) {
    return bake.read(point, normal).ambient;
}

double referenceAt(const Level& level, vec3 point, vec3 normal, ReferenceKind kind = ReferenceKind::Portal,
                   const BakeSettings& settings = {}) {
    const vec3 local = point - vec3{level.scene->origin};
    return Reference{level, Tracer{level}, kind, settings}
        .estimateInParallel(local, normal, level.areas->placeBefore(local, normal).area, 131072, 1)
        .mean();
}

GltfWriter roomWith(const std::vector<Box>& holes, float wall = 0.2f, const kit::MaterialSpec& material = {}) {
    GltfWriter scene;
    scene.part("walls", shell(kAir, wall, holes), scene.material(material));
    scene.area("room", kAir);
    return scene;
}

/// The fraction of a floor point's cosine-weighted view that a square of half-width `half` takes, `height` above it.
double formFactor(double half, double height) {
    const double x = half / std::hypot(half, height);
    return 4 / kPi * x * std::atan(x);
}

}  // namespace

TEST_CASE("a skylight gives its form factor") {
    const Box skylight{{1, 3, 1}, {3, 3.02f, 3}};
    GltfWriter scene = roomWith({skylight}, 0.02f, {.color = vec3{0}});
    scene.portal("skylight", skylight.grown(0.02f));
    const Level level = open(scene);
    CHECK_THAT(referenceAt(level, {2, 0, 2}, kUp), withinFraction(formFactor(1, 3.02), 0.02));
    BakeSettings settings = quick(eachGenerator());
    settings.lines = 4096;
    CHECK_THAT(ambientAt(bakeOf(level, settings), {2, 1, 2}, kUp),
               withinFraction(formFactor(1, 2.02), 0.08));  // a cell is a mean over half a metre
}

TEST_CASE("a white furnace is 1 everywhere") {
    const Box side{{-0.2f, 0.2f, 0.2f}, {0, 2.8f, 3.8f}};
    GltfWriter scene = roomWith({side}, 0.2f, {.color = vec3{1}});
    scene.portal("side", side);
    const Level level = open(scene);
    BakeSettings settings = quick(eachGenerator(), 1);
    CHECK(ambientAt(bakeOf(level, settings), {4, 1.5f, 2}, -kEast) < 0.8f);  // the control: albedo is capped at 0.9
    settings.maxAlbedo = 1;
    CHECK_THAT(referenceAt(level, {4, 1.5f, 2}, -kEast, ReferenceKind::Portal, settings), within(1, 0.02));
    const Bake bake = bakeOf(level, settings);
    for (const auto& [point, normal] : {std::pair{vec3{4, 1.5f, 2}, -kEast}, {{2, 0, 2}, kUp}, {{3.5f, 3, 0.5f}, -kUp}})
        CHECK_THAT(ambientAt(bake, point, normal), within(1, 0.06));
}

TEST_CASE("the foot of a black wall sees half the sky and open ground all of it") {
    GltfWriter scene;
    scene.part("ground", sheet({{-8, 0, -8}, {8, 0, 8}}, 1), -1);
    CHECK_THAT(ambientAt(bakeOf(open(scene), quick(eachGenerator(), 1)), {1, 0, 2}, kUp), within(1, 0.01));
    scene.part("wall", block({{-1, 0, -500}, {0, 500, 500}}), scene.material({.color = vec3{0}}));
    CHECK_THAT(referenceAt(open(scene), {0.01f, 0, 0}, kUp), within(0.5, 0.01));
}

TEST_CASE("a sealed room is exactly 0 behind walls thinner than a cell") {
    const Level level = open(roomWith({}, 0.05f));
    BakeSettings settings = quick(eachGenerator(), 2);
    const Bake bake = bakeOf(level, settings);
    CHECK(ambientAt(bake, {0, 1, 1}, kEast) == 0);
    CHECK(ambientAt(bake, {0.001f, 0, 0.001f}, kUp) == 0);
    CHECK(ambientAt(bake, {-0.05f, 1, 1}, -kEast) > 0.9f);
    settings.visAreas = false;
    CHECK(ambientAt(bakeOf(level, settings), {0, 1, 1}, kEast) > 0.01f);  // the control
}

TEST_CASE("light changes area only in an open portal") {
    const Box window{{-0.2f, 1, 1}, {0, 2, 3}};
    const BakeSettings settings = quick(eachGenerator(), 1);
    GltfWriter scene = roomWith({window});
    const Level bare = open(scene);
    CHECK(ambientAt(bakeOf(bare, settings), {4, 1.5f, 2}, -kEast) == 0);
    CHECK(referenceAt(bare, {4, 1.5f, 2}, -kEast) == 0);
    const double physical = referenceAt(bare, {4, 1.5f, 2}, -kEast, ReferenceKind::Physical);

    const int portal = scene.portal("window", window);  // exactly the size of its hole
    CHECK_THAT(ambientAt(bakeOf(open(scene), settings), {4, 1.5f, 2}, -kEast), withinFraction(physical, 0.25));
    scene.tag(portal, "LT_portal", R"({"open": false})");
    CHECK(ambientAt(bakeOf(open(scene), settings), {4, 1.5f, 2}, -kEast) == 0);
}

TEST_CASE("solids that touch hold no air and two faces back to back are a sheet", "[slow]") {
    // One area holds a bright room and a sealed one, with 2 m of solid between them: five slabs that touch.
    const Box window{{-0.2f, 0.5f, 0.5f}, {0, 2.5f, 3.5f}};
    const Box air{{0, 0, 0}, {8, 3, 4}};
    const BakeSettings settings = quick(eachGenerator());
    const auto withDivider = [&](const Shape& divider, float areaEnd) {
        GltfWriter scene;
        scene.part("walls", shell(air, 0.2f, {window}), -1);
        scene.part("divider", divider, -1);
        scene.area("rooms", {air.min, {areaEnd, 3, 4}});
        scene.portal("window", window);
        return scene;
    };
    Shape slabs;
    for (int i = 0; i < 5; ++i) slabs.add(Box{{3 + 0.4f * float(i), 0, 0}, {3 + 0.4f * float(i + 1), 3, 4}});
    const Level solid = open(withDivider(slabs, 8));
    const Bake bake = bakeOf(solid, settings);
    CHECK(ambientAt(bake, {5, 1.5f, 2}, kEast) < 1e-6f);  // cells with no air are filled from both sides
    const double lit = referenceAt(solid, {3, 1.5f, 2}, -kEast);
    CHECK_THAT(ambientAt(bake, {3, 1.5f, 2}, -kEast),
               withinFraction(lit, 0.3));  // its cell's air is nearer the window than the wall is

    const Box plane{{3, 0, 0}, {3, 3, 4}};
    const Level twoFaces = open(withDivider(sheet(plane, 0).add(sheet(plane, 0, -1)), 3));
    CHECK_THAT(ambientAt(bakeOf(twoFaces, settings), {1.5f, 1.5f, 2}, kEast),
               withinFraction(referenceAt(solid, {1.5f, 1.5f, 2}, kEast), 0.15));
}

TEST_CASE("a line through two windows lights the room and one that skims two portals does not") {
    const Box west{{-0.2f, 0.5f, 0.5f}, {0, 2.5f, 3.5f}};
    const Box east{{4, 0.5f, 0.5f}, {4.2f, 2.5f, 3.5f}};
    const BakeSettings settings = quick(eachGenerator());
    GltfWriter through = roomWith({west, east}, 0.2f, {.color = vec3{0}});
    through.portal("west", west);
    through.portal("east", east);
    const Level level = open(through);
    CHECK_THAT(ambientAt(bakeOf(level, settings), {2, 1.5f, 2}, kEast),
               withinFraction(referenceAt(level, {2, 1.5f, 2}, kEast, ReferenceKind::Physical), 0.1));

    GltfWriter skimmed = roomWith({});
    skimmed.portal("first", {{-0.7f, 1, 0.3f}, {0.1f, 2, 1.7f}});
    skimmed.portal("second", {{-0.7f, 1, 2.3f}, {0.1f, 2, 3.7f}});
    const Bake bake = bakeOf(open(skimmed), settings);
    CHECK(ambientAt(bake, {1.5f, 1.5f, 2}, -kEast) < 0.01f);
    CHECK(ambientAt(bake, {-0.2f, 1.5f, 2}, -kEast) > 0.9f);
}

TEST_CASE("a volume may be drawn short of its walls or inside them") {
    for (const float margin : {-0.09f, 0.0f, 0.025f, 0.05f}) {
        INFO(margin);
        GltfWriter scene;
        scene.part("walls", shell(kAir, 0.05f), -1);
        scene.area("room", kAir.grown(margin));
        const Level level = open(scene);
        double inside = 0;
        for (const Surface& surface : level.geometry->surfaces) {
            level.forEachPatch(surface, 0, [&](const Triangle& patch, Place place) {
                const vec3 before = patch.centre() + patch.normal() * 0.001f + vec3{level.scene->origin};
                if (!kAir.grown(0.05f).contains(before)) CHECK(place.area == AreaId::Exterior);
                if (kAir.contains(before) && place.area != AreaId::Exterior) inside += patch.area();
            });
        }
        CHECK(inside > 0.9 * 80);
        const vec3 rim = vec3{0.003f, 0, 0.003f} - vec3{level.scene->origin};
        CHECK(level.areas->placeBefore(rim, kUp).area != AreaId::Exterior);
    }
}

TEST_CASE("a double-sided cube is a room and a shell's backs block the sky") {
    const BakeSettings settings = quick(eachGenerator(), 1);
    const Box skylight{{1, 2.9f, 1}, {3, 3.1f, 3}};
    const auto floorAmbient = [&](bool doubleSided, bool mirrored, bool hasSkylight) {
        Shape faces;
        for (const Triangle& face : boxTriangles(kAir))
            if (!hasSkylight || face.normal().y < 0.5f) faces.add(doubleSided ? face : face.flipped());
        if (hasSkylight)
            for (const Box& piece : kit::piercedBoxes({{0, 3, 0}, {4, 3, 4}}, {skylight}))
                faces.add(sheet(piece, 1, doubleSided ? 1 : -1));
        GltfWriter scene;
        const int node = scene.part("room", faces, scene.material({.doubleSided = doubleSided}));
        if (mirrored) scene.patch(node, R"({"scale": [-1, 1, 1], "translation": [4, 0, 0]})");
        scene.area("room", kAir);
        scene.portal("skylight", skylight);
        return ambientAt(bakeOf(open(scene), settings), {2, 0, 2}, kUp);
    };
    CHECK(floorAmbient(false, false, false) == 0);
    CHECK(floorAmbient(true, false, false) == 0);
    const float shell = floorAmbient(false, false, true);
    CHECK(shell > formFactor(1, 3));
    CHECK_THAT(floorAmbient(true, false, true), withinFraction(shell, 0.1));
    CHECK_THAT(floorAmbient(false, true, true), withinFraction(shell, 0.1));
}

TEST_CASE("glass passes light and a dynamic lid does not stop it") {
    const Box skylight{{1, 3, 1}, {3, 3.2f, 3}};
    const auto under = [&](float alpha, const char* role) {
        GltfWriter scene = roomWith({skylight});
        scene.portal("skylight", skylight);
        scene.tag(scene.part("lid", block({{0.5f, 3.2f, 0.5f}, {3.5f, 3.3f, 3.5f}}), scene.material({.alpha = alpha})),
                  "LT_object", role);
        return referenceAt(open(scene), {2, 0, 2}, kUp);
    };
    const auto bare = under(1, R"({"role": "dynamic"})");
    CHECK(bare > 0.1);
    CHECK_THAT(under(0.5f, "{}"), withinFraction(0.5 * bare, 0.1));
    CHECK_THAT(under(0.95f, "{}"), withinFraction(0.05 * bare, 0.1));
    CHECK(under(1, "{}") == 0);
}

TEST_CASE("a doorway shows no seam and a closed door shows each side its own light") {
    const Box window{{-0.2f, 0.5f, 0.5f}, {0, 2.5f, 3.5f}};
    const Box door{{4, 0, 1.5f}, {4.1f, 2.1f, 2.5f}};
    GltfWriter scene;
    scene.part("walls", shell({{0, 0, 0}, {8, 3, 4}}, 0.2f, {window}).add(pierced({{4, 0, 0}, {4.1f, 3, 4}}, {door})),
               -1);
    scene.area("bright", kAir);
    scene.area("dark", {{4.1f, 0, 0}, {8, 3, 4}});
    scene.portal("window", window);
    scene.portal("door", {door.min - 0.1f * kEast, door.max + 0.1f * kEast});
    const BakeSettings settings = quick(eachGenerator(), 1);
    const Bake bake = bakeOf(open(scene), settings);
    const auto steepest = [&](bool blended) {
        float most = 0;
        const auto at = [&](int step) {
            const vec3 point = vec3{3.5f + 0.005f * float(step), 0, 2} - vec3{bake.origin};
            const Place place = bake.areas->placeBefore(point, kUp);
            return bake.sampler().ambient(blended ? place : Place{place.area}, point, kUp);
        };
        for (int step = 0; step < 220; ++step) most = std::max(most, std::abs(std::log2(at(step + 1) / at(step))));
        return most;
    };
    CHECK(steepest(true) < 0.05f);
    CHECK(steepest(false) > 0.3f);  // the control

    scene.part("leaf", block({{4.03f, 0, 1.5f}, {4.07f, 2.1f, 2.5f}}), -1);
    const Bake closed = bakeOf(open(scene), settings);
    CHECK(ambientAt(closed, {4.03f, 1, 2}, -kEast) > 0.05f);
    CHECK(ambientAt(closed, {4.07f, 1, 2}, kEast) == 0);
}

TEST_CASE("a dark room gets more lines until it is smooth", "[slow]") {
    const Box slit{{-0.2f, 1.3f, 1.7f}, {0, 1.7f, 2.3f}};
    GltfWriter scene = roomWith({slit});
    scene.portal("slit", slit);
    const Level level = open(scene);
    // Much of the noise is the whole room's, so one pair of seeds may agree by chance. This takes every pair of
    // several.
    const auto blotchiness = [&](int lines, float noise) {
        constexpr int kSeeds = 6;
        constexpr int kPoints = 16;
        std::vector<Bake> bakes;
        float sum = 0;
        for (int seed = 1; seed <= kSeeds; ++seed) {
            const Bake bake =
                bakeOf(level, {.generator = GeneratorKind::Trace, .lines = lines, .noise = noise, .seed = seed});
            for (const Bake& other : bakes) {
                for (int i = 0; i < kPoints; ++i) {
                    const vec3 point{0.5f + float(i % 4), 0, 0.5f + float(i >> 2)};
                    sum += std::abs(std::log2(ambientAt(bake, point, kUp) / ambientAt(other, point, kUp)));
                }
            }
            bakes.push_back(bake);
        }
        return 2 * sum / (kPoints * kSeeds * (kSeeds - 1));
    };
    CHECK(blotchiness(kAuto, BakeSettings{}.noise) < 0.1f);
    CHECK(blotchiness(32, BakeSettings{}.noise) > 0.1f);  // the control
    CHECK(blotchiness(kAuto, 0.01f) < 0.06f);
    CHECK(blotchiness(128, 0.01f) > 0.06f);  // the control
}

TEST_CASE("no bounces is sky visibility alone") {
    const Box skylight{{1, 3, 1}, {3, 3.2f, 3}};
    GltfWriter scene = roomWith({skylight});
    scene.portal("skylight", skylight);
    const Level level = open(scene);
    BakeSettings settings = quick(eachGenerator());
    for (const int bounces : {0, 1}) {
        settings.bounces = bounces;
        const double truth = referenceAt(level, {0.7f, 2, 0.7f}, -kUp, ReferenceKind::Portal, settings);
        CHECK((truth == 0) == (bounces == 0));
        CHECK_THAT(ambientAt(bakeOf(level, settings), {0.7f, 2, 0.7f}, -kUp), withinFraction(truth, 0.15));
    }
}

}  // namespace lt::test
