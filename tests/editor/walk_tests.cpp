// The walk: gravity, steps, walls and doors, at any frame rate.
#include "editor/viewport.h"
#include "tests/support/session.h"

namespace lt::test {
namespace {

using viewer::Walker;

GltfWriter yardWith(const Shape& obstacle, const kit::MaterialSpec& material = {}) {
    GltfWriter scene;
    scene.part("ground", block({{-2, -1, -5}, {10, 0, 5}}), -1);
    scene.part("obstacle", obstacle, scene.material(material));
    return scene;
}

/// Where the eye is after a walk from over the origin.
vec3 walked(const GltfWriter& scene, vec3 velocity, float seconds, float fps, float eyeHeight = Walker::kEyeHeight) {
    const Level level = open(scene);
    const Tracer tracer{level};
    const vec3 origin{level.scene->origin};
    Walker walker{tracer, vec3{0, eyeHeight, 0} - origin};
    for (int frame = 0; frame < int(std::lround(seconds * fps)); ++frame) walker.advance(tracer, velocity, 1 / fps);
    return walker.eye() + origin;
}

}  // namespace

TEST_CASE("a walker falls and climbs steps and is stopped by walls and tables and glass") {
    const float fps = GENERATE(4.0f, 144.0f);
    const vec3 run = 5.0f * kEast;
    const GltfWriter wall = yardWith(block({{3, 0, -5}, {3.01f, 3, 5}}));
    CHECK_THAT(walked(wall, vec3{0}, 0.5f, fps, 6).y, within(6 - 9.81 / 8, 0.06));
    CHECK_THAT(walked(wall, vec3{0}, 2, fps, 6).y, within(1.6, 1e-3));
    CHECK_THAT(walked(wall, run, 1, fps).x, within(3 - Walker::kRadius, 0.01));
    const vec3 slid = walked(wall, {3, 0, 1}, 3, fps);
    CHECK((slid.x < 3 && std::abs(slid.z - 3) < 0.1f));
    CHECK(walked(yardWith(block({{3, 0, -5}, {3.01f, 3, 5}}), {.alpha = 0.2f}), run, 1, fps).x < 3);
    CHECK(walked(yardWith(block({{3, 0.8f, -5}, {4, 0.83f, 5}})), run, 1, fps).x < 3);
    CHECK(walked(yardWith(block({{3, 0, -5}, {9, 0.6f, 5}})), run, 1, fps).x < 3);

    // The controls: what is low is climbed, and what is high is passed under.
    Shape stairs;
    for (int i = 0; i < 8; ++i)
        stairs.add(Box{{1 + 0.25f * float(i), 0.2f * float(i), -5}, {9, 0.2f * float(i + 1), 5}});
    const vec3 upstairs = walked(yardWith(stairs), run, 1, fps);
    CHECK((std::abs(upstairs.x - 5) < 0.05f && std::abs(upstairs.y - 3.2f) < 0.02f));
    const GltfWriter lintel = yardWith(block({{3, 1.9f, -5}, {4, 3, 5}}));
    CHECK_THAT(walked(lintel, run, 1, fps).x, within(5, 0.01));
    // Past the ground's end there is nothing to land on.
    CHECK(distance(walked(lintel, run, 4, fps), vec3{10.1f, 1.6f, 0}) < 0.1f);
}

TEST_CASE("a walk opens the door on its way and no other", "[slow]") {
    GltfWriter scene = house(false);
    scene.portal("door", kInnerDoor, R"({"door": true, "open": false})");
    needOpenGl();
    Session session{scene, true};
    viewer::Viewport viewport{session.bench};
    viewport.view = View::Areas;
    const vec3 origin{session.scene().origin};
    const auto walk = [&](vec3 from, vec3 velocity) {
        viewport.moveCamera(lookAt(from - origin, from - origin + velocity), true);
        viewport.update(0.1, {9, 9});
        viewport.startWalk();
        for (int frame = 0; frame < 30; ++frame) {
            viewport.walk(velocity, viewport.camera().rotation, 0.1f);
            viewport.update(0.1, {9, 9});
        }
        return viewport.camera().position + origin;
    };
    CHECK(walk({3, 2, 0.5f}, {0, 0, 1}).z > 3);
    CHECK(viewport.doors() == std::vector{0.0f});
    const vec3 end = walk({1, 2, 2}, 2.0f * kEast);
    CHECK((end.x > 6 && std::abs(end.y - Walker::kEyeHeight) < 0.01f));
    CHECK(viewport.doors() == std::vector{1.0f});

    // From the air it starts in a room, and not on the roof.
    viewport.moveCamera(lookAt(vec3{2, 20, 10} - origin, vec3{2, 3, 2} - origin), true);
    CHECK(!viewport.isWalking());
    viewport.startWalk();
    viewport.update(0.1, {9, 9});
    CHECK(areaAt(session.level(), viewport.camera().position + origin) == "west");
}

}  // namespace lt::test
