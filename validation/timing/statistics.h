#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

namespace lt {

/// 0 for no values.
template <class Value>
Value quantileOf(std::vector<Value> values, double fraction) {
    if (values.empty()) return 0;
    const auto at = values.begin() + std::min(ptrdiff_t(fraction * double(values.size())), std::ssize(values) - 1);
    std::ranges::nth_element(values, at);
    return *at;
}

inline float medianOf(std::vector<float> values) {
    return quantileOf(std::move(values), 0.5);
}

/// The mean of the middle half: as deaf to outliers as a median, and finer than the values' own steps.
inline float midMeanOf(std::vector<float> values) {
    if (values.empty()) return 0;
    const auto first = values.begin() + std::ssize(values) / 4;
    const auto last = values.end() - std::ssize(values) / 4;
    std::nth_element(values.begin(), first, values.end());
    std::nth_element(first, last, values.end());
    return std::accumulate(first, last, 0.0f) / float(last - first);
}

/// Where the parabola through three evenly spaced values turns, from the middle one.
inline float turningPoint(float before, float at, float after) {
    const float bend = before - 2 * at + after;
    return bend == 0 ? 0 : std::clamp((before - after) / (2 * bend), -0.5f, 0.5f);
}

}  // namespace lt
