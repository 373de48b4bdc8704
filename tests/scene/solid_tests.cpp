// What is solid, what is hidden and what is the sky, and the light that follows from that.
#include "assets/houses/furniture.h"
#include "level/copies.h"
#include "level/trace/reference.h"
#include "tests/support/studio.h"

namespace lt::test {
namespace {

using houses::openAt;

std::vector<Surface> surfacesOf(const Shape& shape, bool doubleSided = false) {
    GltfWriter scene;
    scene.part("piece", shape, scene.material({.doubleSided = doubleSided}));
    return open(scene).geometry->surfaces;
}

bool isSolid(const Shape& shape, bool doubleSided = false) {
    return std::ranges::all_of(surfacesOf(shape, doubleSided), [](const Surface& s) { return s.kind == kSolid; });
}

/// The most that any pixel shows from the middle of kAir, towards its corners.
float brightestInside(const Level& level, const Transform& placement = {}) {
    Studio studio{level};
    studio.settings = {.exposure = 8, .shadowSize = 512};
    studio.renderer.setBake(
        bakeOf(studio.level, {.generator = GeneratorKind::Trace, .cellSize = 1, .bounces = 2, .lines = 128}));
    const auto placed = [&](vec3 point) { return vec3{placement.matrix() * dvec4{point, 1}}; };
    float most = 0;
    for (int corner = 0; corner < 8; ++corner) {
        studio.player.moveCamera(studio.aimed(placed({1.9f, 1.4f, 2.2f}), placed(kAir.corner(corner))), true);
        most = std::max(most, std::ranges::max(studio.frameAt(corner).values));
    }
    return most;
}

/// Walls with no top or bottom stand on tiles with no underside, and a plinth leaves a groove along each.
GltfWriter kitRoom(const Transform& placement, float gap) {
    GltfWriter scene;
    scene.setRoot(placement);
    scene.part("floor", houses::tiled({{-0.5f, -0.1f, -0.5f}, {4.5f, 0, 4.5f}}), -1);
    scene.part("ceiling", sheet({{-0.5f, 3, -0.5f}, {4.5f, 3, 4.5f}}, 1, -1), -1);
    for (int side = 0; side < 4; ++side) {
        const Shape wall = block({{-2.5f, 0, 2}, {0, 3, 2.5f}})
                               .add(Box{{side == 0 ? gap : 0, 0, 2}, {2.5f, 3, 2.5f}})
                               .add(Box{{-1.8f, 0, 1.85f}, {1.8f, 0.3f, 1.97f}});
        scene.part("wall", openAt(openAt(wall, 0), 3).turned(kPi / 2 * float(side)).moved({2, 0, 2}), -1);
    }
    return scene;
}

}  // namespace

TEST_CASE("open pieces are solid if they are thin and a sheet or a tunnel is not") {
    const Shape wall = openAt(openAt(block({{0, 0, 0}, {4, 3, 0.3f}}), 0), 3);
    CHECK(isSolid(wall));
    CHECK(isSolid(wall, true));
    CHECK(!isSolid(sheet({{0, 0, 0}, {4, 3, 0}}, 2)));
    CHECK(!isSolid(openAt(block({{0, 0, 0}, {2, 2.5f, 9}}), 0).flipped()));
}

TEST_CASE("a thick solid is one however its faces are cut up and grouped") {
    // Its east face is a mesh of its own, in two halves that meet the other faces at T-junctions.
    const auto solidsAmong = [](float eastEnd) {
        Shape rest;
        for (const Triangle& t : boxTriangles(kAir))
            if (t.normal().x < 0.5f) rest.add(t);
        GltfWriter scene;
        scene.part("rest", rest, -1);
        scene.part("east", sheet({{4, 0, 0}, {4, 1, eastEnd}}, 0).add(sheet({{4, 1, 0}, {4, 3, eastEnd}}, 0)), -1);
        return std::ranges::count(open(scene).geometry->surfaces, kSolid, &Surface::kind);
    };
    CHECK(solidsAmong(4) == 14);
    CHECK(solidsAmong(2) == 0);  // the control: with an opening left, a person fits in
}

TEST_CASE("copies of a mesh are judged once, unless their shapes differ") {
    // It is inside out. At its own size it is a crate, and at four times that a room.
    GltfWriter scene;
    scene.part("crate", block({vec3{0}, vec3{1}}).flipped(), -1);
    const glm::dquat turn = glm::angleAxis(0.7, dvec3{0, 1, 0});
    scene.patch(scene.node("turned", {{5, 2, 0}, turn}), R"({"mesh": 0})");
    scene.patch(scene.node("large", {{10, 0, 0}, turn, dvec3{4}}), R"({"mesh": 0})");
    scene.patch(scene.node("mirrored", {{-5, 0, 0}, turn, {-1, 1, 1}}), R"({"mesh": 0})");
    const Level level = open(scene);
    const std::vector<Original> originals = findOriginals(*level.scene);
    for (const uint i : {0, 1, 2, 3}) {
        CHECK(originals[i].instance == (i == 1 ? 0 : i));
        const Surface& surface = level.geometry->surfaces[level.geometry->surfacesOf(InstanceId(i)).first];
        CHECK((surface.kind == kSolid && surface.isTurned) == (i != 2));
    }
    CHECK(level.geometry->solids->contains(dvec3{5, 2, 0} + turn * dvec3{0.5} - level.scene->origin));
}

TEST_CASE("an inside-out piece is turned if it is too small for a room") {
    const Box bed{{0, 0, 0}, {2, 0.5f, 2}};
    const auto facesOutward = [](const std::vector<Surface>& surfaces) {
        Box all;
        for (const Surface& s : surfaces) all.add(s.triangle.bounds());
        return std::ranges::all_of(surfaces, [&](const Surface& s) {
            return all.grown(-0.001f).contains(s.triangle.centre()) ||
                   dot(s.triangle.normal(), s.triangle.centre() - all.centre()) > 0;
        });
    };
    CHECK(facesOutward(surfacesOf(block(bed).flipped())));
    CHECK(!facesOutward(surfacesOf(block(kAir).flipped())));

    // As a converter leaves two mattresses: they share a face, and each level face looks down.
    Shape mixed;
    for (const float y : {0.0f, 0.25f})
        for (const Triangle& t : boxTriangles({{0, y, 0}, {2, y + 0.25f, 2}}))
            mixed.add(t.normal().y > 0.5f ? t.flipped() : t);
    CHECK(facesOutward(surfacesOf(mixed)));
}

TEST_CASE("a sealed room of kit pieces is one area and black however it is placed") {
    for (const Transform& placement :
         {Transform{}, Transform{{310.37, -4.2, 77.1}, glm::angleAxis(0.6, dvec3{0, 1, 0})}}) {
        const Level level = openInferring(kitRoom(placement, 0));
        CHECK(roomsOf(level) == 1);
        CHECK(findingsOf(level).empty());
        CHECK(brightestInside(level, placement) == 0);
    }
    CHECK(brightestInside(open(kitRoom({}, 0))) > 0);  // the control: with no area, cells leak
    CHECK(kindsOf(findingsOf(openInferring(kitRoom({}, 0.03f)))) == std::vector{FindingKind::Crack});
}

TEST_CASE("the sun makes no line at the foot of a wall that is a plane") {
    const auto room = [](bool hasRoof) {
        GltfWriter scene;
        scene.part("ground", sheet({{-8, -0.1f, -8}, {8, -0.1f, 8}}, 1), -1);
        scene.part("room", hasRoof ? block(kAir).flipped() : openAt(block(kAir), 3).flipped(), -1);
        return openInferring(scene);
    };
    CHECK(brightestInside(room(true)) == 0);
    CHECK(brightestInside(room(false)) > 0.1f);
}

TEST_CASE("a one-sided awning shades the ground") {
    GltfWriter scene;
    const int black = scene.material({.color = vec3{0}});
    scene.part("ground", block({{-8, -1, -8}, {8, 0, 8}}), black);
    scene.part("awning", sheet({{-3, 3, -3}, {3, 3, 3}}, 1), black);
    const Level level = open(scene);
    // The form factor to a parallel square whose half side is its height.
    const double hidden = 4 / kPi * std::atan(1 / std::sqrt(2.0)) / std::sqrt(2.0);
    for (const GeneratorKind generator : {GeneratorKind::Trace, GeneratorKind::Sweep})
        CHECK_THAT(bakeOf(level, quick(generator, 1)).read({0, 0, 0}, kUp).ambient, withinFraction(1 - hidden, 0.2));
}

TEST_CASE("a sky box blocks no light and a hall does") {
    const auto ambientIn = [](const std::string& name, const Box& around) {
        GltfWriter scene;
        scene.part("ground", block({{-5, -1, -5}, {5, 0, 5}}), -1);
        scene.part(name, block(around).flipped(), -1);
        const Level level = open(scene);
        return Reference{level, Tracer{level}, ReferenceKind::Physical, {}}
            .estimate(-vec3{level.scene->origin}, kUp, AreaId::Exterior, 256, 1)
            .mean();
    };
    CHECK(ambientIn("Cube", {vec3{-200}, vec3{200}}) == 1);
    CHECK(ambientIn("Skybox", {vec3{-9}, vec3{9}}) == 1);
    CHECK(ambientIn("Cube", {vec3{-9}, vec3{9}}) == 0);
}

TEST_CASE("a panel whose middle lies under a box of its own mesh is not turned round") {
    const auto turnsPanelUnder = [](const Box& cover) {
        GltfWriter scene;
        Shape wall = sheet({{0, 0, 0}, {3, 3, 0}}, 2);
        for (const Triangle& face : boxTriangles(cover))
            if (face.normal().z > -0.5f) wall.add(face);
        scene.part("wall", wall, -1);
        return std::ranges::any_of(open(scene).geometry->surfaces, &Surface::isTurned);
    };
    CHECK(!turnsPanelUnder({{0.7f, 0.7f, 0}, {2.3f, 2.3f, 0.1f}}));
    CHECK(turnsPanelUnder({{-0.1f, -0.1f, 0}, {3.1f, 3.1f, 0.1f}}));  // the control: all of its front is shut in
}

}  // namespace lt::test
