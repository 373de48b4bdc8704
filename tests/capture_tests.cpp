// Captures whose frames are made by formulas, with known answers.
#include <fmt/core.h>

#include "base/files.h"
#include "base/random.h"
#include "tests/footage.h"

namespace lt::test {
namespace {

using Kind = FindingKind;

/// Gives the linear brightness of a pixel, for a frame's time and length. It is called for the frames in order.
using Shot = std::function<float(vec2 pixel, double time, double step)>;

/// Films a shot with a camera of its own: 8-bit sRGB, noise, and unpadded numbers that start late.
std::string film(const Shot& shot, int fps, double seconds, float noise = 1) {
    const std::filesystem::path folder = scratch("frames");
    Random random{uint(fps)};
    const int late = fps / 20;
    for (int k = 0; k < seconds * fps; ++k) {
        Image frame{192, 96};
        for (int i = 0; i < frame.width * frame.height; ++i) {
            const float value = shot(ivec2{i % frame.width, i / frame.width}, double(k) / fps, 1.0 / fps);
            const float grain = noise * (random.unit() + random.unit() + random.unit() - 1.5f) * 2;
            std::fill_n(&frame.channels[4 * i], 4,
                        uint8_t(std::clamp(std::lround(srgbSteps(value) + grain), 0L, 255L)));
        }
        if (k >= late) writePng(folder / fmt::format("shot_{}.png", k), frame);
    }
    return fmt::format("{}@{}", folder.string(), fps);
}

SceneReport judgeShot(const Shot& shot, double seconds, float noise = 1, const Settings& settings = {}) {
    return judged({{film(shot, 30, seconds, noise), film(shot, 120, seconds, noise)}}, settings);
}

/// A lamp goes out at 0.3 s, and its glow keeps `kept(step)` of itself each frame.
Shot lampGoingOut(const std::function<double(double)>& kept, bool inBytes = false, float ground = 0.02f) {
    return [=, glow = 0.0](vec2 pixel, double time, double step) mutable {
        if (pixel == vec2{0})
            glow = time < 0.3 ? 0.5 : inBytes ? std::round(255 * glow * kept(step)) / 255 : glow * kept(step);
        return ground + (distance(pixel, {80, 50}) < 30 ? float(glow) + (time < 0.3 ? 0.4f : 0) : 0);
    };
}

/// A picture slides by at 360 pixels a second, and the shutter is open for `shutter(step)`.
Shot sliding(const std::function<float(vec2)>& picture, const std::function<double(double)>& shutter) {
    return [=](vec2 pixel, double time, double step) {
        constexpr int kInstants = 24;
        float sum = 0;
        for (int i = 0; i < kInstants; ++i)
            sum += picture(pixel - vec2{360 * (time + shutter(step) * (i + 0.5) / kInstants), 0});
        return sum / kInstants;
    };
}

}  // namespace

TEST_CASE("captures show a per-frame blend and a stalled history", "[slow]") {
    const auto inSeconds = [](double step) { return std::exp2(-step / 0.15); };
    const SceneReport right = judgeShot(lampGoingOut(inSeconds), 1.8);
    CHECK(errorsOf(right).empty());
    checkValues(right, "afterglow", {0.15, 0.15});

    const SceneReport perFrame = judgeShot(lampGoingOut([](double) { return 0.9; }), 1.8);
    CHECK(errorsOf(perFrame) == Kinds{Kind::AfterglowRate});
    checkValues(perFrame, "afterglow", {std::log(0.5) / std::log(0.9) / 30, std::log(0.5) / std::log(0.9) / 120});

    for (const float ground : {0.0f, 0.02f})
        CHECK(errorsOf(judgeShot(lampGoingOut(inSeconds, true, ground), 1.8)).contains(Kind::AfterglowStuck));
}

TEST_CASE("captures show a transition that counts frames", "[slow]") {
    const auto exposure = [](double stops, bool countsFrames) {
        return Shot{[=](vec2 pixel, double time, double step) {
            const double done = std::clamp((time - 0.3) / (countsFrames ? 18 * step : 0.6), 0.0, 1.0);
            return (0.05f + 0.15f * kit::noise(pixel / 20.0f, 1)) * float(std::exp2(stops * done));
        }};
    };
    for (const double stops : {2, -3}) {
        const SceneReport right = judgeShot(exposure(stops, false), 1.3);
        CHECK(errorsOf(right).empty());
        checkValues(right, "transition", {0.6, 0.6});
        checkValues(right, "afterglow", {});
    }
    CHECK(errorsOf(judgeShot(exposure(2, true), 1.3)) == Kinds{Kind::TransitionRate});
}

TEST_CASE("captures show a streak that is a frame long", "[slow]") {
    const std::vector<std::function<float(vec2)>> pictures{
        [](vec2 p) { return 0.02f + 0.8f * std::exp(-dot(p - vec2{10, 48}, p - vec2{10, 48}) / 8); },
        [](vec2 p) { return 0.05f + (std::abs(p.x - 10) < 3 && std::abs(p.y - 48) < 3 ? 0.8f : 0); },
        [](vec2 p) { return 0.05f + (std::abs(p.x - 15) < 14 ? 0.6f : 0); },
        [](vec2 p) { return 0.05f + 0.6f * kit::noise(floor(p / 5.0f), 3) * kit::noise(floor(p / 7.3f), 4); },
    };
    for (size_t i = 0; i < pictures.size(); ++i) {
        INFO("picture " << i);
        const SceneReport right = judgeShot(sliding(pictures[i], [](double) { return 1.0 / 20; }), 0.45);
        CHECK(errorsOf(right).empty());
        checkValues(right, "camera-blur", {18, 18});
        const Shot frameLong = sliding(pictures[i], [](double step) { return step; });
        CHECK(errorsOf(judgeShot(frameLong, 0.45)) == Kinds{Kind::BlurRate});
        if (i == 0)
            CHECK(errorsOf(judgeShot(frameLong, 0.45, 1, {.validate = {.blurPolicy = BlurPolicy::ShutterAngle}}))
                      .empty());
    }
}

}  // namespace lt::test
