// An afterglow adds a fading history of some source to the picture. So two captures differ by the difference of two
// such histories, and all else cancels. The source is not known, but is the picture or its bright parts, sharp or
// spread. The history of each of those is made at many half-lives, and least squares says which two half-lives explain
// the most.
#include "validation/captures/glow_model.h"

#include "base/parallel.h"

namespace lt {
namespace {

constexpr size_t kSources = 6;
/// Of the squared difference. A guessed source never explains it all; other differences stay far under this.
constexpr double kMinExplained = 0.45;
constexpr double kMinExplainedPerFrame = 0.27;  ///< it has one unknown less
/// A blend of once a frame is by far the likeliest fault, so it is believed if it explains nearly as much as any.
constexpr double kNearlyAsMuch = 0.93;

Luma spread(Luma tiles) {
    constexpr int kRadius = 3;
    for (const ivec2 axis : {ivec2{1, 0}, ivec2{0, 1}, ivec2{1, 0}, ivec2{0, 1}}) {
        const Luma before = tiles;
        for (int i = 0; i < int(tiles.values.size()); ++i) {
            tiles.values[i] = 0;
            for (int k = -kRadius; k <= kRadius; ++k)
                tiles.values[i] += before.at(ivec2{i % tiles.size.x, i / tiles.size.x} + k * axis) / (2 * kRadius + 1);
        }
    }
    return tiles;
}

std::array<Luma, kSources> sourcesOf(const Luma& picture) {
    std::array<Luma, kSources> sources{picture, picture, picture};
    for (size_t i = 0; i < picture.values.size(); ++i) {
        const float light = std::min(picture.values[i], 1.0f);
        sources[1].values[i] = light * light * light;
        sources[2].values[i] = std::pow(light, 12.0f);
    }
    for (size_t s = 0; s < 3; ++s) sources[3 + s] = spread(sources[s]);
    return sources;
}

/// The sums of products of the difference and each source's history at each half-life.
class Products {
public:
    Products(const LikeMoments& like, const std::vector<const Moment*>& open, const std::vector<double>& halfLives)
        : terms_{halfLives.size() * kSources + 1}, sums_(terms_ * terms_) {
        constexpr size_t kMaxSamples = 30000;
        constexpr double kLingering = 0.7;  // seconds; a glow that is fitted must also fade as the captures say
        const double end = open.back()->time + kLingering;
        const size_t stride = size_t((end - open.front()->time) * like.slowFps) * like.mask.size() / kMaxSamples |
                              1;  // odd, so that it meets every column
        std::vector<std::vector<float>> histories(terms_ - 1);
        std::vector<float> rows;
        for (size_t m = 0, sample = 0; m < like.moments.size() && like.moments[m].time <= end; ++m) {
            const Moment& moment = like.moments[m];
            Luma shared = moment.fast;  // what only one of them shows is no source
            for (size_t i = 0; i < like.mask.size(); ++i)
                shared.values[i] = std::min(shared.values[i], moment.slow.values[i]);
            const std::array<Luma, kSources> sources = sourcesOf(shared);
            for (size_t term = 0; term < histories.size(); ++term) {
                const std::vector<float>& source = sources[term % kSources].values;
                const auto kept = float(
                    m == 0 ? 0 : std::exp2((like.moments[m - 1].time - moment.time) / halfLives[term / kSources]));
                histories[term].resize(source.size());
                for (size_t i = 0; i < source.size(); ++i)
                    histories[term][i] = glm::mix(source[i], histories[term][i], kept);
            }
            if (&moment < open.front() || moment.isExplained) continue;
            for (size_t i = 0; i < like.mask.size(); ++i) {
                if (++sample % stride != 0 || like.mask[i]) continue;
                const float weight = weightOf(moment, i, like.noise);
                for (const std::vector<float>& history : histories) rows.push_back(history[i] * weight);
                rows.push_back((moment.slow.values[i] - moment.fast.values[i]) * weight);
            }
        }
        parallelFor(terms_, [&](size_t a) {
            for (size_t row = 0; row < rows.size(); row += terms_)
                for (size_t b = 0; b < terms_; ++b) sums_[a * terms_ + b] += double(rows[row + a]) * rows[row + b];
        });
    }

    /// The fraction of the squared difference that the best two sources explain, where neither gives negative light.
    double explained(size_t slowHalfLife, size_t fastHalfLife) const {
        const size_t target = terms_ - 1;
        const auto with = [&](size_t source, size_t term) {
            return sums_[(slowHalfLife * kSources + source) * terms_ + term] -
                   sums_[(fastHalfLife * kSources + source) * terms_ + term];
        };
        const auto between = [&](size_t a, size_t b) {
            return with(a, slowHalfLife * kSources + b) - with(a, fastHalfLife * kSources + b);
        };
        double most = 0;
        for (size_t a = 0; a < kSources; ++a) {
            if (with(a, target) > 0) most = std::max(most, with(a, target) * with(a, target) / (between(a, a) + 1e-9));
            for (size_t b = 0; b < a; ++b) {
                const glm::dvec2 right{with(a, target), with(b, target)};
                const glm::dvec2 amounts = inverse(glm::dmat2{between(a, a) * 1.001 + 1e-9, between(a, b),
                                                              between(a, b), between(b, b) * 1.001 + 1e-9}) *
                                           right;
                if (amounts.x > 0 && amounts.y > 0) most = std::max(most, dot(amounts, right));
            }
        }
        return most / (sums_.back() + 1e-9);
    }

private:
    /// Turns light into 8-bit steps, over the tile's doubt. Edges that move, and light that is clipped, say little.
    /// Tiles that agree count for less, or their noise would outweigh a small glow.
    static float weightOf(const Moment& moment, size_t tile, float noise) {
        constexpr float kClipped = 0.8f, kAgreeing = 0.35f, kStep = 1e-3f;
        const float light = (moment.slow.values[tile] + moment.fast.values[tile]) / 2;
        if (light > kClipped) return 0;
        const float difference = std::abs(srgbSteps(moment.slow.values[tile]) - srgbSteps(moment.fast.values[tile]));
        return (moment.excess[tile] > 0 ? 1 : kAgreeing) * (srgbSteps(light + kStep) - srgbSteps(light)) / kStep /
               (2 + noise + 0.3f * moment.leeway[tile] + 0.15f * difference);
    }

    size_t terms_;
    std::vector<double> sums_;
};

}  // namespace

std::optional<EffectFit> fitGlowModel(const LikeMoments& like, const std::vector<const Moment*>& open) {
    // Half-lives in even steps, of which a whole number make the ratio of the rates. The first is no glow at all.
    constexpr double kLongest = 3, kUsualStep = 1.3;
    const double ratio = std::max(like.fastFps / like.slowFps, 1.2);
    const auto apart = size_t(std::max(std::lround(std::log(ratio) / std::log(kUsualStep)), 1L));
    std::vector<double> halfLives{0, 0.75 / like.slowFps};
    while (halfLives.back() < kLongest) halfLives.push_back(halfLives.back() * std::pow(ratio, 1 / double(apart)));

    const Products products{like, open, halfLives};
    std::tuple<double, size_t, size_t> best{0, 0, 0};
    auto perFrame = best;
    for (size_t slow = 0; slow < halfLives.size(); ++slow) {
        for (size_t fast = 0; fast < halfLives.size(); ++fast) {
            if (slow == fast) continue;
            const std::tuple fit{products.explained(slow, fast), slow, fast};
            best = std::max(best, fit);
            if (fast > 0 && slow == fast + apart) perFrame = std::max(perFrame, fit);
        }
    }
    const auto [explained, slow, fast] = get<0>(perFrame) > kNearlyAsMuch * get<0>(best) ? perFrame : best;
    if (explained < (slow == fast + apart ? kMinExplainedPerFrame : kMinExplained)) return {};
    if (std::max(slow, fast) == 1) return {};  // the shortest glow is only a lag, which anything may have
    EffectFit fit{.values = {halfLives[slow], halfLives[fast]}, .explainsDifference = true};
    for (int side = 0; side < 2; ++side)
        for (int k = 0; k <= 40; ++k) {
            const double time = k * std::max(fit.values[0], fit.values[1]) / 8;
            fit.curves[side].emplace_back(time, k == 0 ? 1 : std::exp2(-time / fit.values[side]));
        }
    return fit;
}

}  // namespace lt
