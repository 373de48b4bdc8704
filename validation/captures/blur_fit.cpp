// A shutter multiplies the spectrum along the motion by a sinc. At a like moment both captures start from one spectrum,
// so the ratio of theirs is the ratio of two sincs, whatever the picture shows. Power has no phase, so the moments need
// not be alike to the pixel.
#include "validation/captures/blur_fit.h"

#include <complex>
#include <numbers>

#include "base/parallel.h"
#include "validation/captures/moving_patches.h"
#include "validation/timing/statistics.h"
#include "validation/timing/streaks.h"

namespace lt {
namespace {

constexpr int kMaxWorkingWidth = 1280;
constexpr int kLineLength = 64;  ///< pixels, of each line along the motion
constexpr int kLines = 16;
constexpr int kBins = 20;        ///< cycles a line; a codec has its own say in finer detail
constexpr float kMaxShift = 20;  ///< pixels a frame; faster motion is read in a smaller copy
/// Under this many pixels a frame, a streak that follows the frame time cannot be told from a softer codec.
constexpr float kMinShift = 4;
constexpr size_t kMinPatches = 4;
/// The mean square of the spectra's log ratio that a cause must take away, and the fraction of it that it may leave.
/// A streak that follows the frame time has one unknown, and is the likeliest. Two free shutters can fit more noise.
struct Proof {
    double taken, left;
};
constexpr Proof kPerFrameProof{0.04, 0.85};
constexpr Proof kFreeProof{0.15, 0.45};
constexpr Proof kSureProof{0.3, 0.12};
constexpr size_t kManyPatches = 24;  ///< with fewer, each needs the next stronger proof
constexpr double kNearlyAsGood = 1.1;

using Spectrum = std::array<float, kBins>;

struct PatchSpectra {
    std::array<Spectrum, 2> power{};  ///< the slower capture's and the faster's
    Spectrum floor{};                 ///< under which power says nothing
    float speed = 0;                  ///< in the lines' pixels a second
    float workingSpeed = 0;
};

void addPower(const std::array<float, kLineLength>& line, Spectrum& power, float& finest) {
    static const auto kWaves = [] {
        std::array<std::complex<float>, kLineLength> waves;
        for (int i = 0; i < kLineLength; ++i)
            waves[i] = std::polar(1.0f, 2 * std::numbers::pi_v<float> * float(i) / kLineLength);
        return waves;
    }();
    for (int bin = 1; bin < kLineLength / 2; ++bin) {
        std::complex<float> sum = 0;
        for (int i = 0; i < kLineLength; ++i)
            sum += kWaves[i * bin % kLineLength] * (line[i] * (1 - kWaves[i].real()));  // Hann's window
        auto& band = bin <= kBins ? power[bin - 1] : finest;
        band += std::norm(sum) / (bin <= kBins ? 1 : kLineLength / 2.0f - 1 - kBins);
    }
}

/// Of the slopes along the motion. `late` is by how many seconds the faster capture's frame is after the slower one's.
/// `hidden` is 1 in each masked tile.
std::optional<PatchSpectra> spectraAt(const MovingPatch& patch, const Pyramid& slow, const std::array<Pyramid, 3>& fast,
                                      float stepSeconds, float late, float frameSeconds, const Luma& hidden) {
    constexpr float kMinEdgeSteps = 16;
    constexpr float kSameLight = 0.06f;  // or an exposure or a glow differs here
    const vec2 velocity = patch.shift / stepSeconds;
    size_t level = 0;
    while (length(velocity) * std::max(frameSeconds, 1 / 30.0f) > kMaxShift * float(1 << level) &&
           level + 1 < slow.size())
        ++level;
    const auto scale = float(1 << level);
    const vec2 along = normalize(velocity);
    const vec2 across{-along.y, along.x};
    const vec2 half = abs(along) * (kLineLength / 2.0f + 1) + abs(across) * (kLines / 2.0f);
    const vec2 behind = round(velocity * late / scale);  // whole pixels, so that both are filtered alike
    const vec2 centre = round(min(max(patch.centre / scale, half + max(behind, 0.0f)),
                                  vec2{slow[level].size - 1} - half + min(behind, 0.0f)));

    const vec2 tilesAPixel = vec2{hidden.size} / vec2{slow[level].size};
    PatchSpectra spectra{.speed = length(velocity) / scale, .workingSpeed = length(velocity)};
    vec2 light{0};
    vec2 finest{0};
    for (int row = -kLines / 2; row < kLines / 2; ++row) {
        std::array<std::array<float, kLineLength>, 2> lines{};
        for (int i = 0; i < kLineLength; ++i) {
            const vec2 point = centre + across * float(row) + along * (float(i) - kLineLength / 2.0f);
            const auto slopeOf = [&](const Pyramid& frame, vec2 at) {
                return frame[level].sample(at + along) - frame[level].sample(at);
            };
            const float slope = slopeOf(fast[1], point);
            light += vec2{slow[level].sample(point - behind), fast[1][level].sample(point)};
            const auto stands = [&](vec2 at) {
                if (hidden.sample((at + 0.5f) * tilesAPixel - 0.5f) > 0.25f) return true;
                const float now = slopeOf(fast[1], at);
                return std::max(std::abs(slopeOf(fast[0], at) - now), std::abs(slopeOf(fast[2], at) - now)) <
                       0.15f * std::abs(now);
            };
            lines[0][i] = stands(point - behind) ? 0 : slopeOf(slow, point - behind);
            lines[1][i] = stands(point) ? 0 : slope;
        }
        for (int side = 0; side < 2; ++side) addPower(lines[side], spectra.power[side], finest[side]);
    }
    if (!(std::abs(light.x / light.y - 1) < kSameLight)) return {};
    // A codec's blocks on a smooth wall are detail too, which one capture may have more of. A real edge has more still.
    const float mean = light.y / (kLines * kLineLength);
    const float weakestEdge =
        kMinEdgeSteps * 1e-3f / (srgbSteps(std::min(mean, 0.9f) + 1e-3f) - srgbSteps(std::min(mean, 0.9f)));
    const auto hasEdge = [&](const Spectrum& power) {
        return *std::max_element(power.begin() + 2, power.end()) > kLines * weakestEdge * weakestEdge;
    };
    if (std::ranges::none_of(spectra.power, hasEdge)) return {};
    // The finest detail of the softer one is noise. A slope has less of that at low frequencies.
    const float most = std::max(std::ranges::max(spectra.power[0]), std::ranges::max(spectra.power[1]));
    const float noise = std::min(finest.x, finest.y);
    for (int bin = 0; bin < kBins; ++bin)
        spectra.floor[bin] =
            3 * noise * std::pow(std::sin(std::numbers::pi_v<float> * float(bin + 1) / kLineLength), 2.0f) +
            0.02f * most;
    return most > 10 * noise ? std::optional{spectra} : std::nullopt;
}

/// The power that is left at a frequency, in cycles a second of the moving picture.
using Response = std::function<float(float)>;

Response shutterOf(double seconds) {
    return [seconds](float frequency) {
        const auto angle = float(std::numbers::pi * frequency * seconds);
        return angle < 1e-3f ? 1 : std::pow(std::sin(angle) / angle, 2.0f);
    };
}

Response trailOf(double halfLife, double fps) {
    return [kept = float(std::exp2(-1 / (halfLife * fps))), fps](float frequency) {
        return (1 - kept) * (1 - kept) /
               (1 + kept * kept - 2 * kept * float(std::cos(2 * std::numbers::pi * frequency / fps)));
    };
}

class SpectraFit {
public:
    /// `unblurred` is the share of the power that no blur touches: a spared character's, a HUD's or a codec's.
    SpectraFit(const std::vector<PatchSpectra>& patches, float unblurred) : patches_{patches}, unblurred_{unblurred} {}

    /// By patch. The window spreads each bin over its neighbours.
    std::vector<Spectrum> tableOf(const Response& response) const {
        constexpr float kSpread = 0.6f;
        std::vector<Spectrum> table(patches_.size());
        for (size_t p = 0; p < table.size(); ++p) {
            const float hertz = patches_[p].speed / kLineLength;
            for (int bin = 0; bin < kBins; ++bin)
                table[p][bin] =
                    (response((float(bin + 1) - kSpread) * hertz) + response((float(bin + 1) + kSpread) * hertz)) / 2 +
                    unblurred_;
        }
        return table;
    }

    /// For a capture that is simply softer, by a Gaussian of so many pixels whatever the motion.
    std::vector<Spectrum> softerBy(float sigma) const {
        std::vector<Spectrum> table(patches_.size());
        for (size_t p = 0; p < table.size(); ++p) {
            const float perBin =
                2 * std::numbers::pi_v<float> * sigma / kLineLength * patches_[p].speed / patches_[p].workingSpeed;
            for (int bin = 0; bin < kBins; ++bin)
                table[p][bin] = std::exp(-std::pow(perBin * float(bin + 1), 2.0f)) + unblurred_;
        }
        return table;
    }

    double misfit(const std::vector<Spectrum>& slow, const std::vector<Spectrum>& fast) const {
        constexpr float kWorstBin = 4;  // a patch whose motion was misread must not decide
        double sum = 0;
        for (size_t p = 0; p < patches_.size(); ++p) {
            for (int bin = 0; bin < kBins; ++bin) {
                const vec2 seen{patches_[p].power[0][bin], patches_[p].power[1][bin]};
                const vec2 passed{slow[p][bin], fast[p][bin]};
                const vec2 ratios = (seen + patches_[p].floor[bin]) /
                                    (passed * ((seen.x + seen.y) / (passed.x + passed.y)) + patches_[p].floor[bin]);
                const float off = std::log(ratios.x / ratios.y);
                sum += std::min(off * off, kWorstBin);
            }
        }
        return sum / double(patches_.size() * kBins);
    }

    struct Best {
        double misfit = kInfinity, slow = 0, fast = 0;
        auto operator<=>(const Best&) const = default;
    };
    /// Over all pairs of the two lists of seconds.
    Best bestOf(const std::vector<double>& slow, const std::vector<double>& fast,
                const std::function<Response(double, int)>& responseOf) const {
        std::vector<std::vector<Spectrum>> tables(fast.size());
        parallelFor(fast.size(), [&](size_t f) { tables[f] = tableOf(responseOf(fast[f], 1)); });
        std::vector<Best> bests(slow.size());
        parallelFor(slow.size(), [&](size_t s) {
            const std::vector<Spectrum> own = tableOf(responseOf(slow[s], 0));
            for (size_t f = 0; f < fast.size(); ++f)
                bests[s] = std::min(bests[s], {misfit(own, tables[f]), slow[s], fast[f]});
        });
        return std::ranges::min(bests);
    }

private:
    const std::vector<PatchSpectra>& patches_;
    float unblurred_;
};

std::vector<double> evenSteps(double from, double to, int count) {
    std::vector<double> steps(count + 1);
    for (int i = 0; i <= count; ++i) steps[i] = std::max(glm::mix(from, to, double(i) / count), 0.0);
    return steps;
}

/// The least misfit that each cause of a difference in sharpness can reach.
struct Causes {
    SpectraFit::Best shutters, perFrame, trail;
    double softness = kInfinity;

    void tryWith(const SpectraFit& fit, std::array<double, 2> fps) {
        constexpr int kSteps = 20;
        const auto shutter = [](double seconds, int) { return shutterOf(seconds); };
        const double longest = 2 / std::min(fps[0], 30.0);
        const double step = longest / kSteps;
        SpectraFit::Best best = fit.bestOf(evenSteps(0, longest, kSteps), evenSteps(0, longest, kSteps), shutter);
        for (const double reach : {step, step / 5})
            best = fit.bestOf(evenSteps(best.slow - reach, best.slow + reach, 10),
                              evenSteps(best.fast - reach, best.fast + reach, 10), shutter);
        shutters = std::min(shutters, best);
        for (const double seconds : evenSteps(0.2 / fps[0], 1.25 / fps[0], 63))
            perFrame = std::min(perFrame, fit.bestOf({seconds}, {seconds * fps[0] / fps[1]}, shutter));
        std::vector<double> halfLives{1e-4};
        for (int i = 0; i < 8; ++i) halfLives.push_back(0.6 / fps[0] * std::pow(1.6, i));
        trail = std::min(trail, fit.bestOf(halfLives, halfLives,
                                           [&](double halfLife, int side) { return trailOf(halfLife, fps[side]); }));
        for (const float sigma : {0.3f, 0.4f, 0.55f, 0.7f, 0.9f})
            softness = std::min({softness, fit.misfit(fit.softerBy(sigma), fit.softerBy(0)),
                                 fit.misfit(fit.softerBy(0), fit.softerBy(sigma))});
    }
};

/// The two shutter times, if they differ. Otherwise it fills in what `result` has to say.
std::optional<std::array<double, 2>> fitShutters(const std::vector<PatchSpectra>& patches, std::array<double, 2> fps,
                                                 BlurComparison& result) {
    const SpectraFit plain{patches, 0};
    const double asIfSame = plain.misfit(plain.softerBy(0), plain.softerBy(0));
    result.isSame = asIfSame < kPerFrameProof.taken;
    if (result.isSame) return {};
    Causes causes;
    for (const float unblurred : {0.004f, 0.04f, 0.2f, 0.6f}) causes.tryWith({patches, unblurred}, fps);

    const auto proves = [&](double misfit, Proof proof) {
        return misfit < std::min(proof.left * asIfSame, asIfSame - proof.taken);
    };
    const bool isFree = proves(causes.shutters.misfit, patches.size() < kManyPatches ? kSureProof : kFreeProof) &&
                        causes.shutters.misfit * kNearlyAsGood * kNearlyAsGood < causes.perFrame.misfit;
    const SpectraFit::Best best = isFree ? causes.shutters : causes.perFrame;
    const bool differs = isFree || proves(best.misfit, patches.size() < kManyPatches ? kFreeProof : kPerFrameProof);
    // A trail is a row of sharp copies, which lie further apart at the lower rate, and so look like less blur.
    const bool isTrail = differs && (best.slow < best.fast ? causes.trail.misfit < 2 * best.misfit
                                                           : causes.trail.misfit * kNearlyAsGood < best.misfit);
    if (differs && !isTrail && best.misfit * kNearlyAsGood < causes.softness) return std::array{best.slow, best.fast};
    result.isSame = !differs;
    result.reason = isTrail ? "a trail hides it" : "the captures differ in sharpness, and not as two shutters would";
    return {};
}

vec2 usualShift(const std::vector<MovingPatch>& patches) {
    vec2 shift;
    std::vector<float> shifts(patches.size());
    for (int axis = 0; axis < 2; ++axis) {
        std::ranges::transform(patches, shifts.begin(), [&](const MovingPatch& patch) { return patch.shift[axis]; });
        shift[axis] = medianOf(shifts);
    }
    return shift;
}

/// Each capture's own streak. A bar's width looks just like one, so a length that both have comes first.
std::optional<std::array<double, 2>> sharedLengths(const std::array<StreakFinder, 2>& finders, float shutterTime) {
    const auto slow = finders[0].result();
    const auto fast = finders[1].result();
    if (!slow || !fast) return {};
    std::optional<std::array<double, 2>> best;
    const auto oddness = [&](double length) { return std::abs(length - slow->speed * shutterTime); };
    for (const float a : slow->lengths)
        for (const float b : fast->lengths)
            if (std::abs(a - b) < 0.6f + 0.07f * a && (!best || oddness(a) < oddness((*best)[0]))) best = {a, b};
    return best;
}

}  // namespace

BlurComparison compareBlur(const Footage& slow, const Footage& fast, double offset, const std::vector<double>& times,
                           const TileMask& mask, int width, float shutterTime, const Progress& progress) {
    const ivec2 smaller = min(slow.facts.size, fast.facts.size);
    const ivec2 size = max(smaller / ((smaller.x - 1) / kMaxWorkingWidth + 1), 1);
    const std::array footages{&slow, &fast};
    const Luma hidden{slow.tiles, {mask.begin(), mask.end()}};
    std::vector<PatchSpectra> patches;
    std::array finders{StreakFinder{hidden}, StreakFinder{hidden}};
    std::pair<size_t, double> busiest{0, 0};
    for (size_t t = 0; t < times.size(); ++t) {
        report(progress, "comparing the blur", float(t) / float(times.size()));
        std::array<std::array<Pyramid, 3>, 2> frames;
        std::array<std::array<double, 3>, 2> at{};
        bool isEven = true;
        for (int side = 0; side < 2 && isEven; ++side) {
            const Footage& footage = *footages[side];
            const auto stride =
                size_t(std::max(std::lround(footage.facts.fps / 30), 1L));  // motion shows over a 30th of a second
            const size_t middle = footage.indexNear(times[t] + side * offset);
            isEven = middle >= stride && middle + stride < footage.times.size();
            for (size_t k = 0; k < 3 && isEven; ++k) {
                at[side][k] = footage.times[middle + k * stride - stride];
                frames[side][k] = pyramidOf(footage.reader->pictureAt(at[side][k]).luma(size));
            }
        }
        if (!isEven) continue;
        const auto stepOf = [&](int side) { return float(at[side][2] - at[side][0]) / 2; };
        const auto late = float(at[1][1] - offset - at[0][1]);
        std::vector<MovingPatch> moving = findMovingPatches(frames[1], mask, slow.tiles);
        confirmPatches(moving, frames[0], stepOf(0) / stepOf(1), late / stepOf(1));
        if (moving.empty()) continue;
        const vec2 velocity = usualShift(moving) / stepOf(1);
        parallelFor(2, [&](size_t side) {
            finders[side].add(frames[side][0][0], frames[side][1][0], frames[side][2][0], velocity, stepOf(int(side)));
        });
        const auto frameSeconds = float(1 / slow.facts.fps);
        const std::vector<PatchSpectra> found =
            parallelCollect<PatchSpectra>(moving.size(), 1, [&](size_t p, std::vector<PatchSpectra>& some) {
                if (length(moving[p].shift) / stepOf(1) * frameSeconds < kMinShift) return;
                if (const auto spectra =
                        spectraAt(moving[p], frames[0][1], frames[1], stepOf(1), late, frameSeconds, hidden))
                    some.push_back(*spectra);
            });
        busiest = std::max(busiest, {found.size(), times[t]});
        patches.insert(patches.end(), found.begin(), found.end());
    }
    BlurComparison result{.reason = "too little moves fast and steadily enough"};
    if (patches.size() < kMinPatches) return result;

    const double pixel = double(width) / size.x;
    if (const auto shutters = fitShutters(patches, {slow.facts.fps, fast.facts.fps}, result)) {
        std::vector<float> speeds(patches.size());
        std::ranges::transform(patches, speeds.begin(), &PatchSpectra::workingSpeed);
        const double speed = quantileOf(speeds, 0.5) * pixel;
        result.fit = {.values = {(*shutters)[0] * speed, (*shutters)[1] * speed},
                      .explainsDifference = true,
                      .time = busiest.second,
                      .slack = pixel};
    } else if (const auto lengths = result.isSame ? sharedLengths(finders, shutterTime) : std::nullopt) {
        result.fit = {.values = {(*lengths)[0] * pixel, (*lengths)[1] * pixel}, .time = busiest.second, .slack = pixel};
    }
    return result;
}

}  // namespace lt
