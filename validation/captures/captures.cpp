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
struct Digest {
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

void addTiles(const Luma& frame, float time, Digest& digest) {
    std::vector<glm::dvec2> sums(kTileCount);
    for (int y = 0; y < frame.size.y; ++y)
        for (int x = 0; x < frame.size.x; ++x)
            sums[y * kTiles.y / frame.size.y * kTiles.x + x * kTiles.x / frame.size.x] +=
                glm::dvec2{frame.at({x, y}), 1};
    double stops = 0;
    for (size_t t = 0; t < kTileCount; ++t)
        stops += std::log2(std::max(digest.tiles[t].emplace_back(time, sums[t].x / std::max(sums[t].y, 1.0)).y, 1e-3f));
    digest.whole.emplace_back(time, std::exp2(stops / kTileCount));
}

Digest digestOf(const Capture& capture, std::optional<ivec2>& size, const Progress& progress) {
    constexpr size_t kMostSightings = 48;
    Digest digest{&capture};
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
        addTiles(frame, float(double(i) / capture.fps), digest);
        if (i % stride != 0) continue;
        recent.push_back(std::move(frame));
        if (recent.size() > 3) recent.pop_front();
        if (recent.size() == 3 && i / stride % (count / stride / kMostSightings + 1) == 0)
            digest.streaks.add(recent[0], recent[1], recent[2], float(double(stride) / capture.fps), i - stride);
    }
    parallelFor(kTileCount, [&](size_t t) { digest.decays[t] = findDecay(digest.tiles[t]); });
    if (digest.streaks.result())  // a soft edge that leaves a tile looks like a very short decay
        for (std::optional<Decay>& decay : digest.decays)
            if (decay && decay->halfLife * capture.fps < 2) decay.reset();
    return digest;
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
std::optional<size_t> typicalDecay(const Digest& digest) {
    std::vector<std::tuple<float, float, size_t>> found;
    float total = 0;
    for (size_t t = 0; t < kTileCount; ++t) {
        if (const std::optional<Decay>& decay = digest.decays[t]) {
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
float stuckSteps(const Digest& digest, const std::vector<Digest>& all) {
    const auto endOf = [](const Series& series, const Decay& decay) {
        return std::span{series}.first(decay.last + 1).last((decay.last - decay.first) / 8 + 2);
    };
    std::vector<float> steps;
    for (size_t t = 0; t < kTileCount; ++t) {
        const std::optional<Decay>& decay = digest.decays[t];
        if (!decay) continue;
        const Series& series = digest.tiles[t];
        const std::span end = endOf(series, *decay);
        const float rest = meanOf(end);
        const float unfinished = decay->amplitude * std::exp2((series[decay->first].x - end[0].x) / decay->halfLife);
        const float before = meanOf(std::span{series}.first(decay->last + 1).last(2 * end.size()).first(end.size()));
        const bool hasStopped =
            srgbSteps(before) - srgbSteps(rest) < 0.25f * (srgbSteps(rest + unfinished) - srgbSteps(rest));
        float truth = meanOf(std::span{series}.first(std::min<size_t>(decay->first, 2)));
        for (const Digest& other : all)
            if (const std::optional<Decay>& theirs = other.decays[t])
                truth = std::min(truth, meanOf(endOf(other.tiles[t], *theirs)));
        steps.push_back(srgbSteps(rest - (hasStopped ? 0 : 1.5f * unfinished)) - srgbSteps(truth) -
                        0.5f);  // half a step is the frames' own rounding
    }
    std::ranges::sort(steps);
    return steps.empty() ? 0 : steps[steps.size() * 3 / 4];
}

/// A fall that ends short is an exposure, and no glow, if most of the picture makes it and ends alike at every rate.
void dropExposures(std::vector<Digest>& digests) {
    const auto restOf = [](const Digest& digest, size_t t) {
        const std::optional<Decay>& decay = digest.decays[t];
        return decay ? std::optional{srgbSteps(digest.tiles[t][decay->last].y)} : std::nullopt;
    };
    std::vector<size_t> exposed(digests.size());
    for (size_t d = 0; d < digests.size(); ++d) {
        for (size_t t = 0; t < kTileCount; ++t) {
            const float rest = restOf(digests[d], t).value_or(0);
            const auto agrees = [&](const Digest& other) {
                return std::abs(restOf(other, t).value_or(rest) - rest) < 2;
            };
            exposed[d] +=
                size_t(digests[d].decays[t].value_or(Decay{}).endsShort && std::ranges::all_of(digests, agrees));
        }
    }
    for (size_t d = 0; d < digests.size(); ++d)
        if (3 * exposed[d] > kTileCount) std::ranges::fill(digests[d].decays, std::nullopt);
}

Trial afterglowOf(const std::vector<Digest>& digests) {
    Trial trial;
    std::optional<float> shownAt;
    for (const Digest& digest : digests) {
        Measurement& m = trial.rates.emplace_back(digest.measurement("afterglow", "s"));
        const auto tile = typicalDecay(digest);
        if (!tile) continue;
        const Decay decay = digest.decays[*tile].value_or(Decay{});
        m.value = decay.halfLife;
        m.curve = plotOf(std::span{digest.tiles[*tile]}.subspan(decay.first, decay.last + 1 - decay.first),
                         decay.floor + decay.amplitude, decay.floor);
        shownAt = shownAt.value_or(decay.halfLife);
        m.still = stillOf(*digest.capture, decay.first + std::lround(*shownAt * m.fps));
        if (const float steps = stuckSteps(digest, digests); steps > trial.stuckSteps)
            std::tie(trial.stuckSteps, trial.stuckRate) = std::pair{steps, m.rate};
    }
    return trial;
}

/// Whether most of the picture changes the same way, as under an exposure, and no afterglow explains it.
bool isExposure(const Digest& digest, const Ramp& ramp) {
    constexpr float kMinAlike = 0.3f;  // of the mean change: the tone curve holds bright tiles back
    constexpr float kSameHalfLife = 0.2f;
    const float change = std::log2(digest.whole[ramp.last].y / digest.whole[ramp.first].y);
    size_t alike = 0;
    size_t glowing = 0;
    for (size_t t = 0; t < kTileCount; ++t) {
        const Series& tile = digest.tiles[t];
        alike += size_t(std::log2(std::max(tile[ramp.last].y, 1e-3f) / std::max(tile[ramp.first].y, 1e-3f)) / change >
                        kMinAlike);
        const std::optional<Decay>& decay = digest.decays[t];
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

Trial transitionOf(const std::vector<Digest>& digests) {
    Trial trial;
    std::optional<float> shownAt;
    for (const Digest& digest : digests) {
        Measurement& m = trial.rates.emplace_back(digest.measurement("transition", "s"));
        const auto ramp = findRamp(digest.whole);
        if (!ramp || !isExposure(digest, *ramp)) continue;
        Series stops{digest.whole.begin() + ptrdiff_t(ramp->first), digest.whole.begin() + ptrdiff_t(ramp->last) + 1};
        for (vec2& sample : stops) sample.y = std::log2(sample.y);
        m.value = ramp->duration;
        m.curve = plotOf(stops, stops.front().y, stops.back().y);
        shownAt = shownAt.value_or(ramp->duration / 2);
        m.still = stillOf(*digest.capture, ramp->first + std::lround(*shownAt * m.fps));
    }
    return trial;
}

Trial streakOf(const std::vector<Digest>& digests, float shutterTime) {
    std::vector<std::optional<StreakFinder::Result>> results;
    results.reserve(digests.size());
    for (const Digest& digest : digests) results.push_back(digest.streaks.result());
    const auto isInAll = [&](float length) {
        return std::ranges::all_of(results, [&](const auto& r) {
            return !r || std::ranges::any_of(
                             r->lengths, [&](float other) { return std::abs(other - length) < 0.6f + 0.07f * length; });
        });
    };
    Trial trial;
    for (size_t i = 0; i < digests.size(); ++i) {
        Measurement& m = trial.rates.emplace_back(digests[i].measurement("camera-blur", "px"));
        const std::optional<StreakFinder::Result>& result = results[i];
        if (!result) continue;
        // Of two lengths, one that is the same at every rate may be the thing's own width, and one that is not cannot
        // be.
        m.value = std::ranges::min(result->lengths, {}, [&](float length) {
            return std::pair{isInAll(length), std::abs(length - result->speed * shutterTime)};
        });
        m.still = stillOf(*digests[i].capture, result->frame);
    }
    return trial;
}

}  // namespace

void checkCaptures(const std::vector<Capture>& captures, SceneReport& report, const Progress& progress) {
    std::optional<ivec2> size;
    std::vector<Digest> digests;
    digests.reserve(captures.size());
    for (const Capture& capture : captures) digests.push_back(digestOf(capture, size, progress));
    dropExposures(digests);
    const std::array trials{afterglowOf(digests), transitionOf(digests),
                            streakOf(digests, report.settings.render.shutterTime)};
    const auto isCompared = [&](const Trial& trial) {
        return size_t(std::ranges::count_if(trial.rates, [](const Measurement& m) { return m.value.has_value(); })) >=
               std::min<size_t>(2, captures.size());
    };
    if (std::ranges::none_of(trials, isCompared))
        throw InputError{
            report.scene,
            "there is nothing to measure: no fading glow, change of exposure or steady motion shows in two captures; "
            "record a light going out, a walk into another exposure, or a steady pan"};
    for (const Trial& trial : trials) judge(trial, report);
    rankAndName(report.findings, {});
}

}  // namespace lt
