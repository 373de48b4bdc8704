#include "validation/timing/curves.h"

#include <tuple>

namespace lt {
namespace {

constexpr float kDarkest = 2e-4f;          ///< under one 8-bit step of sRGB
constexpr float kMinWatchSeconds = 0.15f;  ///< seconds; a tile of a pan may look like a decay for less

/// From second differences, which a smooth curve has next to none of.
float noiseOf(const Series& series) {
    std::vector<float> bends{0};
    for (size_t i = 2; i < series.size(); ++i)
        bends.push_back(std::abs(series[i].y - 2 * series[i - 1].y + series[i - 2].y));
    std::ranges::sort(bends);
    return bends[bends.size() / 4] / 0.78f;  // the lower quartile of |N(0, 6)|
}

struct Fit {
    Decay decay;
    double misfit = kInfinity;  ///< root mean square, in the units of sqrt(value), as 8-bit pictures are spaced
};

double weightOf(vec2 sample, float scale) {
    return 1 / (4 * (std::max(sample.y, 0.0f) + 0.02 * scale));
}

/// Least squares for the amplitude and the floor, at each of many half-lives.
Fit fitDecay(std::span<const vec2> samples) {
    const float step = samples[1].x - samples[0].x;
    const auto fitAt = [&](double halfLife) {
        glm::dmat2 normal{0};
        glm::dvec2 right{0};
        double squares = 0;
        for (const vec2 sample : samples) {
            const glm::dvec2 basis{std::exp2((samples[0].x - sample.x) / halfLife), 1};
            const double weight = weightOf(sample, samples[0].y);
            normal += outerProduct(basis, basis) * weight;
            right += basis * (weight * sample.y);
            squares += weight * sample.y * sample.y;
        }
        const glm::dvec2 best = inverse(normal) * right;
        return Fit{{float(halfLife), float(best.x), float(best.y)},
                   std::sqrt(std::max(squares - dot(best, right), 0.0) / double(samples.size()))};
    };
    Fit best;
    for (double halfLife = 0.25 * step; halfLife < 4 * (samples.back().x - samples[0].x);) {
        if (const Fit fit = fitAt(halfLife); fit.misfit < best.misfit) best = fit;
        halfLife *= 1.3;
    }
    for (const double factor : {1.14, 1.07, 1.035, 1.017, 1.008, 1.004})
        for (const Fit& fit : {fitAt(best.decay.halfLife * factor), fitAt(best.decay.halfLife / factor)})
            if (fit.misfit < best.misfit) best = fit;
    return best;
}

/// The misfit of a fade that is linear in stops, and then stops.
double rampMisfit(std::span<const vec2> samples) {
    const float from = samples[0].y;
    const float to = samples.back().y;
    double least = kInfinity;
    for (float duration = samples[1].x - samples[0].x;
         to > kDarkest && duration < 1.1f * (samples.back().x - samples[0].x);) {
        double squares = 0;
        for (const vec2 sample : samples) {
            const double off =
                from * std::pow(to / from, std::min((sample.x - samples[0].x) / duration, 1.0f)) - sample.y;
            squares += weightOf(sample, from) * off * off;
        }
        least = std::min(least, std::sqrt(squares / double(samples.size())));
        duration *= 1.04f;
    }
    return least;
}

}  // namespace

std::optional<Decay> findDecay(const Series& series) {
    // A fall must stand well clear of the noise, and of the steps of a dark 8-bit picture.
    constexpr float kMinFallInNoises = 12;
    constexpr float kMinFall = 0.002f;
    // As fractions of the fall. They allow for rounding to 8 bits, and not for another shape of curve.
    constexpr double kMaxMisfit = 0.006;
    constexpr double kMaxUpperMisfit = 0.008;
    constexpr double kClearlyBetter = 0.7;  // the ratio of two models' misfits
    size_t peak = 0;
    size_t trough = 0;
    for (size_t i = 0, highest = 0; i < series.size(); ++i) {
        if (series[i].y >= series[highest].y) highest = i;
        if (series[highest].y - series[i].y > series[peak].y - series[trough].y)
            std::tie(peak, trough) = std::pair{highest, i};
    }
    const float noise = noiseOf(series);
    const float fall = series.empty() ? 0 : series[peak].y - series[trough].y;
    if (fall <= std::max(kMinFallInNoises * noise, kMinFall)) return {};

    // The source itself goes in one frame or a few; the glow is what is left after the steepest of them.
    size_t first = peak + 1;
    // A glow may also be cut off at its end, so that frame is looked for in the upper half of the fall.
    for (size_t i = first; i <= trough && series[i - 1].y > series[peak].y - fall / 2; ++i)
        if (series[i - 1].y - series[i].y > series[first - 1].y - series[first].y) first = i;
    size_t last = first;
    for (float lowest = series[first].y;
         last + 1 < series.size() && series[last + 1].y < lowest + 5 * noise + 0.01f * fall; ++last)
        lowest = std::min(lowest, series[last].y);

    for (int skips = 0; skips < 4 && first + 4 <= last; ++skips) {
        const float left = series[first].y - series[last].y;
        if (left < std::max(10 * noise, kMinFall)) break;
        // A history that stalls bends the tail, so failing the whole, its upper part is tried.
        size_t upper = first + 4;
        while (upper < last && series[upper].y - series[last].y > 0.25f * left) ++upper;
        const std::span all = std::span{series}.subspan(first, last + 1 - first);
        const Fit whole = fitDecay(all);
        const double scale = std::sqrt(series[first].y) - std::sqrt(std::max(series[last].y, 0.0f));
        const double allowed = 1.5 * noise / std::sqrt(std::max(series[last].y, 0.0f) + 0.02 * series[first].y);
        const bool endsShort = rampMisfit(all) < kClearlyBetter * whole.misfit;
        const float span = all.back().x - all[0].x;
        const auto holds = [&](const Fit& fit, double tolerance) {
            const Decay& d = fit.decay;
            const bool resolved =
                d.halfLife > 0.8f * (all[1].x - all[0].x) && d.halfLife < span / 1.2f && span > kMinWatchSeconds;
            return resolved && d.floor > -0.2f * d.amplitude && fit.misfit < tolerance * scale + allowed;
        };
        const bool hasUpperPart = series[first + 3].y - series[last].y > 0.25f * left;
        const bool isWhole = !endsShort && holds(whole, kMaxMisfit);
        if (const Fit fit = isWhole ? whole : fitDecay(all.first(upper + 1 - first));
            isWhole || (hasUpperPart && holds(fit, kMaxUpperMisfit)))
            return Decay{fit.decay.halfLife, fit.decay.amplitude, fit.decay.floor, first, last};
        for (const float start = series[first].y; first < last && series[first].y > start - 0.3f * left;) ++first;
    }
    return {};
}

std::optional<Ramp> findRamp(const Series& series) {
    constexpr float kMinStops = 0.33f;    // a smaller change is hardly seen
    constexpr float kMinCutStops = 0.1f;  // in one frame, and several times its neighbours'
    constexpr float kMinFrames = 2.5f;    // a shorter change cannot be told from a cut
    Series stops;
    for (const vec2 sample : series) stops.emplace_back(sample.x, std::log2(std::max(sample.y, kDarkest)));
    const float noise = noiseOf(stops);
    const auto stepAt = [&](size_t i) {
        return i > 0 && i < stops.size() ? std::abs(stops[i].y - stops[i - 1].y) : 0.0f;
    };
    const auto isCut = [&](size_t i) {
        return stepAt(i) > kMinCutStops && stepAt(i) > 3 * std::max(stepAt(i - 1), stepAt(i + 1));
    };

    std::optional<Ramp> best;
    float largest = std::max(kMinStops, 15 * noise);
    for (size_t first = 0; first + 3 < stops.size(); ++first) {
        for (const float sign : {-1.0f, 1.0f}) {
            size_t last = first;
            for (float farthest = sign * stops[first].y; last + 1 < stops.size() && !isCut(last + 1) &&
                                                         sign * stops[last + 1].y > farthest - 5 * noise - 0.01f;)
                farthest = std::max(farthest, sign * stops[++last].y);
            const float change = stops[last].y - stops[first].y;
            if (sign * change <= largest) continue;
            const auto timeAt = [&](float fraction) {
                size_t i = first + 1;
                while ((stops[i].y - stops[first].y) / change < fraction) ++i;
                return glm::mix(stops[i - 1].x, stops[i].x,
                                (stops[first].y + fraction * change - stops[i - 1].y) / (stops[i].y - stops[i - 1].y));
            };
            const float duration = (timeAt(0.9f) - timeAt(0.1f)) / 0.8f;
            const float begins = timeAt(0.1f) - 0.1f * duration;
            if (duration < kMinFrames * (stops[1].x - stops[0].x) || stops[last].x < timeAt(0.9f) + 0.12f * duration)
                continue;  // a cut, or it had not ended
            largest = sign * change;
            best = Ramp{duration, first, last};
            while (stops[best->first + 1].x <= begins) ++best->first;
        }
    }
    return best;
}

std::optional<float> timeToFall(const Series& series, float goal, float fractionLeft) {
    const auto halvings = [&](size_t i) {
        return -std::log2(std::max((series[i].y - goal) / (series[0].y - goal), 1e-6f));
    };
    const float wanted = -std::log2(fractionLeft);
    for (size_t i = 1; i < series.size(); ++i)
        if (halvings(i) >= wanted)
            return glm::mix(series[i - 1].x, series[i].x, (wanted - halvings(i - 1)) / (halvings(i) - halvings(i - 1)));
    return {};
}

std::optional<float> timeOfArrival(const Series& series) {
    size_t i = series.size() - 1;
    while (i > 0 && series[i].y == series.back().y) --i;
    if (i == 0) return {};
    const float pace = (series[i].y - series[i - 1].y) / (series[i].x - series[i - 1].x);
    return pace == 0 ? series[i + 1].x
                     : std::clamp(series[i].x + (series.back().y - series[i].y) / pace, series[i].x, series[i + 1].x);
}

std::vector<vec2> plotOf(std::span<const vec2> series, float from, float to) {
    constexpr size_t kMaxPoints = 120;
    std::vector<vec2> points;
    for (size_t i = 0; i < series.size() && from != to; i += series.size() / kMaxPoints + 1)
        points.emplace_back(series[i].x - series[0].x, (series[i].y - to) / (from - to));
    return points;
}

}  // namespace lt
