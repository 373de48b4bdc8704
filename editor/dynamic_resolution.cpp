#include "editor/dynamic_resolution.h"

#include <cmath>
#include <utility>

namespace lt::viewer {
namespace {

/// As a fraction of the full picture's.
double pixelsAt(int step) {
    return std::exp2(-step / 2.0);
}

}  // namespace

DynamicResolution::DynamicResolution(bool startsSmall) : step_{startsSmall ? kSteps * 3 / 4 : 0}, lastStep_{step_} {}

float DynamicResolution::scale() const {
    return float(std::sqrt(pixelsAt(step_)));
}

void DynamicResolution::add(double seconds) {
    // The median leaves out a frame that compiles a shader or makes its images.
    frames_.push_back(seconds);
    if (frames_.size() < 3) return;
    std::ranges::sort(frames_);
    seconds = std::exchange(frames_, {})[1];

    // Frames of two sizes tell the fixed part from the pixels'. It fades, so that a new view is measured again.
    constexpr double kKept = 0.99;
    const double pixels = pixelsAt(step_);
    if (step_ != lastStep_)
        fixedSeconds_ = seconds - pixels * (seconds - lastSeconds_) / (pixels - pixelsAt(lastStep_));
    fixedSeconds_ = std::clamp(kKept * fixedSeconds_, 0.0, seconds);
    lastStep_ = step_;
    lastSeconds_ = seconds;

    constexpr double kSlack = 1.05;
    const double allowed = std::max(kFrameSeconds, 1.5 * fixedSeconds_);
    if (step_ > 0 && fixedSeconds_ + (seconds - fixedSeconds_) * pixelsAt(-1) < allowed)
        --step_;
    else if (step_ < kSteps && seconds > kSlack * allowed)
        ++step_;
}

}  // namespace lt::viewer
