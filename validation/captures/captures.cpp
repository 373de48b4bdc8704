#include "validation/captures/captures.h"

#include <fmt/format.h>

#include <charconv>

#include "base/error.h"
#include "base/text.h"
#include "validation/captures/comparison.h"
#include "validation/timing/verdicts.h"

namespace lt {
namespace {

/// Rates that are nearer than this ratio show no fault within the default tolerance.
constexpr double kMinRateRatio = 1.16;
/// A shot of which this fraction differs for no known cause, over this much of the picture, has not been repeated well.
constexpr double kUnsteadyFraction = 0.4;
constexpr float kUnsteadyShare = 0.1f;

/// Captures that agree prove nothing if less of the picture than this ever changes, as in a black room.
constexpr float kMinChangingShare = 0.1f;

/// Seconds by which two recordings of a whole shot may end apart. Less is too short to hold an effect.
constexpr double kSameEnd = 0.3;

std::optional<vec4> rectangleIn(const std::string& text) {
    const std::vector<std::string> items = splitList(text);
    vec4 numbers{0};
    for (int i = 0; i < 4 && items.size() == 4; ++i)
        if (const char* last = items[i].data() + items[i].size();
            std::from_chars(items[i].data(), last, numbers[i]).ptr != last)
            return {};
    return items.size() == 4 ? std::optional{numbers} : std::nullopt;
}

/// Each tile that a mask touches is left out.
TileMask maskOf(const std::vector<std::string>& masks, const Footage& first) {
    const ivec2 tiles = first.tiles;
    TileMask mask(size_t(tiles.x) * tiles.y);
    const auto cover = [&](vec2 from, vec2 to, vec2 size) {
        const ivec2 low{floor(clamp(from / size, 0.0f, 1.0f) * vec2{tiles})};
        const ivec2 high{ceil(clamp(to / size, 0.0f, 1.0f) * vec2{tiles})};
        for (int y = low.y; y < high.y; ++y)
            for (int x = low.x; x < high.x; ++x) mask[y * tiles.x + x] = true;
    };
    for (const std::string& text : masks) {
        if (const std::optional<vec4> r = rectangleIn(text); r && r->z > 0 && r->w > 0 && std::isfinite(length(*r))) {
            cover({r->x, r->y}, {r->x + r->z, r->y + r->w}, first.facts.size);
            continue;
        }
        if (std::error_code missing; !std::filesystem::is_regular_file(text, missing))
            throw InputError{fmt::format(
                "--mask is '{}'; give X,Y,W,H in pixels, or a picture that is white where the HUD is", text)};
        const Image image = readImageFile(text);
        for (ivec2 at{0}; at.y < image.height; ++at.y)
            for (at.x = 0; at.x < image.width; ++at.x)
                if (const uint8_t* p = image.at(at.x, at.y); std::min(std::max({p[0], p[1], p[2]}), p[3]) > 127)
                    cover(at, at + 1, {image.width, image.height});
    }
    if (std::ranges::count(mask, false) < std::ssize(mask) / 10)
        throw InputError{"--mask covers nearly all of the picture; mask only the HUD"};
    return mask;
}

std::vector<std::string> warningsOf(const CaptureFacts& facts) {
    constexpr size_t kMaxNamed = 8;
    std::vector<std::string> warnings;
    if (facts.fps != facts.recordedFps)
        warnings.push_back(fmt::format("{}: its frames repeat, so the game ran at {:.4g} fps and not {:.4g}",
                                       facts.argument, facts.fps, facts.recordedFps));
    if (!facts.dropped.empty())
        warnings.push_back(fmt::format(
            "{}: frames are dropped at {:.3f} s{}", facts.argument,
            fmt::join(std::span{facts.dropped}.first(std::min(facts.dropped.size(), kMaxNamed)), ", "),
            facts.dropped.size() > kMaxNamed ? fmt::format(", and {} more times", facts.dropped.size() - kMaxNamed)
                                             : ""));
    return warnings;
}

/// Each capture is compared with the slowest. One that is alone is compared with itself, which only measures it.
class CaptureCheck {
public:
    CaptureCheck(const CaptureRequest& request, SceneReport& report, const Progress& progress)
        : request_{request}, report_{report} {
        for (const std::string& argument : request.captures)
            openCapture(argument);  // a wrong one should not wait for the others
        for (const std::string& argument : request.captures)
            footages_.emplace_back(argument, request.range.y + (footages_.empty() ? 0 : kMaxOffset),
                                   footages_.empty() ? std::nullopt : std::optional{footages_[0].tiles}, progress);
        checkRecordings();
        // All that is brighter than white counts as clipped, so a bright HDR shot is taken with a higher white.
        if (const float bright = std::ranges::max_element(footages_, {}, &Footage::brightLight)->brightLight;
            bright > 1)
            for (Footage& footage : footages_) footage.white = 2 * bright;
        const TileMask mask = maskOf(request.masks, footages_[0]);
        for (size_t i = 1; i < footages_.size(); ++i)
            footages_[i].facts.offset = findOffset(footages_[0], footages_[i], request.range, mask);
        for (const Footage& footage : footages_) report.captures.push_back(footage.facts);

        const Footage& slow = footages_[slowest_];
        for (size_t i = 0; i < footages_.size(); ++i) {
            if (i == slowest_ && footages_.size() > 1) continue;
            const Footage& fast = footages_[i];
            const double offset = fast.facts.offset - slow.facts.offset;
            const glm::dvec2 range{
                std::max({request.range.x + slow.facts.offset, slow.times.front(), fast.times.front() - offset}),
                std::min({request.range.y + slow.facts.offset, slow.times.back(), fast.times.back() - offset})};
            pairs_.push_back({i, range.y - range.x,
                              compare(slow, fast, offset, range, mask, footages_[0].facts.size.x,
                                      report.settings.render.shutterTime, progress)});
            if (i != slowest_ && !pairs_.back().found.curve.empty()) addDifference(pairs_.back());
        }
    }

    void judgeEffects() {
        if (request_.afterglow)
            judge(measurementsOf("afterglow", "s", [](const Comparison& c) { return c.afterglow; }), report_);
        if (request_.transition)
            judge(measurementsOf("transition", "s", [](const Comparison& c) { return c.transition; }), report_);
        if (request_.blur)
            judge(measurementsOf("camera-blur", "px", [](const Comparison& c) { return c.blur.fit; }), report_);
        const bool hasError = std::ranges::any_of(report_.findings, &Finding::isError);
        for (const Pair& pair : pairs_) addUnexplained(pair);
        rankAndName(report_.findings, {});
        if (!hasError) checkEnds();
        for (const Pair& pair : pairs_)
            if (!hasError) checkSteady(pair);
        // Captures that change, and agree at every like moment, have no fault even where no effect can be measured. But
        // one that is asked for by name must be seen.
        const bool agree = footages_.size() > 1 && !hasError && pairs_[0].found.changingShare > kMinChangingShare &&
                           request_.afterglow && request_.transition && request_.blur;
        for (Measurement& m : report_.timing)
            if (agree && !m.value && m.effect != "camera-blur")
                std::tie(m.isCompared, m.status) = std::pair{true, "not found to differ"};
        if (std::ranges::none_of(report_.timing, [](const Measurement& m) { return m.value || m.isCompared; }))
            throw InputError{
                report_.scene,
                "there is nothing to measure: no fading glow, change of exposure or steady motion of the kind that was "
                "asked for shows; record a light going out, a walk into another exposure, or a steady pan"};
    }

private:
    struct Pair {
        size_t fast;
        double seconds;
        Comparison found;
    };

    void checkRecordings() {
        const CaptureFacts& first = footages_[0].facts;
        if (footages_[0].times.back() <= request_.range.x)
            throw InputError{first.argument,
                             fmt::format("it ends at {:.2f} s, before the range begins", footages_[0].times.back())};
        double fastest = 0;
        for (size_t i = 0; i < footages_.size(); ++i) {
            const CaptureFacts& facts = footages_[i].facts;
            if (std::abs(double(facts.size.x) * first.size.y / (double(facts.size.y) * first.size.x) - 1) > 0.02)
                throw InputError{
                    facts.argument,
                    fmt::format(
                        "it is {}x{}, and {} is {}x{}, so they show different views; record them with one aspect ratio",
                        facts.size.x, facts.size.y, first.argument, first.size.x, first.size.y)};
            if (facts.fps < footages_[slowest_].facts.fps) slowest_ = i;
            fastest = std::max(fastest, facts.fps);
        }
        if (const double fps = footages_[slowest_].facts.fps; footages_.size() > 1 && fastest < kMinRateRatio * fps)
            throw InputError{report_.scene, fmt::format("the game runs at about {:.4g} fps in each capture, which "
                                                        "compares nothing; record one at twice or half that rate",
                                                        fps)};
    }

    double onFirstClock(double slowTime) const { return slowTime - footages_[slowest_].facts.offset; }
    vec2 pixelAt(vec2 place) const { return round(place * vec2{footages_[0].facts.size}); }

    void addDifference(const Pair& pair) {
        constexpr int kShownWidth = 640;
        const Footage& slow = footages_[slowest_];
        const Footage& fast = footages_[pair.fast];
        const ivec2 size = max(slow.facts.size * std::min(kShownWidth, slow.facts.size.x) / slow.facts.size.x, 1);
        CaptureDifference difference{slowest_, pair.fast, pair.found.curve, onFirstClock(pair.found.worstTime)};
        for (vec2& point : difference.curve) point.x = float(onFirstClock(point.x));
        difference.slowPicture = slow.reader->pictureAt(pair.found.worstTime).shown(size);
        difference.fastPicture = fast.reader->pictureAt(difference.worstTime + fast.facts.offset).shown(size);
        difference.difference = differenceImage(difference.slowPicture, difference.fastPicture);
        report_.differences.push_back(std::move(difference));
    }

    EffectMeasurements measurementsOf(const std::string& effect, const char* unit,
                                      const std::function<std::optional<EffectFit>(const Comparison&)>& fitOf) const {
        EffectMeasurements measured;
        for (const Footage& footage : footages_)
            measured.rates.push_back({.effect = effect,
                                      .rate = fmt::format("{:.4g} fps", footage.facts.fps),
                                      .fps = footage.facts.fps,
                                      .unit = unit,
                                      .status = "not found"});
        std::optional<EffectFit> worst;
        for (const Pair& pair : pairs_)
            if (const auto fit = fitOf(pair.found); fit && (!worst || fit->weight() > worst->weight())) worst = fit;
        if (worst)
            std::tie(measured.time, measured.pixel, measured.slack) =
                std::tuple{onFirstClock(worst->time), pixelAt(worst->place), worst->slack};

        for (const Pair& pair : pairs_) {
            const std::optional<EffectFit> fit = fitOf(pair.found);
            for (const auto& [side, index] : {std::pair{size_t{0}, slowest_}, {size_t{1}, pair.fast}}) {
                Measurement& m = measured.rates[index];
                if (const std::optional<EffectFit>& own = side == 0 ? worst : fit)
                    std::tie(m.value, m.curve) = std::tie(own->values[side], own->curves[side]);
                if (fit && fit->stuckSteps[side] > measured.stuckSteps)
                    std::tie(measured.stuckSteps, measured.stuckRate) = std::tie(fit->stuckSteps[side], m.rate);
                if (effect != "camera-blur") continue;
                m.isCompared = pair.found.blur.isSame && pair.fast != slowest_;
                m.status = m.isCompared ? "the same at each rate" : pair.found.blur.reason;
                // Its spectra agree with the slowest capture's, which says more than a streak measured alone does.
                if (m.isCompared && worst && (!m.value || worst->explainsDifference)) m.value = worst->values[0];
            }
        }
        // Where like moments agree there is no fault, so values that say otherwise are poorly measured.
        if (worst && !worst->explainsDifference && valuesDiffer(measured)) {
            for (Measurement& m : measured.rates) {
                std::tie(m.isCompared, m.status) = std::pair{true, "the same at each rate"};
                m.value.reset();
            }
        }
        return measured;
    }

    bool valuesDiffer(const EffectMeasurements& measured) const {
        glm::dvec2 range{kInfinity, 0};
        for (const Measurement& m : measured.rates)
            range = {std::min(range.x, m.value.value_or(range.x)), std::max(range.y, m.value.value_or(0))};
        return range.y - range.x > std::max(report_.settings.validate.rateTolerance * range.x, measured.slack);
    }

    void addUnexplained(const Pair& pair) {
        constexpr size_t kMaxTold = 3;
        std::vector<Comparison::Unexplained> events = pair.found.unexplained;
        std::ranges::sort(events, std::greater{}, [](const auto& e) { return e.share * (e.to - e.from); });
        for (const Comparison::Unexplained& event : std::span{events}.first(std::min(events.size(), kMaxTold))) {
            const vec2 pixel = pixelAt(event.place);
            report_.findings.push_back(
                {.kind = FindingKind::Unexplained,
                 .message =
                     fmt::format("From {:.2f} to {:.2f} s, up to {:.0f}% of the picture differs between {:.4g} and "
                                 "{:.4g} fps, most at the pixel {}, {}. No afterglow, exposure or blur explains it. If "
                                 "it is a HUD or a random effect, leave it out with --mask.",
                                 onFirstClock(event.from), onFirstClock(event.to), std::ceil(100 * event.share),
                                 footages_[slowest_].facts.fps, footages_[pair.fast].facts.fps, pixel.x, pixel.y),
                 .timing = {.time = onFirstClock(event.worstTime), .pixel = pixel},
                 .keys = {.subject = fmt::format("{:.0f}", onFirstClock(event.worstTime))}});
        }
    }

    /// A file that does not state its length is taken for whole only if it ends about when the others do.
    void checkEnds() const {
        const auto endOf = [&](const Footage& footage) {
            return std::min(footage.times.back() - footage.facts.offset, request_.range.y);
        };
        const Footage& longest = *std::ranges::max_element(footages_, {}, endOf);
        for (const Footage& footage : footages_)
            if (footage.reader->mayBeCutOff() && endOf(footage) < endOf(longest) - kSameEnd)
                throw InputError{
                    footage.facts.argument,
                    fmt::format("it may be cut off: it does not state its length, and ends {:.1f} s before {} does. "
                                "Record it again or, if it is whole, give --range :{:.1f}",
                                endOf(longest) - endOf(footage), longest.facts.argument, endOf(footage))};
    }

    void checkSteady(const Pair& pair) const {
        double seconds = 0;
        for (const Comparison::Unexplained& event : pair.found.unexplained)
            seconds += event.share > kUnsteadyShare ? event.to - event.from : 0;
        if (seconds > kUnsteadyFraction * pair.seconds)
            throw InputError{report_.scene,
                             fmt::format("the shot is too unsteady to judge: for {:.1f} of {:.1f} s the captures "
                                         "differ in a way that no known effect explains. Script the camera, fix the "
                                         "time step and the random seeds, and use the same quality settings in each",
                                         seconds, pair.seconds)};
    }

    const CaptureRequest& request_;
    SceneReport& report_;
    std::vector<Footage> footages_;
    size_t slowest_ = 0;
    std::vector<Pair> pairs_;
};

}  // namespace

std::vector<std::string> checkCaptures(const CaptureRequest& request, SceneReport& report, const Progress& progress) {
    CaptureCheck{request, report, progress}.judgeEffects();
    std::vector<std::string> warnings;
    if (request.captures.size() == 1)
        warnings.emplace_back("one capture can be measured but not compared; give a second, at another rate");
    for (const CaptureFacts& facts : report.captures)
        std::ranges::copy(warningsOf(facts), std::back_inserter(warnings));
    return warnings;
}

}  // namespace lt
