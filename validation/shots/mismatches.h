#pragma once

#include "validation/shots/gains.h"

namespace lt {

/// An engine's light is wrong from this many times the truth, or this fraction of it: 2 stops.
constexpr float kMismatchFactor = 4;

/// The pictures and the reference, in the same units.
struct ShotComparison {
    const PosedLevel& posed;
    const Surfels& surfels;
    Gains gains;
    float reach = 0;  ///< how far the engine's cells may blur light
    float floor = 0;  ///< all fainter light is equally dark

    float truthOn(const Surfel& surfel) const { return gains(surfels.lightOn(surfel)); }
    /// Whether the reading would be wrong if that were the truth.
    bool isTooBright(float reading, float truth) const { return reading > kMismatchFactor * std::max(truth, floor); }
};

/// A surfel that is wrong even beside the air that is nearest to it in light.
struct Mismatch {
    const Surfel* surfel;
    float stops;   ///< against the truth on the surfel itself
    float excess;  ///< the light that it has too much or too little
};

/// The connected patches that are large enough for a player to notice, the largest first.
using MismatchPatches = std::vector<std::vector<Mismatch>>;
MismatchPatches findTooBright(const ShotComparison& comparison, const Progress& progress);
MismatchPatches findTooDark(const ShotComparison& comparison, const Progress& progress);

std::vector<vec3> surfelPointsOf(std::span<const Mismatch> mismatches);

inline float sizeOf(std::span<const Mismatch> patch) {
    float size = 0;
    for (const Mismatch& mismatch : patch) size += mismatch.surfel->size;
    return size;
}

}  // namespace lt
