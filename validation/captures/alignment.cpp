// Two recordings of one shot change in the same way at the same moments, and what stands still, as a HUD does, has no
// change. So the offset is the one at which their changes correlate best. The edges of a picture that moves then place
// it to a fraction of a frame.
#include "validation/captures/alignment.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/parallel.h"
#include "validation/timing/statistics.h"

namespace lt {
namespace {

constexpr double kSearchRate = 30;
constexpr double kSearchedSeconds = 60;
constexpr double kMinOverlap = 0.2;  ///< seconds
constexpr int kBlockSide = 3;        ///< tiles

/// Of the changes. Unrelated shots stay under it, and an effect at twice its pace well over it.
constexpr double kMinCorrelation = 0.3;
/// Of the edges, at most moments.
constexpr float kMinLikeness = 0.55f;

/// How each block of tiles changes over a fifteenth of a second, at the search rate.
struct Changes {
    Changes(const Footage& footage, double from, double to, const TileMask& mask)
        : start{std::max(from, footage.times.front())} {
        constexpr float kGrain = 0.3f;  // 8-bit steps of a block
        const ivec2 blocks = (footage.tiles + kBlockSide - 1) / kBlockSide;
        std::vector<std::vector<float>> levels;
        Clip clip;
        for (int k = 0; start + k / kSearchRate <= std::min(to, footage.times.back()) + 1e-6; ++k) {
            const double time = start + k / kSearchRate;
            if (k % int(kSearchRate) == 0) clip = footage.clip(time, time + 1);
            const Luma codes = codesOf(clip.at(time));
            std::vector<float>& level = levels.emplace_back(blocks.x * blocks.y);
            for (int i = 0; i < int(codes.values.size()); ++i)
                if (!mask[i])
                    level[i / codes.size.x / kBlockSide * blocks.x + i % codes.size.x / kBlockSide] +=
                        codes.values[i] / (kBlockSide * kBlockSide);
        }
        for (size_t k = 0; k + 2 < levels.size(); ++k) {
            std::vector<float>& step = steps.emplace_back(std::move(levels[k]));
            // A root, or one cut would outweigh all the rest.
            for (size_t i = 0; i < step.size(); ++i) {
                const float change = levels[k + 2][i] - step[i];
                step[i] = std::copysign(std::pow(std::max(std::abs(change) - kGrain, 0.0f), 0.75f), change);
            }
            energies.push_back(std::inner_product(step.begin(), step.end(), step.begin(), 0.0));
        }
        total = std::accumulate(energies.begin(), energies.end(), 0.0);
    }

    double start;
    std::vector<std::vector<float>> steps;
    std::vector<double> energies;
    double total = 0;
};

struct Match {
    double offset = 0, correlation = 0, score = 0;
};

Match bestMatch(const Changes& a, const Changes& b) {
    const auto reach = int(kMaxOffset * kSearchRate);
    const int even = int(std::lround((a.start - b.start) * kSearchRate));
    std::vector<Match> matches(2 * reach + 1);
    parallelFor(matches.size(), [&](size_t m) {
        const int shift = even + int(m) - reach;
        const int first = std::max(0, -shift);
        const int last = std::min(int(a.steps.size()), int(b.steps.size()) - shift);
        if (last - first <
            std::min<double>(kMinOverlap * kSearchRate, double(std::min(a.steps.size(), b.steps.size()))))
            return;
        dvec3 sums{0, 1e-9, 1e-9};
        for (int k = first; k < last; ++k)
            sums += dvec3{std::inner_product(a.steps[k].begin(), a.steps[k].end(), b.steps[k + shift].begin(), 0.0f),
                          a.energies[k], b.energies[k + shift]};
        const double correlation = sums.x / std::sqrt(sums.y * sums.z);
        // A short overlap may fit by chance.
        const double shared = std::max(sums.y / a.total, sums.z / b.total);
        matches[m] = {b.start - a.start + shift / kSearchRate, correlation, correlation * std::pow(shared, 0.25)};
    });
    return std::ranges::max(matches, {}, &Match::score);
}

/// The steps in stops from each tile to the next across and down, pressed into -1 to 1 so that no edge outweighs
/// others.
std::vector<float> edgesOf(const Luma& tiles, const TileMask& mask) {
    constexpr float kFaint = 0.012f, kStrong = 0.15f;  // the first is at white; grain weighs more in the dark
    const Luma stops = stopsOf(tiles);
    std::vector<float> edges;
    for (size_t i = 0; i + stops.size.x < stops.values.size(); ++i) {
        for (const size_t other : {i + 1, i + stops.size.x}) {
            const float step = mask[i] || mask[other] || (other == i + 1 && other % stops.size.x == 0)
                                   ? 0
                                   : stops.values[other] - stops.values[i];
            const float clear = std::max(std::abs(step) - kFaint * (1 + std::exp2(-stops.values[i] / 2)), 0.0f);
            edges.push_back(std::copysign(clear / (clear + kStrong), step));
        }
    }
    return edges;
}

/// How alike the edges of two pictures are, from -1 to 1, whatever their exposure. Nothing if either has too few.
std::optional<float> likenessOf(const Luma& a, const Luma& b, const TileMask& mask) {
    constexpr double kMinEdges = 3;
    const std::vector<float> first = edgesOf(a, mask);
    const std::vector<float> second = edgesOf(b, mask);
    dvec3 sums{0};
    for (size_t i = 0; i < first.size(); ++i)
        sums += dvec3{first[i] * second[i], first[i] * first[i], second[i] * second[i]};
    if (std::min(sums.y, sums.z) < kMinEdges) return {};
    return float(sums.x / std::sqrt(sums.y * sums.z));
}

/// Frames of the slower capture, spread over what the two share, each with the faster one's frames round its moment.
class Samples {
public:
    Samples(const Footage& slow, const Footage& fast, glm::dvec2 range, double offset, double reach,
            const TileMask& mask)
        : mask_{mask} {
        constexpr size_t kMaxSamples = 40;
        const size_t first = slow.indexNear(std::max(range.x, fast.times.front() - offset) + reach / 2);
        const size_t last =
            slow.indexNear(std::min({range.y, fast.times.back() - offset, slow.times.back()}) - reach / 2);
        for (size_t i = first; i <= last; i += (last - first) / kMaxSamples + 1) {
            const double time = slow.times[i];
            samples_.push_back(
                {time, slow.clip(time, time).at(time), fast.clip(time + offset - reach, time + offset + reach)});
        }
    }

    /// By sample, where it can be told.
    std::vector<float> likenesses(double offset) const {
        return parallelCollect<float>(samples_.size(), 4, [&](size_t i, std::vector<float>& all) {
            if (const auto likeness =
                    likenessOf(samples_[i].slow, samples_[i].fast.at(samples_[i].time + offset), mask_))
                all.push_back(*likeness);
        });
    }
    /// The root lets the moments that match best count most, and not those at which an effect differs.
    double misfit(double offset) const {
        const std::vector<float> all = likenesses(offset);
        double sum = 1e-9;
        for (const float likeness : all) sum += std::sqrt(std::max(1.0001f - likeness, 0.0f));
        return sum / (double(all.size()) + 1e-9);
    }

private:
    struct Sample {
        double time;
        Luma slow;
        Clip fast;
    };
    const TileMask& mask_;
    std::vector<Sample> samples_;
};

}  // namespace

double findOffset(const Footage& first, const Footage& other, glm::dvec2 range, const TileMask& mask) {
    constexpr double kMinChange = 8;  // one block that changes by a few steps
    const double end = std::min(range.y, range.x + kSearchedSeconds);
    const Changes own{first, range.x, end, mask};
    const Changes theirs{other, range.x - kMaxOffset, end + kMaxOffset, mask};
    const auto isStill = [](const Changes& c) {
        if (c.energies.empty()) return true;
        const bool isQuiet = c.total < double(c.steps.size()) * kMinChange;
        const double grain = isQuiet ? quantileOf(c.energies, 0.1) : 0;
        return std::ranges::max(c.energies) < kMinChange + 2 * grain;
    };
    if (isStill(own) && isStill(theirs))
        throw InputError{first.facts.argument,
                         "there is nothing to measure, as its picture stands still; record a light going out, a walk "
                         "into another exposure, or a steady pan"};
    const auto refuse = [&](const char* how) {
        return InputError{
            fmt::format("{} and {} do not show one shot: {}. Record the same scripted camera path twice, starting "
                        "within {} s of each other",
                        first.facts.argument, other.facts.argument, how, kMaxOffset)};
    };
    const Match match = bestMatch(own, theirs);
    if (match.correlation < kMinCorrelation) throw refuse("at no offset do they change alike");

    // The faster capture is the one that is blended between its frames.
    constexpr double kReach = 0.2;
    const bool isSlower = first.facts.fps <= other.facts.fps;
    const double sign = isSlower ? 1 : -1;
    const double coarse = sign * match.offset;
    const Samples samples{isSlower ? first : other,
                          isSlower ? other : first,
                          isSlower ? range : range + match.offset,
                          coarse,
                          kReach,
                          mask};
    std::pair best{samples.misfit(coarse), coarse};
    double worst = best.first;
    const auto tryAt = [&](double offset) {
        const double misfit = samples.misfit(offset);
        best = std::min(best, {misfit, offset});
        worst = std::max(worst, misfit);
    };
    constexpr int kSteps = 10;
    for (int k = -kSteps; k <= kSteps; ++k) tryAt(coarse + k / (2 * kSearchRate));
    for (const double fraction : {4, 8, 16, 32, 64})
        for (const double offset :
             {best.second - 1 / (fraction * kSearchRate), best.second + 1 / (fraction * kSearchRate)})
            tryAt(offset);
    // In a picture that stands still, the edges say nothing of the time.
    const bool isSharp = best.first < 0.7 * worst && std::abs(best.second - coarse) < (kSteps - 1) / (2 * kSearchRate);
    const double offset = isSharp ? best.second : coarse;
    if (const std::vector<float> all = samples.likenesses(offset); !all.empty() && quantileOf(all, 0.4) < kMinLikeness)
        throw refuse("their pictures differ at most moments");
    return sign * offset;
}

}  // namespace lt
