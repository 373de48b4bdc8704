// The gains are those that bring most tiles within a stop. Three things keep the leaks from moving them. A tile that is
// far off counts no more than one that is a little off. Bright tiles count most, as a leak is small beside their light.
// And each room may have an even glow of its own, so that a faint source is not turned up to stand for its leak.
#include "validation/shots/gains.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/parallel.h"

namespace lt {
namespace {

/// The loss of a point that is all glow, so that the sources explain what they can.
constexpr float kGlowCost = 0.1f;

struct FitPoint {
    vec4 light{0}, direct{0};
    Reading reading;
    float weight = 0;
    AreaId area{};
};

FitPoint fitPointOf(const Surfels& surfels, const Tile& tile) {
    constexpr float kWellSeen = 64;  // pixels
    FitPoint point{.area = surfels.all[tile.surfels[0]].area};
    const float share = 1 / float(tile.surfels.size());
    for (const uint index : tile.surfels) {
        const Surfel& surfel = surfels.all[index];
        point.light += share * surfels.lightOn(surfel);
        point.direct += share * surfel.direct;
        point.reading.low += share * surfel.reading.low;
        point.reading.high += share * surfel.reading.high;
        point.weight = std::min(point.weight + float(surfel.pixels) / kWellSeen, 1.0f);
    }
    return point;
}

float quantileOf(std::vector<float> values, float fraction) {
    if (values.empty()) return 0;
    const auto nth = values.begin() + ptrdiff_t(fraction * float(values.size() - 1));
    std::ranges::nth_element(values, nth);
    return *nth;
}

/// Geman and McClure's loss, of the stops by which each point's reading is missed.
double lossWithGlow(std::span<const FitPoint> points, vec4 gains, float glow) {
    double loss = 0;
    for (const FitPoint& point : points) {
        const float fitted = dot(gains, point.light) + glow;
        if (glow > 0) loss += kGlowCost * point.weight * glow / fitted;
        const float nearest = std::clamp(fitted, point.reading.low, point.reading.high);
        if (fitted == nearest) continue;
        const float stops = std::min(fitted, nearest) > 0 ? std::log2(fitted / nearest) : 1000;
        loss += point.weight * stops * stops / (1 + stops * stops);
    }
    return loss;
}

/// The points are in the order of their areas.
double lossOf(std::span<const FitPoint> points, vec4 gains) {
    double loss = 0;
    while (!points.empty()) {
        const AreaId area = points[0].area;
        const std::span room{points.begin(), std::ranges::upper_bound(points, area, {}, &FitPoint::area)};
        points = points.subspan(room.size());
        std::vector<float> unexplained(room.size());
        std::ranges::transform(room, unexplained.begin(),
                               [&](const FitPoint& point) { return point.reading.low - dot(gains, point.light); });
        const float glow = area == AreaId::Exterior ? 0 : quantileOf(std::move(unexplained), 0.5f);
        const double plain = lossWithGlow(room, gains, 0);
        loss += glow > 0 ? std::min(plain, lossWithGlow(room, gains, glow)) : plain;
    }
    return loss;
}

/// By source, what it gives the places that it lights best.
vec4 brightLightOf(std::span<const FitPoint> points) {
    vec4 bright{0};
    for (int source = 0; source < 4; ++source) {
        std::vector<float> lights;
        for (const FitPoint& point : points)
            if (point.light[source] > 0) lights.push_back(point.light[source]);
        bright[source] = quantileOf(std::move(lights), 0.98f);
    }
    return bright;
}

/// Each source's gain if it were alone. The others add to its light, so the true one is no higher.
vec4 gainsAlone(std::span<const FitPoint> points, vec4 bright) {
    vec4 gains{0};
    for (int source = 0; source < 4; ++source) {
        std::vector<float> ratios;
        for (const FitPoint& point : points)
            if (point.light[source] > 0 && point.light[source] >= bright[source] / 2 && point.reading.low > 0)
                ratios.push_back(point.reading.low / point.light[source]);
        gains[source] = quantileOf(std::move(ratios), 0.5f);
    }
    return gains;
}

/// Tries each gain at steps from 10 stops under its value alone to 6 over, for pictures that clip. The sun and the sky
/// light much the same places, so it also tries handing light from one source to another.
vec4 descend(std::span<const FitPoint> points, vec4 gains, vec4 alone) {
    vec4 mean{0};
    for (const FitPoint& point : points) mean += point.weight * point.light;
    double least = lossOf(points, gains);
    const auto tryGains = [&](vec4 tried) {
        if (const double loss = lossOf(points, tried); loss < least) std::tie(gains, least) = std::pair{tried, loss};
    };
    const mat4 only{1};
    for (double before = kInfinity; least < 0.99 * before;) {
        before = least;
        for (int source = 0; source < 4; ++source) {
            if (alone[source] == 0) continue;
            const auto tryGain = [&](float gain) { tryGains(gains * (1.0f - only[source]) + gain * only[source]); };
            tryGain(0);
            for (int stops = -10; stops <= 6; ++stops) tryGain(std::ldexp(alone[source], stops));
            for (const float factor : {1.41f, 0.71f, 1.19f, 0.84f, 1.06f, 0.94f}) tryGain(gains[source] * factor);
            for (int other = 0; other < 4; ++other) {
                if (other == source || alone[other] == 0) continue;
                const vec4 handOver = only[other] * (mean[source] / mean[other]) - only[source];
                for (const float share : {0.5f, 0.25f, 0.1f}) tryGains(gains + handOver * (share * gains[source]));
            }
        }
    }
    return gains;
}

struct GainFit {
    vec4 gains;
    double loss;
};

GainFit bestFit(std::span<const FitPoint> points) {
    const vec4 alone = gainsAlone(points, brightLightOf(points));
    std::array<GainFit, 5> fits{};
    parallelFor(fits.size(), [&](size_t i) {
        const vec4 gains = descend(points, i < 4 ? alone * mat4{1}[int(i)] : alone / 4.0f, alone);
        fits[i] = {gains, lossOf(points, gains)};
    });
    return std::ranges::min(fits, {}, &GainFit::loss);
}

/// Halves each gain for as long as that costs no more than a room's glow would in its place. So a source whose light
/// the pictures do not tell from a leak's gets 0, however well its fitted gain has done.
vec4 leastGainsOf(std::span<const FitPoint> points, const GainFit& fit) {
    constexpr int kMaxHalvings = 10;
    vec4 least = fit.gains;
    for (int source = 0; source < 4; ++source) {
        double weight = 0;  // of the light that it gives
        for (const FitPoint& point : points)
            if (const float own = fit.gains[source] * point.light[source]; own > 0)
                weight += point.weight * own / dot(fit.gains, point.light);
        vec4 tried = fit.gains;
        for (int halving = 1; halving <= kMaxHalvings; ++halving) {
            tried[source] = halving < kMaxHalvings ? tried[source] / 2 : 0;
            if (lossOf(points, tried) > fit.loss + kGlowCost * weight) break;
            least[source] = tried[source];
        }
    }
    return least;
}

void checkRange(const Surfels& surfels, const std::filesystem::path& folder) {
    constexpr size_t kMinMeasured = 30;
    constexpr size_t kOneIn = 25;
    if (surfels.all.size() < kMinMeasured)
        throw InputError{folder, "its cameras see next to none of this level's surfaces; are they another level's?"};
    size_t measured = 0;
    size_t clipped = 0;
    for (const Surfel& surfel : surfels.all) {
        measured += size_t(surfel.reading.isMeasured());
        clipped += size_t(surfel.reading.high == kInfinity);
    }
    if (measured >= std::max(kMinMeasured, surfels.all.size() / kOneIn)) return;
    const bool isBright = 2 * clipped > surfels.all.size() - measured;
    throw InputError{folder,
                     fmt::format("the pictures are too {} to judge, as only {:.1f}% of what they show is neither "
                                 "black nor clipped; take them as EXR, or at a {} exposure",
                                 isBright ? "bright" : "dark", 100 * double(measured) / double(surfels.all.size()),
                                 isBright ? "lower" : "higher")};
}

}  // namespace

Gains fitGains(const Surfels& surfels, const Daylight& day, const std::filesystem::path& folder) {
    constexpr size_t kMaxPoints = 3000;
    checkRange(surfels, folder);
    std::vector<FitPoint> points;
    for (size_t i = 0; i < surfels.tiles.size(); i += surfels.tiles.size() / kMaxPoints + 1)
        points.push_back(fitPointOf(surfels, surfels.tiles[i]));
    std::ranges::stable_sort(points, {}, &FitPoint::area);
    const vec4 bright = brightLightOf(points);
    for (FitPoint& point : points) {
        const vec4 shares = min(point.light / max(bright, 1e-30f), 1.0f);
        point.weight *= std::sqrt(std::max(maxOf(vec3{shares}), shares.w));
    }
    const GainFit whole = bestFit(points);
    // An engine that bakes no bounce has right gains and too little light, which must not be taken for low gains.
    std::vector<FitPoint> unlit = points;
    for (FitPoint& point : unlit) point.light = {point.light[kSky], point.direct[kSun], point.direct[kLamps], 0};
    const GainFit unbounced = bestFit(unlit);
    Gains gains = unbounced.loss < whole.loss / 2 ? Gains{unbounced.gains, leastGainsOf(unlit, unbounced)}
                                                  : Gains{whole.gains, leastGainsOf(points, whole)};
    gains.white = gains(max(bright, vec4{luminance(day.skyColor), 0, 0, 0}));
    if (!(gains.white > 0))
        throw InputError{folder,
                         "no picture shows a surface that the level's sky, sun or lamps light, so their exposure "
                         "cannot be told; add a shot of a bright place"};
    return gains;
}

}  // namespace lt
