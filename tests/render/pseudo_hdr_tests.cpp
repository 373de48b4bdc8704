// Scene boxes and pseudo-HDR, measured from pixels with none of the timing check's code.
#include "render/playback/still.h"
#include "tests/support/studio.h"

namespace lt::test {
namespace {

const Box kAllAround{vec3{-9}, vec3{9}};

/// A bright distant wall ahead, and nothing behind.
GltfWriter distantWall(const char* look) {
    GltfWriter scene;
    card(scene, "wall", {{-99, -99, -61}, {99, 99, -60}});
    scene.sceneBox("box", kAllAround, look);
    return scene;
}

struct Fade {
    double halfLife;
    float left;
};

Fade fadeAt(double fps, Timing timing, HistoryPrecision history = HistoryPrecision::Float, double seconds = 0.4) {
    Studio studio{distantWall(R"({"bloom": 1, "afterglow": 0.2})")};
    studio.size = {32, 18};
    studio.settings.timing = timing;
    studio.settings.history = history;
    studio.player.moveCamera(studio.aimed({0, 0, 0}, {0, 0, -1}), true);
    const float lit = studio.frameAt(0).mean() - 1;
    studio.player.moveCamera(studio.aimed({0, 0, 0}, {0, 0, 1}), true);
    float left = lit;
    const auto frames = int(std::lround(seconds * fps));
    for (int k = 1; k <= frames; ++k) left = studio.frameAt(k / fps).mean();
    return {frames / fps / std::log2(lit / left), left};
}

double transitionAt(double fps, Timing timing) {
    GltfWriter scene;
    card(scene, "wall", {{-99, -99, -6}, {99, 99, -5}}, 0.25f);
    scene.sceneBox("box", {{0, -9, -9}, {9, 9, 9}}, R"({"exposure": 2, "transition": 0.8})");
    scene.animate(scene.camera("walk", {-1, 0, 0}, {-1, 0, -1}), "translation", {0, 2},
                  {{-1.1f, 0, 0, 0}, {8.9f, 0, 0, 0}});
    Studio studio{scene};
    studio.size = {16, 9};
    studio.settings.timing = timing;
    const double before = studio.frameAt(0).mean();
    double stops = 0;
    int k = 0;
    while (stops < 1) stops = std::log2(studio.frameAt(++k / fps).mean() / before);
    return (k / fps - 0.22) * 2 / stops;  // the edge is crossed at 0.22 s
}

}  // namespace

TEST_CASE("the half-life and the transition are as set at any frame rate") {
    for (const double fps : {15, 30, 60, 240}) {
        INFO(fps);
        CHECK_THAT(fadeAt(fps, Timing::Seconds).halfLife, withinFraction(0.2, 0.01));
        CHECK_THAT(transitionAt(fps, Timing::Seconds), withinFraction(0.8, 0.02));
    }
    CHECK_THAT(fadeAt(30, Timing::Frames).halfLife, withinFraction(0.2, 0.01));
    CHECK_THAT(fadeAt(60, Timing::Frames).halfLife, withinFraction(0.1, 0.01));  // the controls
    CHECK(transitionAt(120, Timing::Frames) < 0.3);
}

TEST_CASE("the history fades out in floats and sticks in 8 bits", "[slow]") {
    CHECK(fadeAt(120, Timing::Seconds, HistoryPrecision::Float, 3).left < 1e-4f);
    CHECK(fadeAt(120, Timing::Seconds, HistoryPrecision::EightBit, 3).left > 0.02f);
}

TEST_CASE("a frame of no length changes nothing and a blend starts from where the look is") {
    GltfWriter scene;
    card(scene, "wall", {{-99, -99, -6}, {99, 99, -5}}, 0.25f);
    scene.sceneBox("box", {{0, -9, -9}, {9, 9, 9}}, R"({"exposure": 4, "transition": 2})");
    Studio studio{scene};
    const auto stopsAt = [&](double time, float x) {
        studio.player.moveCamera(studio.aimed({x, 0, 0}, {x, 0, -1}), true);
        return std::log2(studio.frameAt(time).mean() / 0.25f);
    };
    CHECK_THAT(stopsAt(0, -5), within(0, 0.02));
    CHECK_THAT(stopsAt(0, 5), within(0, 0.02));
    CHECK_THAT(stopsAt(1, 5), within(2, 0.02));
    CHECK_THAT(stopsAt(1, 5), within(2, 0.02));
    CHECK_THAT(stopsAt(1.5, -5), within(1, 0.02));  // half of the default second, from 2 stops
}

TEST_CASE("boxes nest by priority and size and their edges do not flicker") {
    GltfWriter scene;
    scene.sceneBox("large", kAllAround, "{}");
    scene.sceneBox("small", {vec3{0}, vec3{4}}, "{}");
    scene.sceneBox("urgent", {{3, -9, -9}, {30, 9, 9}}, R"({"priority": 1})");
    const SceneBoxes boxes{open(scene).scene->sceneBoxes};
    CHECK(boxes.choose({1, 1, 1}, SceneBoxes::kNone) == 1);
    CHECK(boxes.choose({3.5f, 1, 1}, 1) == 2);
    CHECK(boxes.choose({-20, 0, 0}, 0) == SceneBoxes::kNone);
    const auto switches = [&](bool remembers) {
        int count = 0;
        for (int step = 0, box = 0; step < 40; ++step) {
            const int next = boxes.choose({0.1f * std::sin(float(step)), 1, 1}, remembers ? box : SceneBoxes::kNone);
            count += int(std::exchange(box, next) != next);
        }
        return count;
    };
    CHECK(switches(true) == 1);
    CHECK(switches(false) > 10);
}

TEST_CASE("a dim distant thing blooms and a bright near one does not") {
    const auto halo = [](float depth, float brightness, ivec2 size = {160, 90}) {
        GltfWriter scene;
        card(scene, "thing", {vec3{-0.1f, -0.1f, -1.001f} * depth, vec3{0.1f, 0.1f, -1} * depth}, brightness);
        scene.sceneBox("box", kAllAround, R"({"bloom": 1, "glare": 1})");
        Studio studio{scene};
        studio.size = size;
        studio.player.moveCamera(studio.aimed({0, 0, 0}, {0, 0, -1}), true);
        const Luma glow = studio.frameAt(0, View::Enlarged);
        glm::dvec2 sums{0, 1e-20};
        for (int x = 0; x < size.x; ++x)
            sums += glm::dvec2{std::pow((x + 0.5) / size.x - 0.5, 2), 1} * double(glow.at({x, size.y / 2}));
        const float edge = 0.5f + 0.05f / studio.player.frame().camera.halfExtent(size).x;
        return std::pair{studio.frameAt(0).at({int(std::ceil(edge * float(size.x))), size.y / 2}),
                         std::sqrt(sums.x / sums.y)};
    };
    CHECK(halo(5, 1).first == 0);
    CHECK(halo(50, 0.05f).first > 0.01f);
    CHECK_THAT(halo(50, 1, {1280, 720}).second,
               withinFraction(halo(50, 1, {320, 180}).second,
                              0.04));  // as wide at any resolution, but for a pixel of the card's 33
}

TEST_CASE("a thin bright line does not shimmer in the reduced image", "[slow]") {
    GltfWriter scene;
    card(scene, "line", {{-0.15f, -99, -50.001f}, {0.15f, 99, -50}});
    Studio studio{scene};
    studio.size = {576, 320};  // whole pixels to a texel of the view, and not to one of the first reduction
    vec2 range{kInfinity, 0};
    for (int step = 0; step < 12; ++step) {
        studio.player.moveCamera(studio.aimed({0.13f * float(step), 0, 0}, {0.13f * float(step), 0, -1}), true);
        const float kept = studio.frameAt(step, View::Reduced).mean() / studio.frameAt(step, View::Masked).mean();
        range = {std::min(range.x, kept), std::max(range.y, kept)};
    }
    CHECK(range.y / range.x < 1.01f);
}

TEST_CASE("a still at a time is the frame that a sequence shows then") {
    GltfWriter scene = distantWall(R"({"bloom": 1, "afterglow": 0.2})");
    scene.animate(scene.camera("cut", {0, 0, 0}, {0, 0, -1}), "rotation", {0, 1.5f}, {{0, 0, 0, 1}, {0, 1, 0, 0}},
                  "STEP");
    Studio sequence{scene};
    sequence.size = {32, 18};
    float last = 0;
    for (int k = 0; k <= 108; ++k) last = sequence.frameAt(k / 60.0).mean();
    Studio still{scene};
    CHECK(last > 0.2f);
    CHECK_THAT(still.draw(playUpTo(1.8, still.player, still.renderer, still.settings, View::Final, still.size)).mean(),
               withinFraction(last, 0.05));
}

}  // namespace lt::test
