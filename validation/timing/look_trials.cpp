// The two blends of a scene box. The scene stands still, so each pose is lit once and only the chain after it replays.
#include "validation/timing/curves.h"
#include "validation/timing/replay.h"

namespace lt {
namespace {

constexpr ivec2 kLookPictureSize{96, 54};
constexpr int kMostFrames = 4000;

const char* const kNoStand = "no air in the box is its own";

Look lookAtStand(const Scene& scene, const Stand& stand) {
    return stand.box == SceneBoxes::kNone ? Look{} : scene.sceneBoxes[stand.box].look;
}

/// One frame at `from`, and a cut to `to`.
class CutReplay {
public:
    CutReplay(const Replay& replay, const FrameRate& rate, const Camera& from, const Camera& to)
        : replay_{replay}, rate_{rate}, player_{replay.level, replay.tracer} {
        player_.paused = true;
        player_.moveCamera(from, true);
        replay.draw(player_.advanceTo(0, replay.settings), kLookPictureSize, replay.settings);
        player_.moveCamera(to, true);
    }

    Frame next() {
        ++frames_;
        return player_.advanceTo(time_ += rate_.stepAt(time_), replay_.settings);
    }
    float time() const { return float(time_); }
    bool isTooLong() const { return frames_ >= kMostFrames; }
    double meanRate(float until) const {
        double time = 0;
        int frames = 0;
        for (; time + rate_.stepAt(time) < until; ++frames) time += rate_.stepAt(time);
        return rate_.swings ? (frames + (until - time) / rate_.stepAt(time)) / until : rate_.fps;
    }

private:
    const Replay& replay_;
    FrameRate rate_;
    Player player_;
    double time_ = 0;
    int frames_ = 0;
};

/// The most by which a pixel is brighter, in 8-bit steps.
float stepsAbove(const Luma& picture, const Luma& rest) {
    float most = 0;
    for (size_t i = 0; i < rest.values.size(); ++i)
        most = std::max(most, srgbSteps(picture.values[i]) - srgbSteps(rest.values[i]));
    return most;
}

}  // namespace

Trial tryAfterglow(const Replay& replay, int box, const std::vector<Stand>& stands) {
    constexpr float kWellPastHalf = 0.15f;  // of the glow is left when the watch may end
    const std::string& name = replay.scene.sceneBoxes[box].volume.name;
    const Look& look = replay.scene.sceneBoxes[box].look;
    const auto stand = std::ranges::find(stands, box, &Stand::box);
    if (look.afterglow <= 0 || look.bloom <= 0)
        return Replay::unmeasured("afterglow", name, look.afterglow <= 0 ? "off" : "off, as the box has no bloom");
    if (stand == stands.end()) return Replay::unmeasured("afterglow", name, kNoStand);

    Frame fresh = CutReplay{replay, {}, stand->awayFromIt, stand->awayFromIt}.next();
    fresh.first = true;
    const Luma rest = replay.draw(fresh, kLookPictureSize, replay.settings);
    Trial trial{.position = stand->awayFromIt.position,
                .fieldOfView = glm::degrees(2 * std::atan(stand->awayFromIt.halfExtent(kLookPictureSize).x))};
    for (const FrameRate& rate : replay.rates) {
        Measurement m{.effect = "afterglow",
                      .box = name,
                      .rate = rate.name(),
                      .fps = rate.fps,
                      .expected = look.afterglow,
                      .unit = "s"};
        CutReplay cut{replay, rate, stand->towardsDistance, stand->awayFromIt};
        // Only the fastest rate is watched to the end: if a history stalls at all, it stalls there.
        const bool toTheEnd = !rate.swings && rate.fps == std::ranges::max(replay.rates, {}, &FrameRate::fps).fps;
        Series series;
        for (bool goesOn = true; goesOn;) {
            const Luma picture = replay.draw(cut.next(), kLookPictureSize, replay.settings);
            series.emplace_back(cut.time(), picture.mean());
            if (m.still.width == 0 && cut.time() >= 0.999f * std::ceil(15 * look.afterglow) / 15)
                m.still = replay.renderer.readPicture();
            const bool stalled = series.size() > 1 && series.back().y == series[series.size() - 2].y;
            const float steps = stepsAbove(picture, rest);
            if (stalled && steps > trial.stuckSteps)
                std::tie(trial.stuckSteps, trial.stuckRate) = std::pair{steps, m.rate};
            const bool measured =
                (series.back().y - rest.mean()) / (series[0].y - rest.mean()) < kWellPastHalf && m.still.width > 0;
            goesOn = !stalled && !cut.isTooLong() && !(measured && (!toTheEnd || steps <= 1));
        }
        if (std::abs(series[0].y - rest.mean()) < 1e-3f * rest.mean() + 1e-5f) {
            m.status = look.afterglow < 0.1 / rate.fps ? "gone within a frame" : "no distant view in sight";
        } else if (const auto time = timeToFall(series, rest.mean(), 0.5f)) {
            m.value = *time - series[0].x;
            m.fps = cut.meanRate(*time);
            m.curve = plotOf(series, series[0].y, rest.mean());
        } else {
            m.status = "it never halved";
        }
        trial.rates.push_back(std::move(m));
    }
    return trial;
}

Trial tryTransition(const Replay& replay, int box, const std::vector<Stand>& stands) {
    constexpr float kMinStops = 0.02f;  // a smaller change drowns in rounding
    const std::string& name = replay.scene.sceneBoxes[box].volume.name;
    const Look& look = replay.scene.sceneBoxes[box].look;
    const auto stand = std::ranges::find(stands, box, &Stand::box);
    if (look.transition <= 0) return Replay::unmeasured("transition", name, "off");
    if (stand == stands.end()) return Replay::unmeasured("transition", name, kNoStand);

    // It is entered from wherever the picture differs most. An afterglow would lag behind the blend, so it is left out.
    RenderSettings exposed = replay.settings;
    const auto stopsOf = [&](Frame frame, const std::optional<Look>& shown = {}) {
        frame.look = shown.value_or(frame.look);
        frame.look.afterglow = 0;
        return std::log2(replay.draw(frame, kLookPictureSize, exposed).mean() + 1e-12f);
    };
    const Frame here = CutReplay{replay, {}, stand->towardsDistance, stand->towardsDistance}.next();
    float settled = stopsOf(here);
    std::vector<std::pair<float, const Stand*>> others;
    others.reserve(stands.size());
    for (const Stand& other : stands)
        others.emplace_back(
            std::abs(lookAtStand(replay.scene, other).exposure - look.exposure) + 1e-3f * float(other.box != box),
            &other);
    std::ranges::stable_sort(others, {}, [](const auto& other) { return -other.first; });
    others.resize(std::min<size_t>(others.size(), 4));
    for (auto& [stops, other] : others) stops = std::abs(stopsOf(here, lookAtStand(replay.scene, *other)) - settled);
    const auto [stops, from] = std::ranges::max(others, {}, [](const auto& other) { return other.first; });
    if (stops < kMinStops) return Replay::unmeasured("transition", name, "no other place looks different");
    exposed.exposure -= 2 + (stopsOf(here, lookAtStand(replay.scene, *from)) + settled) /
                                2;  // so that the stills, halfway, are mid-grey
    settled = stopsOf(here);
    const float start = stopsOf(here, lookAtStand(replay.scene, *from));

    Trial trial{.position = stand->towardsDistance.position};
    for (const FrameRate& rate : replay.rates) {
        Measurement m{.effect = "transition",
                      .box = name,
                      .rate = rate.name(),
                      .fps = rate.fps,
                      .expected = look.transition,
                      .unit = "s"};
        CutReplay cut{replay, rate, from->towardsDistance, stand->towardsDistance};
        Series series{{0, start}};
        while (series.back().y != settled && !cut.isTooLong()) {
            const Frame frame = cut.next();
            series.emplace_back(cut.time(), stopsOf(frame));
            if (m.still.width == 0 &&
                (cut.time() >= 0.999f * std::ceil(7.5f * look.transition) / 15 || series.back().y == settled))
                m.still = replay.renderer.readPicture();
        }
        m.value = cut.isTooLong() ? std::nullopt : timeOfArrival(series);
        m.status = m.value ? "measured" : cut.isTooLong() ? "it never ended" : "over within a frame";
        if (m.value) m.fps = cut.meanRate(float(*m.value));
        m.curve = plotOf(series, start, settled);
        trial.rates.push_back(std::move(m));
    }
    return trial;
}

}  // namespace lt
