#include "validation/captures/comparison.h"

namespace lt {
namespace {

/// Windows overlap by half, so an effect that lasts for half of one lies whole in some window.
constexpr double kWindowSeconds = 12;
constexpr size_t kBlurMoments = 12;

/// What is kept of a moment once its window has gone.
struct Trace {
    double time;
    float difference;
    float motion;  ///< 0 where another effect differs, which would change the spectra too
    float share;
    vec2 place;
    bool isOpen;
};

void keepWorse(std::optional<EffectFit>& kept, const std::optional<EffectFit>& fit) {
    const auto rankOf = [](const EffectFit& f) {
        return std::pair{f.weight(), std::max(f.stuckSteps[0], f.stuckSteps[1])};
    };
    if (fit && (!kept || rankOf(*fit) > rankOf(*kept))) kept = fit;
}

void addTraces(const LikeMoments& like, std::vector<Trace>& traces) {
    for (const Moment& moment : like.moments) {
        const bool isOpen = moment.differs && !moment.isExplained;
        const auto earlier = std::ranges::lower_bound(traces, moment.time, {}, &Trace::time);
        if (earlier != traces.end())
            earlier->isOpen &= isOpen;
        else
            traces.push_back({moment.time, moment.meanDifference,
                              moment.differs && (moment.isExposure || moment.isExplained) ? 0 : moment.motion,
                              moment.differingShare, isOpen ? like.placeOf({&moment}) : vec2{0}, isOpen});
    }
}

/// Moments that move much, spread over the shot. A cut is no motion, so a moment counts by the least of those round it.
std::vector<double> blurTimesOf(const std::vector<Trace>& traces) {
    constexpr size_t kAround = 2;
    std::vector<std::pair<float, size_t>> motions;
    for (size_t i = kAround; i + kAround < traces.size(); ++i)
        motions.emplace_back(
            std::ranges::min(std::span{traces}.subspan(i - kAround, 2 * kAround + 1), {}, &Trace::motion).motion, i);
    std::ranges::sort(motions, std::greater{});
    std::erase_if(motions,
                  [most = motions.empty() ? 0 : motions[0].first](const auto& m) { return m.first <= 0.4f * most; });
    std::ranges::sort(motions, {}, &std::pair<float, size_t>::second);
    std::vector<double> times;
    const size_t count = std::min(kBlurMoments, (motions.size() + 1) / 2);
    times.reserve(count);
    for (size_t k = 0; k < count; ++k)
        times.push_back(traces[motions[(2 * k + 1) * motions.size() / (2 * count)].second].time);
    return times;
}

std::vector<Comparison::Unexplained> unexplainedIn(const std::vector<Trace>& traces) {
    constexpr double kSameEvent = 0.5;  // seconds
    std::vector<Comparison::Unexplained> events;
    for (const Trace& trace : traces) {
        if (!trace.isOpen) continue;
        if (events.empty() || trace.time > events.back().to + kSameEvent)
            events.push_back({trace.time, trace.time, trace.time, trace.place, 0});
        Comparison::Unexplained& event = events.back();
        event.to = trace.time;
        if (trace.share > event.share)
            std::tie(event.worstTime, event.place, event.share) = std::tie(trace.time, trace.place, trace.share);
    }
    return events;
}

}  // namespace

Comparison compare(const Footage& slow, const Footage& fast, double offset, glm::dvec2 range, const TileMask& mask,
                   int width, float shutterTime, const Progress& progress) {
    Comparison result;
    std::vector<Trace> traces;
    TileMask hud(mask.size(), true);
    for (int window = 0; window == 0 || range.x + (window + 1) * kWindowSeconds / 2 < range.y; ++window) {
        const double from = range.x + window * kWindowSeconds / 2;
        report(progress, "comparing like moments", float((from - range.x) / (range.y - range.x)));
        LikeMoments like{slow, fast, offset, {from, std::min(from + kWindowSeconds, range.y)}, mask};
        if (like.moments.size() < 2) continue;
        // An effect that was not asked for still explains its difference, and so is not taken for another.
        keepWorse(result.transition, fitTransition(like));
        keepWorse(result.afterglow, fitAfterglow(like));
        addTraces(like, traces);
        for (size_t i = 0; i < hud.size(); ++i) hud[i] = hud[i] && like.mask[i];
        result.changingShare = std::max(result.changingShare, like.changingShare);
    }
    if (traces.empty()) return result;
    result.blur = compareBlur(slow, fast, offset, blurTimesOf(traces), hud, width, shutterTime, progress);
    result.unexplained = unexplainedIn(traces);

    // A cut may fall a frame apart in the two, which is not where they differ most.
    constexpr size_t kMaxPoints = 600;
    float worst = -1;
    for (size_t i = 0; i < traces.size(); ++i) {
        const float lasting = std::min({traces[std::max<size_t>(i, 1) - 1].difference, traces[i].difference,
                                        traces[std::min(i + 1, traces.size() - 1)].difference});
        if (lasting > worst) std::tie(worst, result.worstTime) = std::pair{lasting, traces[i].time};
        if (i % (traces.size() / kMaxPoints + 1) == 0) result.curve.emplace_back(traces[i].time, 0);
        result.curve.back().y = std::max(result.curve.back().y, traces[i].difference);
    }
    return result;
}

}  // namespace lt
