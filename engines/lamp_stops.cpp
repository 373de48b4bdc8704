#include "engines/lamp_stops.h"

#include <fmt/core.h>

#include "bake/color/color_baker.h"
#include "level/lights/emitters.h"
#include "level/lights/lamp_placing.h"

namespace lt {
namespace {

using Way = std::vector<Stop>;

/// Each stop costs a run of the colour bake and a layer's bytes.
constexpr size_t kStopBudget = 32;
constexpr size_t kMaxStops = 16;
/// What is this near a stop, in metres, needs no other, as the cells are about that coarse.
constexpr float kNearStop = 1;
/// Further than this from the level, a source gives it next to nothing.
constexpr float kLevelMargin = 10;

/// In metres. The add-ons blend by the same measure.
float distanceBetween(const Stop& a, const Stop& b) {
    constexpr float kBeamLength = 3;  // a spot that turns moves its patch of light
    constexpr float kOtherArea = 1000;
    return distance(a.position, b.position) + (a.area == b.area ? 0 : kOtherArea) +
           kBeamLength * distance(a.direction, b.direction);
}

/// Each next stop is the point of the way that is furthest from all before it, so any first few are well spread.
Way stopsAlong(const Way& way, size_t most) {
    if (way.empty()) return {};
    Way stops{way[0]};
    std::vector<float> gaps(way.size(), kInfinity);
    while (stops.size() < most) {
        for (size_t i = 0; i < way.size(); ++i) gaps[i] = std::min(gaps[i], distanceBetween(way[i], stops.back()));
        const auto widest = std::ranges::max_element(gaps);
        if (*widest <= kNearStop) break;
        stops.push_back(way[widest - gaps.begin()]);
    }
    return stops;
}

Stop stopOf(const PlacedLamp& lamp, double time) {
    return {lamp.shape.position, lamp.shape.cone.x != 0 ? lamp.shape.direction : vec3{0}, lamp.area, time};
}

/// The middle of a mover's light, a little before a flat one so that it is in the air. Nothing if it has none.
std::optional<Stop> glowOf(const Mover& mover, const std::vector<Emitter>& emitters) {
    Stop sum{vec3{0}, vec3{0}, AreaId::Exterior};
    float total = 0;
    for (const Emitter& emitter : emitters) {
        if (!mover.joints.contains(emitter.joint)) continue;
        const float power = luminance(fluxOf(emitter));
        sum.position += power * (emitter.triangle.centre() + kGrowth * emitter.triangle.normal());
        sum.direction += power * emitter.triangle.normal();
        total += power;
    }
    if (!(total > 0)) return {};
    return Stop{sum.position / total, sum.direction / total, AreaId::Exterior};
}

Stop movedBy(const dmat4& motion, Stop stop) {
    stop.position = motion * dvec4{stop.position, 1};
    stop.direction = motion * dvec4{stop.direction, 0};
    return stop;
}

class StopChooser {
public:
    StopChooser(const Tracer& tracer, std::span<const Mover> movers)
        : tracer_{tracer}, level_{tracer.level()}, scene_{*level_.scene}, movers_{movers}, rest_{restPose(scene_)} {}

    /// `emitters` are as they are at the start.
    void choose(StoppedBake& stopped, const std::vector<Emitter>& emitters, float lampIntensity) {
        constexpr int kSteps = 256;
        const Pose first = poseAt(scene_, 0);
        for (const PlacedLamp& lamp : level_.lamps) tracks_.push_back({{stopOf(lamp, 0)}});
        for (const Mover& mover : movers_) {
            const std::optional<Stop> glow = glowOf(mover, emitters);
            stopped.atRest.push_back(movedBy(inverse(motionOf(mover, first)), glow.value_or(Stop{})));
            tracks_.push_back({glow ? Way{placed(*glow, 0)} : Way{}});
        }
        const bool moves = !movers_.empty() || std::ranges::any_of(level_.lamps, &PlacedLamp::moves);
        for (int step = 1; step <= kSteps && moves; ++step)
            follow(double{animationSeconds(scene_)} * step / kSteps, stopped.atRest);

        const auto travelling = size_t(std::ranges::count_if(tracks_, &Track::travels));
        const size_t each = std::clamp<size_t>(kStopBudget / std::max<size_t>(travelling, 1), 1, kMaxStops);
        auto track = tracks_.begin();
        for (const PlacedLamp& lamp : level_.lamps) {
            StoppedBake::Stops& own = stopped.ofLamps.emplace_back(StoppedBake::Stops{stopsAlong(track->way, each)});
            if (track++->travels()) own.fluxes[lamp.group] = fluxOf(lamp) * lampIntensity;
        }
        for (const Mover& mover : movers_) {
            StoppedBake::Stops& own = stopped.ofMovers.emplace_back(StoppedBake::Stops{stopsAlong(track->way, each)});
            if (!track++->travels()) continue;
            for (const Emitter& emitter : emitters)
                if (mover.joints.contains(emitter.joint))
                    own.fluxes.try_emplace(emitter.group, 0.0f).first->second += fluxOf(emitter);
        }
    }

private:
    struct Track {
        Way way;  ///< within the level
        bool leaves = false;

        bool travels() const { return leaves || stopsAlong(way, 2).size() > 1; }
    };

    dmat4 motionOf(const Mover& mover, const Pose& pose) const {
        return pose.worldFromNode[mover.node] * inverse(rest_.worldFromNode[mover.node]);
    }

    Stop placed(Stop stop, double time) const {
        stop.area = level_.areas->placeAt(stop.position).area;
        stop.time = time;
        return stop;
    }

    void follow(double time, const std::vector<Stop>& atRest) {
        const Pose pose = poseAt(scene_, time);
        const auto add = [&](Track& track, const Stop& stop) {
            if (level_.bounds.grown(kLevelMargin).contains(stop.position))
                track.way.push_back(stop);
            else
                track.leaves = true;
        };
        const std::vector<PlacedLamp> lamps = posedLamps(level_, pose);
        for (size_t i = 0; i < lamps.size(); ++i)
            if (lamps[i].moves && lamps[i].carrier < 0 && !lamps[i].isDirectional())
                add(tracks_[i], stopOf(lamps[i], time));
        for (size_t i = 0; i < movers_.size(); ++i)
            if (Track& track = tracks_[lamps.size() + i]; !track.way.empty())
                add(track, placed(movedBy(motionOf(movers_[i], pose), atRest[i]), time));
    }

    const Tracer& tracer_;
    const Level& level_;
    const Scene& scene_;
    std::span<const Mover> movers_;
    Pose rest_;
    std::vector<Track> tracks_;  ///< of the lamps, and then of the movers
};

}  // namespace

StoppedBake bakeLampStops(const Level& level, const Tracer& tracer, const Bake& bake, std::span<const Mover> movers,
                          const RenderSettings& settings, const Progress& progress) {
    StoppedBake stopped{bake};
    const std::vector<Emitter> atStart = findEmitters(level, poseAt(*level.scene, 0));
    StopChooser{tracer, movers}.choose(stopped, atStart, settings.lampIntensity);
    const auto travels = &StoppedBake::Stops::travels;
    if (!bake.layers[kLsaoLampLayer] ||
        (std::ranges::none_of(stopped.ofLamps, travels) && std::ranges::none_of(stopped.ofMovers, travels)))
        return stopped;
    stopped.fills = findRoomFills(level, settingsOf(bake).maxAlbedo);

    // A level that has a lamp standing at each stop, and likewise the emitters.
    Scene scene = *level.scene;
    const auto groupFor = [&](const StoppedBake::Source& source) {
        const std::string name = fmt::format("\nstop {} of {} {} in group {}", source.stop,
                                             source.isLamp ? "lamp" : "mover", source.number, source.group);
        if (stopped.sourceOfGroup.try_emplace(name, source).second) {
            scene.lampGroups.push_back(name);
            scene.lampFactors.push_back(1);
        }
        return int(std::ranges::find(scene.lampGroups, name) - scene.lampGroups.begin());
    };
    Level standing = level;
    standing.lamps.clear();
    for (size_t lamp = 0; lamp < level.lamps.size(); ++lamp) {
        const Way& stops = stopped.ofLamps[lamp].stops;
        for (size_t i = 0; i < stops.size(); ++i) {
            PlacedLamp& placed = standing.lamps.emplace_back(
                i == 0 ? level.lamps[lamp] : posedLamps(level, poseAt(scene, stops[i].time))[lamp]);
            placed.moves = false;
            if (stopped.ofLamps[lamp].travels()) placed.group = groupFor({true, lamp, i, placed.group});
        }
    }
    std::vector<Emitter> emitters = atStart;
    for (size_t mover = 0; mover < movers.size(); ++mover) {
        if (!stopped.ofMovers[mover].travels()) continue;
        const auto isOwn = [&](const Emitter& emitter) { return movers[mover].joints.contains(emitter.joint); };
        std::erase_if(emitters, isOwn);
        const Way& stops = stopped.ofMovers[mover].stops;
        for (size_t i = 0; i < stops.size(); ++i) {
            for (Emitter emitter : findMovingEmitters(level, poseAt(scene, stops[i].time))) {
                if (!isOwn(emitter)) continue;
                emitter.group = groupFor({false, mover, i, emitter.group});
                emitters.push_back(emitter);
            }
        }
    }
    standing.scene = std::make_shared<Scene>(std::move(scene));
    Settings traced{.bake = settingsOf(bake), .render = settings};
    traced.bake.generator = GeneratorKind::Trace;  // which needs no graphics context
    bakeColorLayers(stopped.bake, standing, tracer, traced, {progress},
                    {.choice = LayerChoice::Lamps, .emitters = &emitters});
    return stopped;
}

}  // namespace lt
