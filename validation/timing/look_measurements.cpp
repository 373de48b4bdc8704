// The two blends of a scene box. The scene stands still, so each pose is lit once and only the chain after it replays.
#include "validation/timing/curves.h"
#include "validation/timing/replay.h"

namespace lt {
namespace {

constexpr ivec2 kLookPictureSize{96, 54};
constexpr int kMaxFrames = 4000;

const char* const kNoViewpoint = "no air in the box is its own";

Look lookAtViewpoint(const Scene& scene, const BoxViewpoint& viewpoint) {
    return viewpoint.box == SceneBoxes::kNone ? Look{} : scene.sceneBoxes[viewpoint.box].look;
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
    bool isTooLong() const { return frames_ >= kMaxFrames; }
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

/// A veil needs something brighter than white, which the check's plain light may not give at the box's exposure.
float stopsToVeil(const Replay& replay, const BoxViewpoint& viewpoint) {
    constexpr float kWellOverWhite = 4;
    float brightest = 0;
    for (const Camera& camera : {viewpoint.towardsDistance, viewpoint.awayFromIt}) {
        Frame frame = CutReplay{replay, {}, camera, camera}.next();
        frame.look.veil = 0;
        brightest = std::max(brightest, replay.draw(frame, kLookPictureSize, replay.settings).mean());
    }
    return brightest > 0 ? std::max(std::log2(kWellOverWhite / brightest), 0.0f) : 0;
}

}  // namespace

EffectMeasurements measureAfterglow(const Replay& given, int box, const std::vector<BoxViewpoint>& viewpoints) {
    constexpr float kWellPastHalf = 0.15f;  // of the glow is left when the watch may end
    Replay replay = given;
    const std::string& name = replay.scene.sceneBoxes[box].volume.name;
    const Look& look = replay.scene.sceneBoxes[box].look;
    const auto viewpoint = std::ranges::find(viewpoints, box, &BoxViewpoint::box);
    if (look.afterglow <= 0 || look.bloom + look.veil <= 0)
        return Replay::unmeasured("afterglow", name,
                                  look.afterglow <= 0 ? "off" : "off, as the box has no bloom and no veil");
    if (viewpoint == viewpoints.end()) return Replay::unmeasured("afterglow", name, kNoViewpoint);

    if (look.bloom <= 0) replay.settings.exposure += stopsToVeil(replay, *viewpoint);

    Frame fresh = CutReplay{replay, {}, viewpoint->awayFromIt, viewpoint->awayFromIt}.next();
    fresh.first = true;
    const Luma rest = replay.draw(fresh, kLookPictureSize, replay.settings);
    EffectMeasurements measured{
        .position = viewpoint->awayFromIt.position,
        .fieldOfView = glm::degrees(2 * std::atan(viewpoint->awayFromIt.halfExtent(kLookPictureSize).x))};
    for (const FrameRate& rate : replay.rates) {
        Measurement m{.effect = "afterglow",
                      .box = name,
                      .rate = rate.name(),
                      .fps = rate.fps,
                      .expected = look.afterglow,
                      .unit = "s"};
        CutReplay cut{replay, rate, viewpoint->towardsDistance, viewpoint->awayFromIt};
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
            if (stalled && steps > measured.stuckSteps)
                std::tie(measured.stuckSteps, measured.stuckRate) = std::pair{steps, m.rate};
            const bool isPastHalf =
                (series.back().y - rest.mean()) / (series[0].y - rest.mean()) < kWellPastHalf && m.still.width > 0;
            goesOn = !stalled && !cut.isTooLong() && !(isPastHalf && (!toTheEnd || steps <= 1));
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
        measured.rates.push_back(std::move(m));
    }
    return measured;
}

EffectMeasurements measureTransition(const Replay& replay, int box, const std::vector<BoxViewpoint>& viewpoints) {
    constexpr float kMinStops = 0.02f;  // a smaller change drowns in rounding
    const std::string& name = replay.scene.sceneBoxes[box].volume.name;
    const Look& look = replay.scene.sceneBoxes[box].look;
    const auto viewpoint = std::ranges::find(viewpoints, box, &BoxViewpoint::box);
    if (look.transition <= 0) return Replay::unmeasured("transition", name, "off");
    if (viewpoint == viewpoints.end()) return Replay::unmeasured("transition", name, kNoViewpoint);

    // It is entered from wherever the picture differs most. An afterglow would lag behind the blend, so it is left out.
    RenderSettings exposed = replay.settings;
    const Frame here = CutReplay{replay, {}, viewpoint->towardsDistance, viewpoint->towardsDistance}.next();
    // The haze of both looks is kept to this box's air, so that any blend of them can be shown here.
    const std::array<HazeVolume, 2> hazeHere{{{here.hazeVolumes[0].unitFromWorld, 1}, {}}};
    const auto stopsOf = [&](Frame frame, const std::optional<Look>& shown = {}) {
        frame.look = shown.value_or(frame.look);
        frame.look.afterglow = 0;
        frame.hazeVolumes = hazeHere;
        return std::log2(replay.draw(frame, kLookPictureSize, exposed).mean() + 1e-12f);
    };
    float settled = stopsOf(here);
    std::vector<std::pair<float, const BoxViewpoint*>> others;
    others.reserve(viewpoints.size());
    for (const BoxViewpoint& other : viewpoints)
        others.emplace_back(
            std::abs(lookAtViewpoint(replay.scene, other).exposure - look.exposure) + 1e-3f * float(other.box != box),
            &other);
    std::ranges::stable_sort(others, {}, [](const auto& other) { return -other.first; });
    others.resize(std::min<size_t>(others.size(), 4));
    for (auto& [stops, other] : others)
        stops = std::abs(stopsOf(here, lookAtViewpoint(replay.scene, *other)) - settled);
    const auto [stops, from] = std::ranges::max(others, {}, [](const auto& other) { return other.first; });
    if (stops < kMinStops) return Replay::unmeasured("transition", name, "no other place looks different");
    exposed.exposure -= 2 + (stopsOf(here, lookAtViewpoint(replay.scene, *from)) + settled) /
                                2;  // so that the stills, halfway, are mid-grey
    settled = stopsOf(here);
    const float start = stopsOf(here, lookAtViewpoint(replay.scene, *from));

    EffectMeasurements measured{.position = viewpoint->towardsDistance.position};
    for (const FrameRate& rate : replay.rates) {
        Measurement m{.effect = "transition",
                      .box = name,
                      .rate = rate.name(),
                      .fps = rate.fps,
                      .expected = look.transition,
                      .unit = "s"};
        CutReplay cut{replay, rate, from->towardsDistance, viewpoint->towardsDistance};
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
        measured.rates.push_back(std::move(m));
    }
    return measured;
}

}  // namespace lt
