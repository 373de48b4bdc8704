#include "validation/timing/verdicts.h"

#include <fmt/format.h>
#include "base/assert.h"

namespace lt {
namespace {

/// A pixel is as fine as a streak can be measured.
constexpr double kStreakSlack = 1;

struct Point {
    std::string rate;
    double fps;
    double value;
};

bool differs(double a, double b, double tolerance, double slack) {
    return std::abs(a - b) > std::max(tolerance * std::min(a, b), slack);
}

/// Whether each value is one and the same number of frames, where no frame counts as longer than one at `minFps`.
bool countsFrames(const std::vector<Point>& points, double tolerance, double slack, double minFps = 0) {
    const Point& slowest = *std::ranges::min_element(points, {}, &Point::fps);
    return std::ranges::none_of(points, [&](const Point& p) {
        return differs(p.value, slowest.value * std::max(slowest.fps, minFps) / std::max(p.fps, minFps), tolerance,
                       2.5 * slack);
    });
}

std::string fixFor(const std::string& effect, const std::vector<Point>& points, bool perFrame, bool ours) {
    if (std::ranges::any_of(points, [](const Point& p) { return p.value == 0; }))
        return "It shows at one rate and not at another. Check the time step that it is given, and any threshold on "
               "it.";
    if (!perFrame) return "Check the time step that it is given.";
    const Point& tuned =
        *std::ranges::min_element(points, {}, [](const Point& p) { return std::abs(std::log(p.fps / 30)); });
    const std::string how = ours ? " Here, set render.timing=seconds." : "";
    if (effect == "afterglow")
        return fmt::format(
            "It keeps {:.3f} of its history each frame. Keep 2^(-step / {:.3g} s) instead, which is the same at {}.{}",
            std::exp2(-1 / (tuned.value * tuned.fps)), tuned.value, tuned.rate, how);
    if (effect == "transition")
        return fmt::format("It takes {:.0f} frames. Advance it by step / {:.3g} s instead, which is the same at {}.{}",
                           tuned.value * tuned.fps, tuned.value, tuned.rate, how);
    return fmt::format(
        "It follows the frame time. Scale the motion by a fixed shutter time over the step, or accept it with "
        "validate.blurPolicy.{}",
        how);
}

}  // namespace

void judge(const EffectMeasurements& measured, SceneReport& report) {
    LT_ASSERT(!measured.rates.empty());
    constexpr double kMinFrameTolerance = 0.3;  // naming the cause takes less precision than finding the fault
    report.timing.insert(report.timing.end(), measured.rates.begin(), measured.rates.end());
    const Measurement& first = measured.rates.front();
    const ValidateSettings& limits = report.settings.validate;
    const auto add = [&](FindingKind kind, bool isError, const std::string& message) {
        report.findings.push_back({.kind = kind,
                                   .isError = isError,
                                   .area = first.box,
                                   .position = measured.position,
                                   .message = message,
                                   .timing = {.effect = first.effect, .time = measured.time, .pixel = measured.pixel},
                                   .keys = {.subject = first.effect}});
        if (!first.box.empty()) report.findings.back().nodes = {first.box};
    };
    const std::string where = first.box.empty() ? "" : fmt::format(" in '{}'", first.box);
    if (measured.stuckSteps > 1)
        add(FindingKind::AfterglowStuck, true,
            fmt::format("The afterglow{} never fades out: at {} it stops {:.0f} 8-bit steps too bright, as each "
                        "frame's fade rounds to nothing. Keep its history in floats.",
                        where, measured.stuckRate, measured.stuckSteps));
    std::vector<Point> points;
    for (const Measurement& m : measured.rates)
        if (m.value) points.push_back({m.rate, m.fps, *m.value});
    if (points.empty()) return;

    const bool isBlur = first.unit == "px";
    const double slack = std::max(isBlur ? kStreakSlack : 0, measured.slack);
    const auto [least, most] = std::ranges::minmax(points, {}, &Point::value);
    const bool varies = differs(least.value, most.value, limits.rateTolerance, slack);
    const auto isOff = [&](double value) {
        return first.expected &&
               std::abs(value - *first.expected) > std::max(limits.rateTolerance * *first.expected, slack);
    };
    const double frameTolerance = std::max(2.0 * limits.rateTolerance, kMinFrameTolerance);
    const bool perFrame = varies && countsFrames(points, frameTolerance, slack);
    const bool isAllowed = isBlur && (limits.blurPolicy == BlurPolicy::CappedShutter
                                          ? varies && countsFrames(points, frameTolerance, slack, limits.referenceRate)
                                          : perFrame && limits.blurPolicy == BlurPolicy::ShutterAngle);
    if ((varies || isOff(least.value) || isOff(most.value)) && !isAllowed) {
        const std::string quantity = first.effect == "afterglow"    ? "The afterglow's half-life"
                                     : first.effect == "transition" ? "The transition"
                                     : first.effect == "bone-blur"  ? "The bone blur's streak"
                                                                    : "The camera blur's streak";
        add(isBlur                        ? FindingKind::BlurRate
            : first.effect == "afterglow" ? FindingKind::AfterglowRate
                                          : FindingKind::TransitionRate,
            true,
            fmt::format("{}{} is {:.3g} {} at {} and {:.3g} {} at {}{}. {}", quantity, where, most.value, first.unit,
                        most.rate, least.value, first.unit, least.rate,
                        first.expected ? fmt::format(", and should be {:.3g} {}", *first.expected, first.unit) : "",
                        fixFor(first.effect, points, perFrame, first.expected.has_value())));
        const double expected = first.expected.value_or(most.value);
        report.findings.back().timing.factor =
            float(std::max(most.value, expected) / std::max({std::min(least.value, expected), slack, 1e-3}));
    }
    constexpr double kSwing = 180;  // degrees a second
    if (first.effect == "afterglow" && measured.fieldOfView > 0 && kSwing * most.value > measured.fieldOfView / 4)
        add(FindingKind::AfterglowSmear, false,
            fmt::format("At 180 degrees a second the afterglow{} trails over {:.0f}% of the picture before it halves. "
                        "If that is not wanted, bring its half-life under {:.2g} s.",
                        where, 100 * kSwing * most.value / measured.fieldOfView, measured.fieldOfView / 4 / kSwing));
}

}  // namespace lt
