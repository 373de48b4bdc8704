// Large open ground, which gets only coarse cells.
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

}  // namespace lt::test
