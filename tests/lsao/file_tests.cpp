// How a file holds cells and colours.
#include "base/files.h"
#include "base/random.h"
#include "lsao/bake_file.h"
#include "lsao/door_state.h"
#include "lsao/file/cell_coding.h"
#include "tests/support/support.h"

namespace lt::test {

TEST_CASE("a colour is rounded by a few percent, at any brightness, and only once") {
    Random random{1};
    vec2 worst{0};
    int changedAgain = 0;
    for (int i = 0; i < 100'000; ++i) {
        const uint color = encodeColor(vec3{1, random.unit(), random.unit()} * std::exp2(random.between(-15, 15)));
        const vec3 exact = lsaoDecodeColor(color);
        // A weak channel may also be off by its last bit, which is at most a 256th of the brightest.
        const vec3 lastBit = vec3{0, 1, 1} * exact.r / 256.0f;
        const vec3 error = (abs(lsaoDecodeColor(roundForFile(color)) - exact) - lastBit) / max(exact, lastBit);
        worst = max(worst, {error.r, maxOf(error)});
        changedAgain += int(roundForFile(roundForFile(color)) != roundForFile(color));
    }
    CHECK(worst.x < 0.025);  // half of a sixteenth of a stop, and a mantissa's rounding
    CHECK(worst.y < 0.057);  // and half of a twelfth
    CHECK(changedAgain == 0);
    CHECK(roundForFile(0u) == 0);
}

TEST_CASE("a bake in colour reads from its file exactly as it was, in under a third of its bytes") {
    GltfWriter scene = onGround(shell(kAir, 0.2f, {{{-1, 1, 1}, {0.1f, 2, 3}}}));
    scene.lamp("lamp", {{2, 2, 2}}, kUnitLamp);
    const Bake bake = colorBakeOf(openInferring(scene), {.bake = quick(GeneratorKind::Trace, 1)});
    const Bake back = decodeBake(encodeBake(bake));
    CHECK((back.cellWords == bake.cellWords));
    Bake grey = bake;
    grey.layers = {};
    size_t colorBytes = 0;
    for (const uint layer : {kLsaoLampLayer, kLsaoSunLayer}) {
        CHECK((back.layer(layer).words == bake.layer(layer).words));
        colorBytes += bake.layer(layer).words.size() * sizeof(uint);
    }
    CHECK(encodeBake(bake).size() - encodeBake(grey).size() < colorBytes / 3);
}

// A room with one door. The value is what the release that wrote it read there, with the door open.
TEST_CASE("a bake of format version 4 opens with its door, and is stored again as it was") {
    const Bake old = decodeBake(readFile(fixture("version-4.lsao")));
    for (const Bake& bake : {old, decodeBake(encodeBake(old))})
        for (const float open : {0.0f, 0.5f, 1.0f})
            CHECK_THAT(withDoors(bake, std::array{open}).read({2, 0, 1}, kUp).ambient, within(0.11973 * open, 0.002));
}

}  // namespace lt::test
