// Both blurs and the follow camera, measured from pixels with none of the timing check's code.
#include "tests/support/studio.h"

namespace lt::test {
namespace {

constexpr ivec2 kSize{320, 180};
const float kPixelsARadian = float(kSize.y) / 2 / std::tan(0.5f);

/// A box filter of length L adds L^2 / 12 to the variance along the middle row.
double streakBetween(const Luma& sharp, const Luma& blurred) {
    const auto variance = [](const Luma& picture) {
        dvec3 sums{0};
        for (int x = 0; x < picture.size.x; ++x)
            sums += dvec3{1, x, x * x} * double(picture.at({x, picture.size.y / 2}));
        return sums.z / sums.x - std::pow(sums.y / sums.x, 2);
    };
    return std::sqrt(12 * std::max(variance(blurred) - variance(sharp), 0.0));
}

/// The frame at 1 s, and the same with no blur.
std::pair<Luma, Luma> sharpAndBlurred(const GltfWriter& scene, double fps, Timing timing = Timing::Seconds,
                                      double time = 1) {
    Studio studio{scene};
    studio.size = kSize;
    studio.settings.timing = timing;
    studio.player.advanceTo(time - 1 / fps, studio.settings);
    Luma blurred = studio.frameAt(time);
    studio.settings.cameraBlur = studio.settings.boneBlur = false;
    return {studio.frameAt(time), std::move(blurred)};
}

/// At 1 s the camera faces -z, turning at 3 radians a second.
void addPan(GltfWriter& scene) {
    const auto turned = [](float radians) { return kit::xyzw(angleAxis(radians, kUp)); };
    scene.animate(scene.camera("pan", {0, 0, 0}, {0, 0, -1}), "rotation", {0.5f, 1.5f}, {turned(-1.5f), turned(1.5f)});
}

int addCharacter(GltfWriter& scene) {
    const int node = card(scene, "character", {{-0.6f, -1, -5.01f}, {0.6f, 1, -5}}, 0.5f);
    scene.tag(node, "LT_object", R"({"role": "character"})");
    return node;
}

}  // namespace

TEST_CASE("a camera's streak is its speed times the shutter time") {
    GltfWriter turning;
    card(turning, "post", {{-0.1f, -9, -5.01f}, {0.1f, 9, -5}});
    addPan(turning);
    GltfWriter travelling;
    card(travelling, "post", {{-0.1f, -9, -5.01f}, {0.1f, 9, -5}});
    travelling.animate(travelling.camera("dolly", {0, 0, 0}, {0, 0, -1}), "translation", {0, 2},
                       {{-15, 0, 0, 0}, {15, 0, 0, 0}});
    for (const GltfWriter* scene : {&turning, &travelling}) {
        for (const double fps : {15, 30, 60, 240}) {
            INFO(fps);
            const auto [sharp, blurred] = sharpAndBlurred(*scene, fps);
            CHECK_THAT(streakBetween(sharp, blurred), withinFraction(3.0 / 30 * kPixelsARadian, 0.05));
        }
        const auto [sharp, blurred] = sharpAndBlurred(*scene, 15, Timing::Frames);
        CHECK_THAT(streakBetween(sharp, blurred), withinFraction(3.0 / 15 * kPixelsARadian, 0.05));  // the control
    }
}

TEST_CASE("camera blur neither blurs the character nor smears it") {
    GltfWriter scene;
    const int node = addCharacter(scene);
    addPan(scene);
    const auto [sharp, blurred] = sharpAndBlurred(scene, 30);
    CHECK((sharp.values == blurred.values));
    scene.tag(node, "LT_object", R"({"role": "dynamic"})");
    const auto [before, after] = sharpAndBlurred(scene, 30);
    CHECK(streakBetween(before, after) > 10);  // the control
}

TEST_CASE("a bone's trail is its speed times the shutter time and goes when it stops") {
    GltfWriter scene;
    scene.animate(addCharacter(scene), "translation", {0, 1, 2}, {{-15, 0, 0, 0}, vec4{0}, vec4{0}});
    scene.camera("still", {0, 0, 0}, {0, 0, -1});
    const auto trail = [&](double fps, Timing timing, double time) {
        const auto [sharp, blurred] = sharpAndBlurred(scene, fps, timing, time);
        double behind = 0;
        for (int x = 0; x < kSize.x; ++x) {
            const double added = blurred.at({x, kSize.y / 2}) - sharp.at({x, kSize.y / 2});
            behind += x < kSize.x / 2 ? added : -10 * added;
        }
        return 2 * behind / 0.5;  // it fades linearly over its length
    };
    for (const double fps : {15, 30, 60, 240})
        CHECK_THAT(trail(fps, Timing::Seconds, 1), withinFraction(3.0 / 30 * kPixelsARadian, 0.05));
    CHECK_THAT(trail(60, Timing::Frames, 1), withinFraction(3.0 / 60 * kPixelsARadian, 0.08));  // the control
    CHECK(trail(60, Timing::Seconds, 1 + 1.0 / 60) == 0);
}

TEST_CASE("no blur flashes on the first frame or a cut or a resize") {
    GltfWriter scene;
    card(scene, "post", {{-0.1f, -9, -5.01f}, {0.1f, 9, -5}});
    scene.animate(addCharacter(scene), "translation", {0, 0.99f, 2}, {{-3, 0, 0, 0}, {2, 0, 0, 0}, {2, 0, 0, 0}},
                  "STEP");
    scene.animate(scene.camera("cuts", {0, 0, 0}, {0, 0, -1}), "translation", {0, 0.99f, 2},
                  {{0.4f, 0, 0, 0}, vec4{0}, vec4{0}}, "STEP");
    const auto [sharp, blurred] = sharpAndBlurred(scene, 30);
    CHECK((sharp.values == blurred.values));

    Studio studio{scene};
    studio.size = kSize;
    CHECK((studio.frameAt(1).values == sharp.values));
    studio.size = {100, 100};
    studio.frameAt(1.1);
    studio.size = kSize;
    CHECK((studio.frameAt(1.2).values == sharp.values));
}

TEST_CASE("the follow camera keeps up with a run and holds still through a shaking") {
    GltfWriter scene;
    std::vector<float> times;
    std::vector<vec4> track;
    for (int key = 0; key <= 360; ++key) {
        const float t = times.emplace_back(float(key) / 60);
        track.emplace_back(5 * std::min(t, 3.0f), t > 3 ? std::sin(4 * kPi * t) : 0, 0, 0);
    }
    scene.animate(addCharacter(scene), "translation", times, track);
    scene.sceneBox("goal", {{14, -9, -9}, {30, 9, 9}}, "{}");
    const Level level = open(scene);
    const auto play = [&](bool guard, double fps) {
        const Tracer tracer{level};
        Player player{level, tracer};
        std::vector<vec3> eyes;
        for (int k = 0; k <= 6 * fps; ++k) {
            eyes.push_back(player.advanceTo(k / fps, {.cameraGuard = guard}).camera.position +
                           vec3{level.scene->origin});
            if (k == 3 * fps)
                CHECK((player.activeBox() == 0 && eyes.back().x > 7 &&
                       eyes.back().x < 13));  // the character picks the box
        }
        return eyes;
    };
    const auto sway = [](const std::vector<vec3>& eyes) {
        const auto [low, high] =
            std::ranges::minmax(std::span{eyes}.last(eyes.size() / 4), {}, [](vec3 eye) { return eye.y; });
        return high.y - low.y;
    };
    CHECK(sway(play(true, 60)) < 0.02f);
    CHECK(sway(play(false, 60)) > 0.5f);  // the control
    CHECK(distance(play(true, 15).back(), play(true, 240).back()) < 0.001f);
}

TEST_CASE("the Fox runs as a character with bone blur") {
    const auto folder = corpus("gltf-tests/sample-assets/Fox");
    if (!folder) return;
    const auto files = std::filesystem::recursive_directory_iterator{*folder};
    const auto file = std::find_if(begin(files), end(files), [](const auto& entry) {
        return entry.path().extension() == ".glb" || entry.path().extension() == ".gltf";
    });
    Studio studio{open(file->path(), {.characters = "*", .scale = 0.01f, .animation = "Run"})};
    studio.settings.skyIntensity = 1;
    studio.size = kSize;
    CHECK(studio.player.cameraName() == "follow");
    studio.player.chooseCamera("overview");
    studio.frameAt(0.3);
    const Luma trailed = studio.frameAt(0.3 + 1.0 / 30);
    studio.settings.boneBlur = false;
    const Luma sharp = studio.frameAt(0.3 + 1.0 / 30);
    int changed = 0;
    for (size_t i = 0; i < sharp.values.size(); ++i)
        changed += int(std::abs(sharp.values[i] - trailed.values[i]) > 0.02f);
    CHECK((changed > 30 && changed < 3000));
}

}  // namespace lt::test
