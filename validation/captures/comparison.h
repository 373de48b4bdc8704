#pragma once

#include "validation/captures/blur_fit.h"

namespace lt {

/// All that is learnt from two captures. Its times are the slower one's.
struct Comparison {
    /// The one that argues most for a fault, of each effect.
    std::optional<EffectFit> afterglow, transition;
    BlurComparison blur;

    struct Unexplained {
        double from, to, worstTime;
        vec2 place;   ///< as fractions of the picture
        float share;  ///< of the picture, at its worst
    };
    std::vector<Unexplained> unexplained;
    std::vector<vec2> curve;  ///< seconds, and the mean difference in 8-bit steps
    double worstTime = 0;
    float changingShare = 0;  ///< of the picture, at some time
};

/// Compares the slower capture, between the two seconds, with the faster. Only some seconds are in memory at a time.
/// `width` is the picture's in whose pixels streaks are given.
Comparison compare(const Footage& slow, const Footage& fast, double offset, glm::dvec2 range, const TileMask& mask,
                   int width, float shutterTime, const Progress& progress);

}  // namespace lt
