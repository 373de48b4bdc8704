#include "validation/timing/streaks.h"

#include <numeric>

#include "validation/timing/statistics.h"

namespace lt {
namespace {

/// The noise of one pixel, from what changes between two frames.
float noiseBetween(const Luma& a, const Luma& b) {
    std::vector<float> bends;
    for (size_t i = 1; i < a.values.size(); i += a.values.size() / 20000 + 1)
        bends.push_back(std::abs(a.values[i] - b.values[i] - a.values[i - 1] + b.values[i - 1]));
    return medianOf(std::move(bends)) / 1.35f;
}

/// Whether edges are all over the picture, and not only on one thing.
bool hasDetail(const Luma& frame, float noise) {
    size_t edges = 0;
    for (size_t i = 1; i < frame.values.size(); ++i)
        edges += size_t(std::abs(frame.values[i] - frame.values[i - 1]) > 6 * noise + 0.01f);
    return 25 * edges > frame.values.size();
}

/// Cuts each bend of a line down to the size of those that the frames before and after have, about `shift` away. The
/// rim of a HUD changes as the picture passes under it, but does not travel, and is far sharper than any streak's kink.
void keepTravelling(std::vector<float>& bends, const std::array<std::vector<float>, 2>& around, float shift) {
    constexpr float kLeeway = 0.3f;  // the parts of a picture do not all move alike
    const auto largestNear = [&](const std::vector<float>& line, float at) {
        const float reach = kLeeway * shift + 1;
        float largest = 0;
        for (int i = std::max(int(at - reach), 0); float(i) <= at + reach && i < std::ssize(line); ++i)
            largest = std::max(largest, std::abs(line[i]));
        return largest;
    };
    for (size_t i = 0; i < bends.size(); ++i) {
        if (bends[i] == 0) continue;
        const float limit =
            2 * std::min(largestNear(around[0], float(i) - shift), largestNear(around[1], float(i) + shift));
        bends[i] = std::clamp(bends[i], -limit, limit);
    }
}

/// The autocorrelation of the second derivative along `direction`, over what does not stay in all three frames. The
/// picture moves that way by `shift` pixels from each to the next, which may be 0.
std::vector<float> kinksAlong(vec2 direction, float shift, const std::array<const Luma*, 3>& frames, const Luma& hidden,
                              float noise) {
    constexpr size_t kMaxLines = 96;
    const vec2 size{frames[1]->size};
    size_t changed = 0;
    for (size_t i = 0; i < frames[1]->values.size(); ++i)
        changed += size_t(std::abs(frames[2]->values[i] - frames[0]->values[i]) > 4 * noise + 0.01f);
    const bool groundStands = 5 * changed < frames[1]->values.size() && hasDetail(*frames[1], noise);
    const vec2 side{-direction.y, direction.x};
    const ivec2 half{vec2{dot(abs(direction), size), dot(abs(side), size)} / 2.0f};
    std::vector<std::pair<float, std::vector<float>>> lines;
    for (int row = -half.y; row < half.y; row += half.y / 200 + 1) {
        auto& [energy, bends] = lines.emplace_back(0.0f, std::vector<float>(2 * half.x));
        std::array around{bends, bends};
        for (int i = 0; i < 2 * half.x; ++i) {
            const vec2 point = floor(size / 2.0f) + side * float(row) + direction * float(i - half.x);
            if (point != clamp(point, vec2{1}, size - 2.0f)) continue;
            if (hidden.at(ivec2{point / size * vec2{hidden.size}}) > 0) continue;
            const auto bendOf = [&](const Luma* frame) {
                return frame->sample(point - direction) - 2 * frame->sample(point) + frame->sample(point + direction);
            };
            const float bend = bendOf(frames[1]);
            around[0][i] = bendOf(frames[0]);
            around[1][i] = bendOf(frames[2]);
            const auto [low, high] = std::minmax(around[0][i], around[1][i]);
            // Lettering stays where it is, though its contrast changes with what passes behind it.
            const bool stays = bend > 0 ? low > 0.3f * bend : high < 0.3f * bend;
            if (groundStands)
                bends[i] = bend - std::clamp(bend, low, high);  // the median of the three is the ground's
            else if (!stays)
                bends[i] = bend;
        }
        if (shift > 0 && !groundStands) keepTravelling(bends, around, shift);
        energy = std::inner_product(bends.begin(), bends.end(), bends.begin(), 0.0f);
    }
    std::ranges::stable_sort(lines, {}, [](const auto& line) { return -line.first; });
    const float floor = 1.5f * 6 * noise * noise * float(2 * half.x);
    std::vector<float> sums(std::clamp(frames[1]->size.x / 3, 8, 256));
    for (size_t l = 0;
         l < std::min(lines.size(), kMaxLines) && (l < 4 || lines[l].first > std::min(floor, 0.5f * lines[0].first));
         ++l) {
        const std::vector<float>& bends = lines[l].second;
        for (size_t lag = 0; lag < std::min(sums.size(), bends.size()); ++lag)
            sums[lag] += std::inner_product(bends.begin() + ptrdiff_t(lag), bends.end(), bends.begin(), 0.0f);
    }
    return sums;
}

/// For one round thing on a plain ground: a streak adds a twelfth of its length squared to the variance along it.
std::optional<float> lengthByMoments(const Luma& frame, vec2 direction, float noise) {
    const float ground = medianOf(frame.values);
    const auto brightest =
        size_t(std::ranges::max_element(frame.values, {}, [&](float value) { return std::abs(value - ground); }) -
               frame.values.begin());
    const float least = std::max(0.01f * std::abs(frame.values[brightest] - ground), noise);
    const ivec2 seed{brightest % frame.size.x, brightest / frame.size.x};
    std::vector<bool> taken(frame.values.size());
    glm::dvec2 sum{0};
    glm::dvec2 squares{0};
    double total = 0;
    double cubes = 0;
    std::vector<glm::dvec2> across;  // places and weights
    for (std::vector<ivec2> open{seed}; !open.empty();) {
        const ivec2 pixel = open.back();
        open.pop_back();
        if (pixel != clamp(pixel, ivec2{0}, frame.size - 1)) return {};
        const double weight = std::abs(frame.at(pixel) - ground);
        if (weight < least || taken[size_t(pixel.y) * frame.size.x + pixel.x]) continue;
        taken[size_t(pixel.y) * frame.size.x + pixel.x] = true;
        const glm::dvec2 at{dot(vec2{pixel - seed}, direction),
                            dot(vec2{pixel - seed}, vec2{-direction.y, direction.x})};
        total += weight;
        sum += at * weight;
        squares += at * at * weight;
        cubes += at.x * at.x * at.x * weight;
        across.emplace_back(at.y, weight);
        open.insert(open.end(), {pixel + ivec2{1, 0}, pixel - ivec2{1, 0}, pixel + ivec2{0, 1}, pixel - ivec2{0, 1}});
    }
    const glm::dvec2 variance = squares / total - sum * sum / (total * total);
    const double mean = sum.x / total;
    const double skew = (cubes / total - 3 * mean * variance.x - mean * mean * mean) / std::pow(variance.x, 1.5);
    if (!(variance.x > 0.9 * variance.y) || std::abs(skew) > 0.3) return {};  // a lopsided one is a glow's tail
    double fourths = 0;
    for (const glm::dvec2 pixel : across) fourths += std::pow(pixel.x - sum.y / total, 4) * pixel.y;
    if (fourths / total < 1.9 * variance.y * variance.y)
        return {};  // a box has 1.8, a disc 2; a box need not be square
    return float(std::sqrt(12 * std::max(variance.x - variance.y, 0.0)));
}

/// The lags of the deep dips, deepest first. Each lag is looked at through a blur a tenth as wide, which takes out
/// noise and fine detail, and against the height of the peak at 0 through the same blur.
std::vector<float> dipsOf(const std::vector<float>& sums) {
    constexpr float kMinDepth = 0.15f;   // an ideal streak dips by a half
    constexpr float kRivalDepth = 0.6f;  // of the deepest dip, for another to be a candidate too
    const auto blurred = [&](float at, float scale) {
        const float sigma = std::max(0.8f, scale / 10);
        float sum = 0;
        for (int lag = int(at - 5 * sigma) - 1; lag <= int(at + 5 * sigma) + 1; ++lag)
            if (size_t(std::abs(lag)) < sums.size())
                sum += sums[std::abs(lag)] * std::exp(-0.5f * std::pow((float(lag) - at) / sigma, 2.0f));
        return sum;
    };
    struct Dip {
        float depth, lag, weight;
    };
    std::vector<Dip> dips;
    for (size_t whole = 2; whole < sums.size() * 2 / 3; ++whole) {
        const auto lag = float(whole);
        const vec3 around{blurred(lag - 1, lag), blurred(lag, lag), blurred(lag + 1, lag)};
        // A ripple is opposed to itself too, but comes back at twice the lag, as a streak does not.
        const float depth = (-around.y - std::max(blurred(2 * lag, lag), 0.0f)) / blurred(0, lag);
        if (around.y > around.x || around.y >= around.z || !(depth > kMinDepth)) continue;
        // A dip nearby pulls a blurred one aside, so its place is taken through half the blur.
        const auto sharp = [&](float at) { return blurred(at, lag / 2); };
        const float at = std::min({lag, lag - 1, lag + 1}, [&](float a, float b) { return sharp(a) < sharp(b); });
        dips.push_back({depth, at + turningPoint(sharp(at - 1), sharp(at), sharp(at + 1)), -around.y * lag});
    }
    std::ranges::sort(dips, std::greater{}, &Dip::depth);
    std::vector<float> lags;
    for (const Dip& dip : dips)
        if (dip.depth > kRivalDepth * dips[0].depth &&
            dip.weight > 0.15f * std::ranges::max(dips, {}, &Dip::weight).weight)
            lags.push_back(dip.lag);
    return lags;
}

}  // namespace

std::optional<float> fitStreak(const Luma& sharp, const Luma& blurred, vec2 direction) {
    constexpr double kMinContrast = 0.003;  // of the mean brightness, that a streak changes
    constexpr double kMaxLeftOver = 0.25;   // of the worst misfit, for the best to be a real fit
    const ivec2 first = sharp.size * 3 / 8;
    const ivec2 last = sharp.size - first;
    const auto misfit = [&](float length) {
        const int taps = int(length * 1.5f) + 2;
        double squares = 0;
        for (int y = first.y; y < last.y; ++y) {
            for (int x = first.x; x < last.x; ++x) {
                float sum = 0;
                for (int i = 0; i < taps; ++i)
                    sum += sharp.sample(vec2{x, y} + direction * (length * ((float(i) + 0.5f) / float(taps) - 0.5f)));
                squares += std::pow(sum / float(taps) - blurred.at({x, y}), 2);
            }
        }
        return std::pair{squares, length};
    };
    auto best = misfit(0);
    double worst = best.first;
    for (int length = 1; length < sharp.size.x / 3; length += length / 8 + 1) {
        const auto fit = misfit(float(length));
        best = std::min(best, fit);
        worst = std::max(worst, fit.first);
    }
    for (const float fraction : {0.5f, 0.25f, 0.12f, 0.06f, 0.03f}) {
        const float step = fraction * (best.second / 8 + 1);
        best = std::min({best, misfit(best.second + step), misfit(std::max(best.second - step, 0.0f))});
    }
    const bool hasDetail =
        std::sqrt(worst / double((last - first).x * (last - first).y)) > kMinContrast * sharp.mean() &&
        best.first < kMaxLeftOver * worst;
    return hasDetail ? std::optional{best.second} : std::nullopt;
}

float trailLength(const Luma& sharp, const Luma& trailed) {
    std::vector<float> runs;
    for (int y = 0; y < sharp.size.y; ++y) {
        const auto differs = [&](int x) { return x < sharp.size.x && sharp.at({x, y}) != trailed.at({x, y}); };
        int x = 0;
        while (x < sharp.size.x && !differs(x)) ++x;
        int run = 0;
        while (differs(x + run)) ++run;
        if (run > 0) runs.push_back(float(run));
    }
    return medianOf(std::move(runs));
}

void StreakFinder::add(const Luma& before, const Luma& now, const Luma& after, vec2 velocity, float seconds) {
    const std::array frames{&before, &now, &after};
    const float noise = noiseBetween(before, now);
    const float ignored = std::min(3 * noise, 0.03f) + 1e-4f;
    const vec2 shift = velocity * seconds;
    if (length(shift) < 1) return;
    vec2 direction = normalize(shift);
    if (std::min(std::abs(direction.x), std::abs(direction.y)) < 0.12f) direction = round(direction);
    samples_.push_back({length(velocity), kinksAlong(direction, length(shift), frames, hidden_, noise),
                        kinksAlong({-direction.y, direction.x}, 0, frames, hidden_, noise),
                        lengthByMoments(now, direction, ignored)});
}

std::optional<StreakFinder::Result> StreakFinder::result() const {
    constexpr float kSameSpeed = 0.1f;  // within the tolerance of a verdict
    constexpr float kMinLength = 2.7f;  // pixels; any sharp edge dips at shorter lags
    if (samples_.size() < 2) return {};
    std::vector<MotionSample> steady = samples_;
    std::ranges::sort(steady, {}, &MotionSample::speed);
    const MotionSample typical = steady[steady.size() * 7 / 10];
    std::erase_if(steady, [&](const MotionSample& s) { return std::abs(s.speed / typical.speed - 1) > kSameSpeed; });
    if (steady.size() < 2) return {};

    std::vector<float> along(typical.along.size());
    std::vector<float> across(along.size());
    std::vector<float> byMoments;
    for (const MotionSample& s : steady) {
        std::ranges::transform(along, s.along, along.begin(), std::plus{});
        std::ranges::transform(across, s.across, across.begin(), std::plus{});
        if (s.byMoments) byMoments.push_back(*s.byMoments);
    }
    // What shows across the motion too is the thing's own size, or noise.
    const std::vector<float> all = dipsOf(along);
    const std::vector<float> own = dipsOf(across);
    std::vector<float> lengths = all;
    std::erase_if(lengths, [&](float lag) {
        return lag < kMinLength ||
               std::ranges::any_of(own, [&](float other) { return std::abs(lag - other) < 0.6f + 0.1f * other; });
    });
    lengths.resize(std::min<size_t>(lengths.size(), 2));

    if (2 * byMoments.size() > steady.size()) lengths = {medianOf(byMoments)};
    if (lengths.empty() && !all.empty()) lengths = {all[0] < kMinLength ? 0 : all[0]};
    if (lengths.empty()) return {};
    return Result{lengths, typical.speed};
}

}  // namespace lt
