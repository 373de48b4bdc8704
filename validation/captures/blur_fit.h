#pragma once

#include "validation/captures/like_moments.h"

namespace lt {

struct BlurComparison {
    std::optional<EffectFit> fit;  ///< in pixels of a picture `width` wide
    bool isSame = false;           ///< a streak that follows the frame time would have shown, and did not
    std::string reason;            ///< why neither is so
};

/// Reads the whole frames round the `times` of the slower capture, which go up. A moment of it comes `offset` seconds
/// later in the faster. `shutterTime` settles what a lone bar leaves open.
BlurComparison compareBlur(const Footage& slow, const Footage& fast, double offset, const std::vector<double>& times,
                           const TileMask& mask, int width, float shutterTime, const Progress& progress);

}  // namespace lt
