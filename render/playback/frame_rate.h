#pragma once

#include <cmath>
#include <string>

namespace lt {

/// When a simulated game shows its frames.
struct FrameRate {
    double fps = 60;
    bool swings = false;   ///< between 15 and 60 fps, as Shadow of the Colossus did
    bool hitches = false;  ///< now and then a frame takes an eighth of a second

    bool operator==(const FrameRate&) const = default;
    std::string name() const { return swings ? "swinging" : std::to_string(std::lround(fps)) + " fps"; }

    /// The length of the frame that begins at `time`.
    double stepAt(double time) const {
        constexpr double kPeriod = 1.7;
        constexpr double kHitch = 0.125;
        if (hitches && std::fmod(time + 0.55, 0.9) < 0.04) return kHitch;
        return swings ? 1 / (37.5 + 22.5 * std::cos(6.283185307 * time / kPeriod)) : 1 / fps;
    }
};

}  // namespace lt
