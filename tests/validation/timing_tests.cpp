#include "base/files.h"
#include "tests/support/footage.h"
#include "validation/timing/timing.h"

namespace lt::test {

using Kind = FindingKind;

TEST_CASE("the shrine passes in seconds and fails in frames", "[slow]") {
    needOpenGl();
    Level level = open(assetPath("shrine/shrine.glb"));
    const auto check = [&](const Settings& settings, const std::vector<FrameRate>& rates) {
        SceneReport report{.settings = settings};
        checkTiming(level, Tracer{level}, report, {}, rates);
        return report;
    };
    CHECK(errorsOf(check({}, {{15}, {60}})).empty());

    // The blends take most of the frames, so from here on there is only the shortest, whose box has haze too.
    const auto scene = std::make_shared<Scene>(*level.scene);
    for (SceneBox& box : scene->sceneBoxes)
        if (box.look.transition > 1) box.look.transition = 0;
    level.scene = scene;
    const SceneReport report = check({}, standardRates());
    CHECK(errorsOf(report).empty());
    CHECK(std::ranges::count(report.findings, Kind::AfterglowSmear, &Finding::kind) == 1);
    checkValues(report, "afterglow", std::vector(6, 0.3));
    checkValues(report, "transition", std::vector(6, 1.0));
    checkValues(report, "camera-blur", std::vector(6, 16.0));
    checkValues(report, "bone-blur", std::vector(6, 16.0));
    CHECK(std::ranges::count(report.timing, "off", &Measurement::status) == 6);

    Settings settings{.render = {.timing = Timing::Frames}};
    CHECK(errorsOf(check(settings, {{15}, {60}})) == Kinds{Kind::AfterglowRate, Kind::TransitionRate, Kind::BlurRate});
    settings.validate.blurPolicy = BlurPolicy::ShutterAngle;
    CHECK(errorsOf(check(settings, {{15}, {60}})) == Kinds{Kind::AfterglowRate, Kind::TransitionRate});
    CHECK(errorsOf(check({.render = {.history = HistoryPrecision::EightBit}}, {{30}})).contains(Kind::AfterglowStuck));
}

}  // namespace lt::test
