#pragma once

#include <optional>
#include <span>
#include <vector>

#include "geometry/geometry.h"

namespace lt {

/// Linear brightness over time: x is seconds and y the value.
using Series = std::vector<vec2>;

/// value = floor + amplitude * 2^(-(time - start) / halfLife)
struct Decay {
    float halfLife = 0;
    float amplitude = 0;
    float floor = 0;
    size_t first = 0;  ///< the samples that belong to it
    size_t last = 0;
};

/// The largest fall of the series, if it dies away by halves. A cut and something passing by do not.
std::optional<Decay> findDecay(const Series& series);

struct Ramp {
    float duration = 0;  ///< the time from 10% to 90% of the change in stops, over 0.8
    size_t first = 0;
    size_t last = 0;
};

/// The largest gradual change of the series, of a third of a stop or more. Cuts are left out.
std::optional<Ramp> findRamp(const Series& series);

/// When a series that is free of noise first gets to a fraction of the way from its first value to `goal`, between
/// samples as an exponential would.
std::optional<float> timeToFall(const Series& series, float goal, float fractionLeft);

/// When such a series gets to its last value, going on from the two samples before. Nothing if it has no two.
std::optional<float> timeOfArrival(const Series& series);

/// At most 120 points, with time from 0 and values from 1 at `from` to 0 at `to`.
std::vector<vec2> plotOf(std::span<const vec2> series, float from, float to);

}  // namespace lt
