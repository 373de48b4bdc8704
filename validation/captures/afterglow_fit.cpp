// Under a still camera, the tiles in which two captures differ each fade by halves, and can be fitted one by one. Under
// a moving camera they cannot, and the difference as a whole is fitted: see glow_model.cpp.
#include "base/parallel.h"
#include "validation/captures/glow_model.h"
#include "validation/timing/statistics.h"

namespace lt {
namespace {

constexpr size_t kMaxFittedTiles = 64;
/// Of the tiles that changed most, this many must fade alike. In a pan a few do by chance.
constexpr float kMinFadingShare = 0.4f;
constexpr float kSameHalfLife = 0.2f;

/// Evenly chosen from those with at least a quarter of the greatest weight.
std::vector<size_t> heaviestTiles(const std::vector<float>& weights) {
    const float most = std::ranges::max(weights);
    std::vector<size_t> all;
    for (size_t i = 0; i < weights.size(); ++i)
        if (weights[i] > most / 4) all.push_back(i);
    std::vector<size_t> chosen(std::min(all.size(), kMaxFittedTiles));
    for (size_t i = 0; i < chosen.size(); ++i) chosen[i] = all[i * all.size() / chosen.size()];
    return chosen;
}

/// Each tile's excess, or where the captures agree, its greatest fall.
std::vector<float> weightsOf(const LikeMoments& like, const std::vector<const Moment*>& open) {
    std::vector<float> weights(like.mask.size());
    for (const Moment* moment : open) std::ranges::transform(weights, moment->excess, weights.begin(), std::plus{});
    std::vector<float> highest(weights.size());
    for (size_t m = 0; open.empty() && m < like.moments.size(); ++m) {
        const Moment& moment = like.moments[m];
        for (size_t i = 0; i < weights.size(); ++i) {
            highest[i] = std::max(moment.isExplained ? 0 : highest[i], moment.slow.values[i]);
            if (!like.mask[i]) weights[i] = std::max(weights[i], highest[i] - moment.slow.values[i]);
        }
    }
    return weights;
}

/// What some tiles of one capture do.
struct Fading {
    Fading(const Clip& clip, const std::vector<size_t>& tiles, const LikeMoments& like)
        : series(tiles.size()), decays(tiles.size()) {
        parallelFor(tiles.size(), [&](size_t t) {
            for (size_t f = 0; f < clip.frames.size(); ++f)
                series[t].emplace_back(clip.times[f], clip.frames[f].values[tiles[t]]);
            const std::optional<Decay> decay = findDecay(series[t]);
            if (!decay) return;
            const float soon = series[t][decay->first].x + decay->halfLife / 2;
            const auto moment = std::ranges::lower_bound(like.moments, soon, {}, &Moment::time);
            if (moment == like.moments.end() || !moment->isExplained) decays[t] = decay;
        });
        std::vector<float> halfLives;
        for (const std::optional<Decay>& decay : decays)
            if (decay) halfLives.push_back(decay->halfLife);
        const float median = quantileOf(halfLives, 0.5);
        for (size_t t = 0; t < decays.size(); ++t) {
            const float halfLife = decays[t].value_or(Decay{}).halfLife;
            if (halfLife == 0 || std::abs(halfLife / median - 1) > kSameHalfLife) decays[t].reset();
            share += float(decays[t].has_value()) / float(decays.size());
            if (halfLife == median) typical = t;
        }
    }

    Decay typicalDecay() const { return decays[typical].value_or(Decay{}); }

    /// Whether most of the tiles lose nearly all of their greatest fall within two frames.
    bool dropsAtOnce() const {
        const auto sudden = std::ranges::count_if(series, [](const Series& tile) {
            vec3 seen{0};  // the highest, the greatest fall, and the greatest in two frames
            for (size_t i = 0; i < tile.size(); ++i)
                seen = max(seen, {tile[i].y, seen.x - tile[i].y, tile[std::max<size_t>(i, 2) - 2].y - tile[i].y});
            return seen.z > 0.9f * seen.y;
        });
        return 2 * size_t(sudden) > series.size();
    }

    std::vector<Series> series;
    std::vector<std::optional<Decay>> decays;  ///< those that agree
    float share = 0;
    size_t typical = 0;
};

float meanOf(std::span<const vec2> samples) {
    float sum = 0;
    for (const vec2 sample : samples) sum += sample.y;
    return sum / float(samples.size());
}

/// A glow is stuck if it has come to rest above what its tile showed before it, or shows in the end at the other rate.
float stuckSteps(const Fading& own, const Fading& other, float noise) {
    const auto endOf = [](const Series& series, const Decay& decay) {
        return std::span{series}.first(decay.last + 1).last((decay.last - decay.first) / 8 + 2);
    };
    std::vector<float> steps;
    for (size_t t = 0; t < own.decays.size(); ++t) {
        const std::optional<Decay>& decay = own.decays[t];
        if (!decay) continue;
        const Series& series = own.series[t];
        const std::span end = endOf(series, *decay);
        const float rest = meanOf(end);
        const float unfinished = decay->amplitude * std::exp2((series[decay->first].x - end[0].x) / decay->halfLife);
        const float before = meanOf(std::span{series}.first(decay->last + 1).last(2 * end.size()).first(end.size()));
        const bool hasStopped =
            srgbSteps(before) - srgbSteps(rest) < 0.25f * (srgbSteps(rest + unfinished) - srgbSteps(rest));
        float truth = meanOf(std::span{series}.first(std::min<size_t>(decay->first, 2)));
        if (const std::optional<Decay>& theirs = other.decays[t])
            truth = std::min(truth, meanOf(endOf(other.series[t], *theirs)));
        // Half a step is the frames' own rounding, and a codec leaves a ghost of about its noise.
        steps.push_back(srgbSteps(rest - (hasStopped ? 0 : 1.5f * unfinished)) - srgbSteps(truth) - 0.5f - 2 * noise);
    }
    return quantileOf(steps, 0.75);
}

std::optional<EffectFit> fitFading(const LikeMoments& like, const std::vector<const Moment*>& open) {
    const std::vector<size_t> tiles = heaviestTiles(weightsOf(like, open));
    const std::array fadings{Fading{like.slow, tiles, like}, Fading{like.fast, tiles, like}};
    if (std::max(fadings[0].share, fadings[1].share) < kMinFadingShare) return {};
    EffectFit fit{.explainsDifference = !open.empty()};
    for (int side = 0; side < 2; ++side) {
        const Fading& fading = fadings[side];
        if (fading.share < kMinFadingShare / 2) {
            if (open.empty() || !fading.dropsAtOnce()) return {};
            continue;  // it has no glow
        }
        const Decay decay = fading.typicalDecay();
        const Series& series = fading.series[fading.typical];
        const size_t shown = std::min(decay.last + 1 - decay.first,
                                      size_t(8 * decay.halfLife * (side == 0 ? like.slowFps : like.fastFps)) + 2);
        fit.values[side] = decay.halfLife;
        fit.curves[side] =
            plotOf(std::span{series}.subspan(decay.first, shown), decay.floor + decay.amplitude, decay.floor);
        fit.stuckSteps[side] = stuckSteps(fading, fadings[1 - side], like.noise);
        fit.time = series[decay.first].x;
    }
    return fit;
}

}  // namespace

std::optional<EffectFit> fitAfterglow(LikeMoments& like) {
    const std::vector<const Moment*> open = like.open();
    std::optional<EffectFit> fit = fitFading(like, open);
    if (open.empty()) return fit;
    if (!fit && 2 * size_t(std::ranges::count_if(open, &Moment::isExposure)) < open.size())
        fit = fitGlowModel(like, open);
    if (!fit) return {};
    fit->time = std::ranges::max(open, {}, &Moment::meanDifference)->time;
    fit->place = like.placeOf(open);
    like.explain(open.front()->time, open.back()->time);
    return fit;
}

}  // namespace lt
