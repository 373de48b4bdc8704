// Captures whose frames are made by formulas, with known answers.
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfOutputFile.h>
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/random.h"
#include "tests/support/footage.h"
#include "tests/support/system.h"
#include "validation/footage/footage.h"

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

/// Rectangles of many greys, without end.
float rubble(vec2 p) {
    const auto greyAt = [&](float side) {
        return unitFloat(
            hashBits(uint(int(std::floor(p.x / side)) * 7919 + int(std::floor(p.y / side)) * 104729 + int(side))));
    };
    return 0.03f + 0.5f * greyAt(9) * greyAt(14.3f);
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

/// The camera walks on, so the picture grows from its middle and drifts aside. `exposure` gives stops.
Shot walking(const std::function<double(double time, double step)>& exposure) {
    return [=](vec2 pixel, double time, double step) {
        const vec2 at = (pixel - vec2{96, 48}) * float(std::exp(-0.25 * time)) + vec2{20 * time, 0};
        return (0.05f + 0.2f * kit::noise(at / 11.0f, 1) * kit::noise(at / 29.0f, 2)) *
               float(std::exp2(exposure(time, step)));
    };
}

/// Between the two seconds, as H.264 with grain and a HUD.
std::string record(const Shot& shot, int fps, glm::dvec2 seconds, const std::string& filters = "null", int quality = 23,
                   const char* name = "shot.mp4") {
    const std::filesystem::path file = scratch(name);
    VideoWriter video{
        file, {192, 96}, fps, fmt::format("noise=alls=3:allf=t:all_seed={},{},{}", fps, kHud, filters), quality};
    for (int k = int(seconds.x * fps); k < seconds.y * fps; ++k) {
        Image frame{192, 96};
        for (int i = 0; i < frame.width * frame.height; ++i)
            std::fill_n(&frame.channels[4 * i], 4,
                        uint8_t(std::lround(
                            srgbSteps(shot(ivec2{i % frame.width, i / frame.width}, double(k) / fps, 1.0 / fps)))));
        video.add(frame);
    }
    return file.string();
}

/// `options` are FFmpeg's.
std::string converted(const std::string& video, const std::string& options, const char* name = "converted.mp4") {
    const std::string file = scratch(name).string();
    REQUIRE(runShell(fmt::format("ffmpeg -nostdin -v error -i '{}' {} '{}'", video, options, file)) == 0);
    return file;
}

/// It rises by 1.5 stops from 2.5 s on, by 12% of what is left in each frame, or in each 30th of a second.
Shot easing(bool countsFrames) {
    return walking([=](double time, double step) {
        return 1.5 * (1 - std::pow(0.88, std::max(time - 2.5, 0.0) / (countsFrames ? step : 1.0 / 30)));
    });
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
        rubble,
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

TEST_CASE("videos of a walk may start seconds apart and differ in size and quality", "[slow]") {
    const std::string slow = record(easing(false), 30, {0, 4.2}, "scale=384:192", 18);
    const SceneReport right = judged({{slow, record(easing(false), 60, {2, 4.2}, "null", 28, "shot.mkv")}});
    CHECK(errorsOf(right).empty());
    CHECK_THAT(right.captures[1].offset, within(-2, 0.02));
    CHECK((right.captures[0].fps == 30 && right.captures[1].fps == 60));

    CaptureRequest request{{slow, record(easing(true), 60, {2, 4.2})}};
    const SceneReport faulty = judged(request);
    CHECK(errorsOf(faulty) == Kinds{Kind::TransitionRate});
    checkValues(faulty, "transition",
                {3 / 30.0 / -std::log(0.88), 3 / 60.0 / -std::log(0.88)});  // three time constants
    CHECK_THAT(faulty.differences.at(0).worstTime, within(2.5 + std::log(2) / 30 / -std::log(0.88), 0.1));
    CHECK(fitsSchema(reportJson({{faulty}}), "report"));
    CHECK(has(reportHtml({{faulty}}), "lighttight view --capture="));
    // The fault is in neither this effect nor this range.
    request.transition = false;
    CHECK(has(refusal([&] { judged(request); }), "nothing to measure"));
    request.transition = true;
    request.range = {2, 2.45};
    CHECK(judged(request).findings.empty());
}

TEST_CASE("an exposure is found under a sky that it does not change", "[slow]") {
    const Shot ground = easing(true);
    const Shot shot = [&](vec2 pixel, double time, double step) {
        return pixel.y < 60 ? 0.2f : ground(pixel, time, step) * (0.6f + rubble(pixel + vec2{20 * time, 0}));
    };
    CHECK(errorsOf(judged({{record(shot, 30, {2, 4}), record(shot, 60, {2, 4})}})) == Kinds{Kind::TransitionRate});
}

TEST_CASE("a trail behind a moving camera is an afterglow and no blur", "[slow]") {
    const auto trailed = [](bool countsFrames) {
        return Shot{[=, history = std::vector<float>(size_t{192} * 96)](vec2 pixel, double time, double step) mutable {
            const float now = rubble((pixel + vec2{150 * time, 0}) / 2.5f);
            float& old = history[size_t(pixel.y * 192 + pixel.x)];
            return old = glm::mix(now, old, time == 0 ? 0 : float(std::pow(0.9, countsFrames ? 1 : 30 * step)));
        }};
    };
    const std::string slow = record(trailed(false), 30, {0, 2});
    const SceneReport faulty = judged({{slow, record(trailed(true), 90, {0, 2})}});
    CHECK(errorsOf(faulty) == Kinds{Kind::AfterglowRate});
    CHECK(errorsOf(judged({{slow, record(trailed(false), 90, {0, 2})}})).empty());
}

TEST_CASE("a HUD hides no streak and a capped shutter has its policy", "[slow]") {
    const Shot capped = sliding(rubble, [](double step) { return std::min(step, 1.0 / 30); });
    const CaptureRequest request{
        {record(capped, 20, {0, 0.8}), record(capped, 30, {0, 0.8}), record(capped, 60, {0, 0.8})}};
    const SceneReport report = judged(request);
    CHECK(errorsOf(report) == Kinds{Kind::BlurRate});
    checkValues(report, "camera-blur", {12, 12, 6});
    CHECK(errorsOf(judged(request, {.validate = {.blurPolicy = BlurPolicy::CappedShutter}})).empty());
    CHECK(!errorsOf(judged(request, {.validate = {.blurPolicy = BlurPolicy::CappedShutter, .referenceRate = 60}}))
               .empty());
}

TEST_CASE("repeated frames give the game's rate and dropped ones are named", "[slow]") {
    const Shot pan = sliding(rubble, [](double) { return 1.0 / 30; });
    SceneReport report;
    const std::vector<std::string> warnings =
        checkCaptures({{record(pan, 24, {0, 1}, "fps=60"), record(pan, 60, {0, 1}, "select='not(eq(n,30))'")}}, report);
    CHECK_THAT(report.captures[0].fps, withinFraction(24, 0.03));
    CHECK(errorsOf(report).empty());
    CHECK((warnings.size() == 2 && has(warnings[0], "repeat") && has(warnings[1], "dropped at 0.500 s")));
}

TEST_CASE("a glow that is cut off or gone at one rate is a fault", "[slow]") {
    const SceneReport gone =
        judgeShot(lampGoingOut([](double step) { return step < 0.01 ? 0 : std::exp2(-step / 0.15); }), 1.5);
    CHECK(errorsOf(gone) == Kinds{Kind::AfterglowRate});
    checkValues(gone, "afterglow", {0.15, 0});
    const Shot cutOff = [](vec2 pixel, double time, double step) {
        const double glow = 0.8 * std::pow(0.96, std::max(time - 0.3, 0.0) / step);
        return distance(pixel, {80, 50}) < 30 && time > 0.1 && glow > 0.1 ? float(glow) : 0.0f;
    };
    checkValues(judgeShot(cutOff, 2.4, 0), "afterglow", {0.566, 0.142});
}

TEST_CASE("a difference with no known cause is told with its time and place and can be masked", "[slow]") {
    const Shot pan = sliding(rubble, [](double) { return 1.0 / 30; });
    const Shot flashing = [&](vec2 pixel, double time, double step) {
        return step < 0.02 && std::abs(time - 0.8) < 0.15 && distance(pixel, {50, 40}) < 9 ? 0.95f
                                                                                           : pan(pixel, time, step);
    };
    CaptureRequest request{{record(flashing, 30, {0, 1.3}), record(flashing, 60, {0, 1.3})}};
    const SceneReport report = judged(request);
    REQUIRE(kindsOf(report.findings) == std::vector{Kind::Unexplained});
    CHECK((!report.findings[0].isError && distance(report.findings[0].timing.pixel, {50, 40}) < 9));
    CHECK_THAT(report.findings[0].timing.time.value_or(0), within(0.8, 0.15));
    request.masks = {"38,28,24,24"};
    CHECK(judged(request).findings.empty());
}

TEST_CASE("captures that cannot be judged are refused", "[slow]") {
    const auto refusalOf = [](const std::vector<std::string>& captures) {
        return refusal([&] { judged({captures}); });
    };
    const Shot still = [](vec2 pixel, double, double) { return rubble(pixel); };
    CHECK(has(refusalOf({film(still, 30, 0.5), film(still, 60, 0.5)}), "nothing to measure"));
    const auto pan = [](vec2 from, float wobble) {
        return Shot{[=](vec2 pixel, double time, double) {
            return rubble((pixel + from + vec2{90 * time, wobble * std::sin(9 * time)}) / 2.0f);
        }};
    };
    const std::string video = record(pan({0, 0}, 0), 30, {0, 1.5});
    CHECK(has(refusalOf({video, video}), "compares nothing"));
    CHECK(has(refusalOf({video, record(pan({0, 900}, 0), 60, {0, 1.5})}), "one shot"));
    CHECK(has(refusalOf({video, record(pan({0, 0}, 3), 60, {0, 1.5})}), "too unsteady"));

    const std::filesystem::path cut = scratch("cut.mp4");
    writeFileAtomically(cut, readFile(video).substr(0, 3000));
    CHECK(has(refusalOf({cut.string()}), "not a whole video"));
    const std::string frames = film(still, 30, 0.5);
    const std::filesystem::path folder = frames.substr(0, frames.rfind('@'));
    writePng(folder / "shot_5.png", Image{8, 8});
    CHECK(has(refusalOf({frames}), "8x8"));
    CHECK(has(refusalOf({folder.string()}), "frames@30"));
}

TEST_CASE("a video is turned and stretched as it says and may have any width and HDR", "[slow]") {
    const Shot still = [](vec2 pixel, double, double) { return rubble(pixel / 3.0f); };
    const std::string plain = record(still, 30, {0, 0.2}, "format=gray", 5);
    const auto tilesOf = [](const std::string& file) {
        const Picture picture = openCapture(file)->pictureAt(0.1);
        CHECK_THAT(picture.size().x / double(picture.size().y), withinFraction(2, 0.01));
        return codesOf(picture.luma({48, 24})).values;
    };
    const std::vector<float> expected = tilesOf(plain);
    const auto stepsOff = [&](const std::string& file) {
        const std::vector<float> tiles = tilesOf(file);
        return std::transform_reduce(tiles.begin(), tiles.end(), expected.begin(), 0.0f, std::plus{},
                                     [](float a, float b) { return std::abs(a - b); }) /
               float(tiles.size());
    };
    const std::string sideways = converted(plain, "-vf transpose=clock -crf 5");
    CHECK(stepsOff(converted(sideways, "-c copy -metadata:s:v rotate=90")) < 2);
    CHECK(stepsOff(converted(sideways, "-c copy -metadata:s:v rotate=270")) > 10);
    CHECK(stepsOff(converted(plain, "-vf scale=144:96,setsar=4/3 -crf 5")) < 2);
    CHECK(stepsOff(converted(plain, "-vf scale=386:192,setsar=1 -crf 5")) < 2);
    for (const char* curve : {"smpte2084", "arib-std-b67"}) {
        const std::string hdr = converted(
            plain,
            fmt::format(
                "-vf format=gbrp,zscale=tin=iec61966-2-1:pin=bt709:t={}:p=bt2020:m=bt2020nc:r=tv:npl=203:agamma=0,"
                "format=yuv420p10le -crf 5",
                curve));
        CHECK(stepsOff(hdr) < 3);
        CHECK(stepsOff(converted(hdr, "-vf setparams=color_trc=bt709 -color_trc bt709 -crf 5")) > 2 * stepsOff(hdr));
    }
}

TEST_CASE("a video gives the same frame whether it is played or sought", "[slow]") {
    const std::string pan = record(sliding(rubble, [](double) { return 0.0; }), 30, {0, 1});
    for (const char* name : {"pan.mp4", "pan.mkv", "pan.ts"}) {
        const std::unique_ptr<FrameReader> reader = openCapture(converted(pan, "-g 10", name));
        std::vector<std::pair<double, std::vector<float>>> played;
        while (const std::optional<double> time = reader->next())
            played.emplace_back(*time, reader->picture().luma({16, 8}).values);
        REQUIRE(played.size() == 30);
        for (const size_t frame : {25, 26, 29, 13, 0})
            CHECK(reader->pictureAt(played[frame].first).luma({16, 8}).values == played[frame].second);
    }
}

TEST_CASE("a video that is cut off is never a pass", "[slow]") {
    const std::string slow = record(easing(false), 30, {2, 4});
    const std::string fast = record(easing(false), 60, {2, 4});
    for (const auto& [name, options] : {std::pair{"whole.mkv", "-c copy"},
                                        {"whole.webm", "-c:v libvpx -deadline realtime -b:v 1M"},
                                        {"whole.ts", "-c copy"},
                                        {"whole.mp4", "-c copy -movflags faststart"}}) {
        INFO(name);
        const std::string whole = converted(fast, options, name);
        CHECK(errorsOf(judged({{slow, whole}})).empty());
        const std::string bytes = readFile(whole);
        for (const size_t size : {bytes.size() * 3 / 4 | 1, bytes.size() * 3 / 4 / 188 * 188}) {
            writeFileAtomically(whole, bytes.substr(0, size));
            CHECK(has(refusal([&] { judged({{slow, whole}}); }), "cut off"));
        }
    }
    const std::string avi = converted(fast, "-c:v mjpeg -q:v 3", "whole.avi");
    CHECK(errorsOf(judged({{slow, avi}})).empty());
    const std::string chunks = readFile(avi);
    writeFileAtomically(avi, chunks.substr(0, chunks.find("00dc", chunks.size() * 3 / 4)));
    CHECK(has(refusal([&] { judged({{slow, avi}}); }), "cut off"));
    // A recorder that dies between two frames leaves a file with no flaw in it.
    CaptureRequest request{{slow, converted(fast, "-t 1.4 -live 1", "live.mkv")}};
    CHECK(has(refusal([&] { judged(request); }), "may be cut off"));
    request.range.y = 1.4;
    CHECK(errorsOf(judged(request)).empty());
    CHECK(errorsOf(judged({{slow, converted(fast, "-t 1.4", "short.mkv")}})).empty());
}

TEST_CASE("an exposure fault is no afterglow at variable rates or under unequal compression", "[slow]") {
    const auto video = [](const std::string& name) { return fixture("captures/" + name).string(); };
    for (const CaptureRequest& request :
         {CaptureRequest{{video("walk-30.mp4"), video("walk-60-crf24.mkv")}},
          CaptureRequest{{video("exposure-variable-slow.mp4"), video("exposure-variable-fast.mp4")}}})
        CHECK(errorsOf(judged(request)) == Kinds{Kind::TransitionRate});
}

TEST_CASE("an ease's tail at a far lower rate is no afterglow", "[slow]") {
    const std::string fast = record(easing(true), 144, {2, 4.5}, "null", 18);
    CHECK(errorsOf(judged({{record(easing(true), 20, {2, 4.5}, "null", 28), fast}})) == Kinds{Kind::TransitionRate});
}

TEST_CASE("an exposure is timed in HDR that is far brighter than white", "[slow]") {
    const auto bright = [](bool countsFrames, int fps) {
        return converted(record(easing(countsFrames), fps, {2, 4}),
                         "-vf format=gbrp,zscale=tin=iec61966-2-1:pin=bt709:t=smpte2084:p=bt2020:m=bt2020nc:r=tv:"
                         "npl=4000,format=yuv420p10le -crf 15");
    };
    const std::string slow = bright(false, 30);
    CHECK(errorsOf(judged({{slow, bright(true, 60)}})) == Kinds{Kind::TransitionRate});
    CHECK(errorsOf(judged({{slow, bright(false, 60)}})).empty());
}

TEST_CASE("a wide HUD does not shorten a streak", "[slow]") {
    const Shot pan = sliding(rubble, [](double) { return 1.0 / 20; });
    const Shot panels = [&](vec2 pixel, double time, double step) {
        return pixel.x < 40 ? 0.01f : pixel.y > 76 && pixel.x < 180 ? 0.9f : pan(pixel, time, step);
    };
    checkValues(judgeShot(panels, 0.45), "camera-blur", {18, 18});
    const Shot lettering = [&](vec2 pixel, double time, double step) {
        const bool isInk = pixel.y > 80 && hashBits(uint(pixel.x / 2) + 100 * uint(pixel.y / 2)) % 2 == 0;
        return isInk ? 1 : pan(pixel, time, step);
    };
    checkValues(judgeShot(lettering, 0.45), "camera-blur", {18, 18});
}

TEST_CASE("a variable rate and a codec's held fade drop no frames and a held pan does", "[slow]") {
    const auto droppedIn = [](const std::string& file) { return Footage{file, 1e9, {}, {}}.facts.dropped; };
    const Shot pan = sliding(rubble, [](double) { return 0.0; });
    CHECK(droppedIn(record(pan, 120, {0, 1}, "select='lt(random(0),0.4)'")).empty());
    const Shot fade = [](vec2 pixel, double time, double) {
        return rubble(pixel) * float(std::exp2(-2.5 * (1 - std::exp(-2 * time))));
    };
    CHECK(droppedIn(record(fade, 144, {0, 1.5}, "null", 30)).empty());
    const std::vector<double> dropped = droppedIn(record(pan, 60, {0, 1}, "select='not(eq(n,30))',fps=60"));
    REQUIRE(dropped.size() == 1);
    CHECK_THAT(dropped[0], within(0.5, 0.02));
}

TEST_CASE("an EXR is read in DWAA with Blender's layers") {
    const std::filesystem::path path = scratch("layers.exr");
    Imf::Header header{32, 16};
    header.compression() = Imf::DWAA_COMPRESSION;
    Imf::FrameBuffer buffer;
    std::map<std::string, std::vector<float>> planes;
    for (const auto& [name, value] : {std::pair{"ViewLayer.AO.G", 9.0f},
                                      {"ViewLayer.Combined.R", 2.0f},
                                      {"ViewLayer.Combined.G", 0.5f},
                                      {"ViewLayer.Combined.B", 0.1f}}) {
        header.channels().insert(name, Imf::Channel{Imf::FLOAT});
        planes[name].assign(size_t{32} * 16, value);
        buffer.insert(name, Imf::Slice::Make(Imf::FLOAT, planes[name].data(), header.dataWindow()));
    }
    {
        Imf::OutputFile file{path.string().c_str(), header};
        file.setFrameBuffer(buffer);
        file.writePixels(16);
    }
    const FloatImage image = readExr(path);
    CHECK(distance(vec3{image.at(9, 9)[0], image.at(9, 9)[1], image.at(9, 9)[2]}, {2, 0.5f, 0.1f}) < 0.02f);
    writeFileAtomically(path, readFile(path).substr(0, 200));
    CHECK(has(refusal([&] { readExr(path); }), "not a whole EXR"));
}

}  // namespace lt::test
