#include "validation/footage/footage.h"

#include <fmt/core.h>

#include "base/error.h"
#include "validation/timing/statistics.h"

namespace lt {
namespace {

constexpr int kTilesAcross = 64;
constexpr size_t kMinFrames = 6;

/// No game is slower than this, so a picture that stands for longer is a still one.
constexpr double kSlowestGame = 8;
/// A tile that changes by this many steps is no rounding of a slow fade.
constexpr float kClearChange = 2.5f;
/// Motion that changes a tile by this many steps a frame is too fast for a codec to skip, as it skips a slow drift.
constexpr float kPlainChange = 4 * kClearChange;
/// A repeated frame changes by less than this fraction of what those round it do. A codec leaves it some change.
constexpr float kRepeatChange = 0.2f;
/// If fewer frames than this fraction are held, the game has only dropped those.
constexpr double kRegularRepeats = 0.15;
/// In motion, the squared changes one way are at least this fraction of those the other way.
constexpr float kMinCounterChange = 0.2f;

/// Times that are rounded to a millisecond, or a recorder's jitter, leave a step this near to the usual one.
bool isUsualStep(double step, double usual) {
    return std::abs(step - usual) < 0.2 * usual + 0.001;
}

[[noreturn]] void failSpool() {
    throw MachineError{"cannot write a temporary file; free some disk space"};
}

}  // namespace

Luma Clip::at(double time) const {
    const size_t after = std::ranges::upper_bound(times, time) - times.begin();
    if (after == 0 || after == times.size()) return frames[after == 0 ? 0 : after - 1];
    Luma blend = frames[after - 1];
    const auto fraction = float((time - times[after - 1]) / (times[after] - times[after - 1]));
    for (size_t i = 0; i < blend.values.size(); ++i)
        blend.values[i] += fraction * (frames[after].values[i] - blend.values[i]);
    return blend;
}

Luma codesOf(Luma tiles) {
    for (float& value : tiles.values) value = srgbSteps(value);
    return tiles;
}

Luma stopsOf(Luma tiles) {
    constexpr float kNearBlack = 0.003f;
    for (float& value : tiles.values) value = std::log2(value + kNearBlack);
    return tiles;
}

Footage::Footage(const std::string& argument, double until, std::optional<ivec2> given, const Progress& progress)
    : facts{argument}, tiles{given.value_or(ivec2{0})}, reader{openCapture(argument)} {
    if (!spool_) failSpool();
    const std::vector<Change> changes = readFrames(until, progress);
    if (times.size() < kMinFrames)
        throw InputError{argument, fmt::format("it has {} frames; record at least {}", times.size(), kMinFrames)};
    findRecordedRate();
    findRates(changes);
}

std::vector<Footage::Change> Footage::readFrames(double until, const Progress& progress) {
    std::vector<Change> changes;
    std::vector<float> brightLights;
    Luma before;
    while (const std::optional<double> time = reader->next()) {
        if (*time > until) break;
        if (!times.empty() && *time <= times.back()) continue;
        report(progress, "reading frames", float(std::min(*time / std::min(reader->seconds() + 1e-3, until), 1.0)));
        const Picture picture = reader->picture();
        const ivec2 size = picture.size();
        if (times.empty()) facts.size = size;
        if (size != facts.size)
            throw InputError{
                facts.argument,
                fmt::format("its frame at {:.2f} s is {}x{}, and those before it are {}x{}; record it at one size",
                            *time, size.x, size.y, facts.size.x, facts.size.y)};
        if (tiles.x == 0)
            tiles = max(ivec2{round(vec2{size} * float(kTilesAcross) / float(std::max(size.x, size.y)))}, 1);
        Luma now = picture.luma(tiles);
        if (std::fwrite(now.values.data(), sizeof(float), now.values.size(), spool_.get()) != now.values.size())
            failSpool();
        brightLights.push_back(quantileOf(now.values, 0.75));
        now = codesOf(std::move(now));
        Change& change = changes.emplace_back();
        float rises = 0;
        float falls = 0;
        for (size_t i = 0; i < before.values.size(); ++i) {
            const float step = now.values[i] - before.values[i];
            if (step > 0)
                rises += step * step;
            else
                falls += step * step;
            change.most = std::max(change.most, std::abs(step));
        }
        change.mean = std::sqrt((rises + falls) / float(now.values.size()));
        change.isMotion = std::min(rises, falls) > kMinCounterChange * std::max(rises, falls);
        before = std::move(now);
        times.push_back(*time);
    }
    if (std::fflush(spool_.get()) != 0) failSpool();
    brightLight = quantileOf(std::move(brightLights), 0.75);
    return changes;
}

// Only a steady rate has frames that are due, and so can lack one. Some files round their times, so a mean is taken.
void Footage::findRecordedRate() {
    std::vector<double> steps(times.size() - 1);
    for (size_t i = 0; i < steps.size(); ++i) steps[i] = times[i + 1] - times[i];
    const double usual = quantileOf(steps, 0.5);
    const auto odd = std::ranges::count_if(steps, [&](double step) { return !isUsualStep(step, usual); });
    if (double(odd) < kRegularRepeats * double(steps.size())) {
        // A frame that only comes late is made up for by the next.
        const auto isGap = [&](size_t i) {
            const double shortest =
                std::min({usual, steps[std::max<size_t>(i, 1) - 1], steps[std::min(i + 1, steps.size() - 1)]});
            return steps[i] + shortest > 2.6 * usual;
        };
        for (size_t i = 0; i < steps.size(); ++i)
            if (isGap(i)) facts.dropped.push_back(times[i] + usual);
        std::erase_if(steps, [&](double step) { return !isUsualStep(step, usual); });
    }
    const auto tidy = [](double fps) { return std::abs(fps / std::round(fps) - 1) < 0.0007 ? std::round(fps) : fps; };
    facts.fps = facts.recordedFps = tidy(double(steps.size()) / std::accumulate(steps.begin(), steps.end(), 0.0));
}

void Footage::findRates(const std::vector<Change>& changes) {
    // A hold is a run of frames with next to no change, between two with a clear one.
    struct Hold {
        size_t first, length;
    };
    std::vector<Hold> holds;
    for (size_t first = 1; first < changes.size(); ++first) {
        if (changes[first].most < kClearChange) continue;
        float within = 0;
        for (size_t end = first + 1; end < changes.size() && double(end - first) <= facts.fps / kSlowestGame; ++end) {
            if (changes[end].most >= kClearChange && changes[end].mean > kRepeatChange * changes[first].mean) {
                if (within > kRepeatChange * std::min(changes[first].mean, changes[end].mean)) break;
                holds.push_back({first, end - first});
                first = end - 1;
                break;
            }
            within = std::max(within, changes[end].mean);
        }
    }
    const auto held = std::ranges::count_if(holds, [](const Hold& hold) { return hold.length > 1; });
    const bool isRegular = held >= 4 && double(held) >= kRegularRepeats * double(holds.size());
    // A codec may sharpen a repeated frame so much that it splits a hold, and leaves a stray one of one frame.
    if (double(std::ssize(holds) - held) < kRegularRepeats * double(holds.size()) && isRegular) {
        for (size_t i = 1; i < holds.size(); ++i) {
            if (std::min(holds[i - 1].length, holds[i].length) > 1 ||
                holds[i - 1].first + holds[i - 1].length != holds[i].first)
                continue;
            if (holds[i].length == 1 && holds[i - 1].length > 1 && i + 1 < holds.size() && holds[i + 1].length == 1)
                continue;
            holds[i - 1].length += holds[i].length;
            holds.erase(holds.begin() + ptrdiff_t(i));
        }
    }
    double cadence = 0;
    std::vector<std::optional<bool>> isDrawn(times.size());
    for (const auto& [first, length] : holds) {
        cadence += double(length) / double(holds.size());
        if (!isRegular && length > 3) continue;
        isDrawn[first] = isDrawn[first + length] = true;
        std::fill_n(isDrawn.begin() + ptrdiff_t(first) + 1, length - 1, false);
        // A codec holds a slow fade too, and a camera may rest. So the picture must move in each frame round the hold.
        const auto moves = [&](size_t i) {
            return i < changes.size() && changes[i].isMotion && changes[i].most >= kPlainChange;
        };
        if (!isRegular && length > 1 && moves(first - 1) && moves(first) && moves(first + length) &&
            moves(first + length + 1))
            facts.dropped.push_back(times[first + 1]);
    }
    std::ranges::sort(facts.dropped);
    if (!isRegular || std::abs(cadence / std::round(cadence) - 1) < 0.04) cadence = isRegular ? std::round(cadence) : 1;
    facts.fps /= cadence;

    // Where the picture stands still, the game is taken to keep its pace.
    const std::vector<double> recorded = std::exchange(times, {});
    double due = 0;
    for (size_t i = 0; i < recorded.size(); ++i) {
        if (!isDrawn[i].value_or(double(i) > due - 0.5 || changes[i].most >= kPlainChange)) continue;
        due = (std::abs(double(i) - due) < 1 && !isDrawn[i] ? due : double(i)) + cadence;
        times.push_back(recorded[i]);
        numbers_.push_back(i);
    }
}

size_t Footage::indexNear(double time) const {
    const size_t after = std::min<size_t>(std::ranges::lower_bound(times, time) - times.begin(), times.size() - 1);
    return after > 0 && time - times[after - 1] < times[after] - time ? after - 1 : after;
}

Clip Footage::clip(double from, double to) const {
    Clip clip;
    const size_t count = size_t(tiles.x) * tiles.y;
    for (size_t i = std::max<size_t>(indexNear(from), 1) - 1; i < std::min(indexNear(to) + 2, times.size()); ++i) {
        Luma& frame = clip.frames.emplace_back(tiles, std::vector<float>(count));
        const auto bytes = std::as_writable_bytes(std::span{frame.values});
        if (!platform::readAt(spool_.get(), numbers_[i] * bytes.size(), bytes)) failSpool();
        for (float& light : frame.values) light /= white;
        clip.times.push_back(times[i]);
    }
    return clip;
}

}  // namespace lt
