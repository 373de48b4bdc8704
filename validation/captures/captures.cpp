#include "validation/captures/captures.h"

#include <fmt/core.h>

#include <deque>

#include "base/error.h"
#include "base/parallel.h"
#include "validation/timing/curves.h"
#include "validation/timing/streaks.h"
#include "validation/timing/verdicts.h"

namespace lt {
namespace {

constexpr ivec2 kTiles{16, 12};
constexpr size_t kTileCount = size_t(kTiles.x) * kTiles.y;

/// All that is kept of a capture's frames.
struct FrameStats {
    const Capture* capture;
    std::vector<Series> tiles{kTileCount};
    Series whole;  ///< the geometric mean of the tiles, which an exposure moves evenly
    StreakFinder streaks;
    std::vector<std::optional<Decay>> decays{kTileCount};

    Measurement measurement(const char* effect, const char* unit) const {
        return {.effect = effect,
                .rate = fmt::format("{:g} fps", capture->fps),
                .fps = capture->fps,
                .unit = unit,
                .status = "not found"};
    }
};

void addTiles(const Luma& frame, float time, FrameStats& stats) {
    std::vector<glm::dvec2> sums(kTileCount);
    for (int y = 0; y < frame.size.y; ++y)
        for (int x = 0; x < frame.size.x; ++x)
            sums[y * kTiles.y / frame.size.y * kTiles.x + x * kTiles.x / frame.size.x] +=
                glm::dvec2{frame.at({x, y}), 1};
    double stops = 0;
    for (size_t t = 0; t < kTileCount; ++t)
        stops += std::log2(std::max(stats.tiles[t].emplace_back(time, sums[t].x / std::max(sums[t].y, 1.0)).y, 1e-3f));
    stats.whole.emplace_back(time, std::exp2(stops / kTileCount));
}

FrameStats statsOf(const Capture& capture, std::optional<ivec2>& size, const Progress& progress) {
    constexpr size_t kMaxMotionSamples = 48;
    FrameStats stats{&capture};
    const size_t count = capture.frames.size();
    const size_t stride =
        std::clamp<size_t>(std::lround(capture.fps / 30), 1, count / 6 + 1);  // motion shows over a 30th of a second
    std::deque<Luma> recent;
    for (size_t i = 0; i < count; ++i) {
        report(progress, "reading frames", float(i) / float(count));
        Luma frame{readLinearImage(capture.frames[i])};
        if (frame.size != size.value_or(frame.size))
            throw InputError{
                capture.frames[i],
                fmt::format("it is {}x{}, and the frames before it are {}x{}; record every capture at one size",
                            frame.size.x, frame.size.y, size.value_or(frame.size).x, size.value_or(frame.size).y)};
        size = frame.size;
        addTiles(frame, float(double(i) / capture.fps), stats);
        if (i % stride != 0) continue;
        recent.push_back(std::move(frame));
        if (recent.size() > 3) recent.pop_front();
        if (recent.size() == 3 && i / stride % (count / stride / kMaxMotionSamples + 1) == 0)
            stats.streaks.add(recent[0], recent[1], recent[2], float(double(stride) / capture.fps), i - stride);
    }
    parallelFor(kTileCount, [&](size_t t) { stats.decays[t] = findDecay(stats.tiles[t]); });
    if (stats.streaks.result())  // a soft edge that leaves a tile looks like a very short decay
        for (std::optional<Decay>& decay : stats.decays)
            if (decay && decay->halfLife * capture.fps < 2) decay.reset();
    return stats;
}

Image stillOf(const Capture& capture, size_t frame) {
    constexpr int kWidth = 320;
    const FloatImage whole = readLinearImage(capture.frames[std::min(frame, capture.frames.size() - 1)]);
    const int stride = whole.width / kWidth + 1;
    Image still{std::max(whole.width / stride, 1), std::max(whole.height / stride, 1)};
    for (int i = 0; i < still.width * still.height * 4; ++i)
        still.channels[i] = i % 4 == 3 ? 255
                                       : uint8_t(std::lround(srgbSteps(whole.at(i / 4 % still.width * stride,
                                                                                i / 4 / still.width * stride)[i % 4])));
    return still;
}

/// The tile whose half-life is the median, by amplitude.
std::optional<size_t> typicalDecay(const FrameStats& stats) {
    std::vector<std::tuple<float, float, size_t>> found;
    float total = 0;
    for (size_t t = 0; t < kTileCount; ++t) {
        if (const std::optional<Decay>& decay = stats.decays[t]) {
            found.emplace_back(decay->halfLife, decay->amplitude, t);
            total += decay->amplitude;
        }
    }
    std::ranges::sort(found);
    float left = total / 2;
    for (const auto& [halfLife, amplitude, tile] : found) {
        left -= amplitude;
        if (left <= 0) return tile;
    }
    return {};
}

float meanOf(std::span<const vec2> samples) {
    float sum = 0;
    for (const vec2 sample : samples) sum += sample.y;
    return sum / float(samples.size());
}

/// A glow is stuck if it has come to rest above what its tile showed before it, or shows in the end at another rate.
float stuckSteps(const FrameStats& stats, const std::vector<FrameStats>& all) {
    const auto endOf = [](const Series& series, const Decay& decay) {
        return std::span{series}.first(decay.last + 1).last((decay.last - decay.first) / 8 + 2);
    };
    std::vector<float> steps;
    for (size_t t = 0; t < kTileCount; ++t) {
        const std::optional<Decay>& decay = stats.decays[t];
        if (!decay) continue;
        const Series& series = stats.tiles[t];
        const std::span end = endOf(series, *decay);
        const float rest = meanOf(end);
        const float unfinished = decay->amplitude * std::exp2((series[decay->first].x - end[0].x) / decay->halfLife);
        const float before = meanOf(std::span{series}.first(decay->last + 1).last(2 * end.size()).first(end.size()));
        const bool hasStopped =
            srgbSteps(before) - srgbSteps(rest) < 0.25f * (srgbSteps(rest + unfinished) - srgbSteps(rest));
        float truth = meanOf(std::span{series}.first(std::min<size_t>(decay->first, 2)));
        for (const FrameStats& other : all)
            if (const std::optional<Decay>& theirs = other.decays[t])
                truth = std::min(truth, meanOf(endOf(other.tiles[t], *theirs)));
        steps.push_back(srgbSteps(rest - (hasStopped ? 0 : 1.5f * unfinished)) - srgbSteps(truth) -
                        0.5f);  // half a step is the frames' own rounding
    }
    std::ranges::sort(steps);
    return steps.empty() ? 0 : steps[steps.size() * 3 / 4];
}

/// A fall that ends short is an exposure, and no glow, if most of the picture makes it and ends alike at every rate.
void dropExposures(std::vector<FrameStats>& allStats) {
    const auto restOf = [](const FrameStats& stats, size_t t) {
        const std::optional<Decay>& decay = stats.decays[t];
        return decay ? std::optional{srgbSteps(stats.tiles[t][decay->last].y)} : std::nullopt;
    };
    std::vector<size_t> exposed(allStats.size());
    for (size_t d = 0; d < allStats.size(); ++d) {
        for (size_t t = 0; t < kTileCount; ++t) {
            const float rest = restOf(allStats[d], t).value_or(0);
            const auto agrees = [&](const FrameStats& other) {
                return std::abs(restOf(other, t).value_or(rest) - rest) < 2;
            };
            exposed[d] +=
                size_t(allStats[d].decays[t].value_or(Decay{}).endsShort && std::ranges::all_of(allStats, agrees));
        }
    }
    for (size_t d = 0; d < allStats.size(); ++d)
        if (3 * exposed[d] > kTileCount) std::ranges::fill(allStats[d].decays, std::nullopt);
}

EffectMeasurements afterglowOf(const std::vector<FrameStats>& allStats) {
    EffectMeasurements measured;
    std::optional<float> shownAt;
    for (const FrameStats& stats : allStats) {
        Measurement& m = measured.rates.emplace_back(stats.measurement("afterglow", "s"));
        const auto tile = typicalDecay(stats);
        if (!tile) continue;
        const Decay decay = stats.decays[*tile].value_or(Decay{});
        m.value = decay.halfLife;
        m.curve = plotOf(std::span{stats.tiles[*tile]}.subspan(decay.first, decay.last + 1 - decay.first),
                         decay.floor + decay.amplitude, decay.floor);
        shownAt = shownAt.value_or(decay.halfLife);
        m.still = stillOf(*stats.capture, decay.first + std::lround(*shownAt * m.fps));
        if (const float steps = stuckSteps(stats, allStats); steps > measured.stuckSteps)
            std::tie(measured.stuckSteps, measured.stuckRate) = std::pair{steps, m.rate};
    }
    return measured;
}

/// Whether most of the picture changes the same way, as under an exposure, and no afterglow explains it.
bool isExposure(const FrameStats& stats, const Ramp& ramp) {
    constexpr float kMinAlike = 0.3f;  // of the mean change: the tone curve holds bright tiles back
    constexpr float kSameHalfLife = 0.2f;
    const float change = std::log2(stats.whole[ramp.last].y / stats.whole[ramp.first].y);
    size_t alike = 0;
    size_t glowing = 0;
    for (size_t t = 0; t < kTileCount; ++t) {
        const Series& tile = stats.tiles[t];
        alike += size_t(std::log2(std::max(tile[ramp.last].y, 1e-3f) / std::max(tile[ramp.first].y, 1e-3f)) / change >
                        kMinAlike);
        const std::optional<Decay>& decay = stats.decays[t];
        if (decay) {  // a glow builds up as it fades: by halves
            Series mirrored{tile.begin() + ptrdiff_t(ramp.first), tile.begin() + ptrdiff_t(ramp.last) + 1};
            for (vec2& sample : mirrored) sample.y = tile[ramp.last].y - sample.y;
            const auto rise = change > 0 ? findDecay(mirrored) : std::nullopt;
            glowing += size_t(change < 0 ? decay->first < ramp.last && ramp.first < decay->last
                                         : rise && std::abs(rise->halfLife / decay->halfLife - 1) < kSameHalfLife);
        }
    }
    return 2 * alike > kTileCount && 4 * glowing < alike;
}

EffectMeasurements transitionOf(const std::vector<FrameStats>& allStats) {
    EffectMeasurements measured;
    std::optional<float> shownAt;
    for (const FrameStats& stats : allStats) {
        Measurement& m = measured.rates.emplace_back(stats.measurement("transition", "s"));
        const auto ramp = findRamp(stats.whole);
        if (!ramp || !isExposure(stats, *ramp)) continue;
        Series stops{stats.whole.begin() + ptrdiff_t(ramp->first), stats.whole.begin() + ptrdiff_t(ramp->last) + 1};
        for (vec2& sample : stops) sample.y = std::log2(sample.y);
        m.value = ramp->duration;
        m.curve = plotOf(stops, stops.front().y, stops.back().y);
        shownAt = shownAt.value_or(ramp->duration / 2);
        m.still = stillOf(*stats.capture, ramp->first + std::lround(*shownAt * m.fps));
    }
    return measured;
}

EffectMeasurements streakOf(const std::vector<FrameStats>& allStats, float shutterTime) {
    std::vector<std::optional<StreakFinder::Result>> results;
    results.reserve(allStats.size());
    for (const FrameStats& stats : allStats) results.push_back(stats.streaks.result());
    const auto isInAll = [&](float length) {
        return std::ranges::all_of(results, [&](const auto& r) {
            return !r || std::ranges::any_of(
                             r->lengths, [&](float other) { return std::abs(other - length) < 0.6f + 0.07f * length; });
        });
    };
    EffectMeasurements measured;
    for (size_t i = 0; i < allStats.size(); ++i) {
        Measurement& m = measured.rates.emplace_back(allStats[i].measurement("camera-blur", "px"));
        const std::optional<StreakFinder::Result>& result = results[i];
        if (!result) continue;
        // Of two lengths, one that is the same at every rate may be the thing's own width, and one that is not cannot
        // be.
        m.value = std::ranges::min(result->lengths, {}, [&](float length) {
            return std::pair{isInAll(length), std::abs(length - result->speed * shutterTime)};
        });
        m.still = stillOf(*allStats[i].capture, result->frame);
    }
    return measured;
}

}  // namespace

void checkCaptures(const std::vector<Capture>& captures, SceneReport& report, const Progress& progress) {
    std::optional<ivec2> size;
    std::vector<FrameStats> allStats;
    allStats.reserve(captures.size());
    for (const Capture& capture : captures) allStats.push_back(statsOf(capture, size, progress));
    dropExposures(allStats);
    const std::array effects{afterglowOf(allStats), transitionOf(allStats),
                             streakOf(allStats, report.settings.render.shutterTime)};
    const auto isCompared = [&](const EffectMeasurements& measured) {
        return size_t(std::ranges::count_if(measured.rates, [](const Measurement& m) {
                   return m.value.has_value();
               })) >= std::min<size_t>(2, captures.size());
    };
    if (std::ranges::none_of(effects, isCompared))
        throw InputError{
            report.scene,
            "there is nothing to measure: no fading glow, change of exposure or steady motion shows in two captures; "
            "record a light going out, a walk into another exposure, or a steady pan"};
    for (const EffectMeasurements& measured : effects) judge(measured, report);
    rankAndName(report.findings, {});
}

}  // namespace lt
