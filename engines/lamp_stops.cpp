#include "engines/lamp_stops.h"

#include <fmt/core.h>

#include "bake/color/color_baker.h"
#include "level/lights/lamp_placing.h"

namespace lt {
namespace {

/// Each stop costs a run of the colour bake and a layer's bytes. A lamp that moves far has at least two.
constexpr size_t kStopBudget = 32;
constexpr size_t kMaxStops = 16;
/// A lamp that is this near a stop, in metres, needs no other, as the cells are about that coarse.
constexpr float kNearStop = 1;

/// In metres. The add-ons blend by the same measure.
float distanceBetween(const PlacedLamp& a, const PlacedLamp& b) {
    constexpr float kBeamLength = 3;  // a spot that turns moves its patch of light
    constexpr float kOtherArea = 1000;
    const bool isSpot = a.shape.cone.x != 0;
    return distance(a.shape.position, b.shape.position) + (a.area == b.area ? 0 : kOtherArea) +
           (isSpot ? kBeamLength * distance(a.shape.direction, b.shape.direction) : 0);
}

/// Each next stop is the point of the way that is furthest from all before it, so any first few are well spread.
std::vector<PlacedLamp> stopsAlong(const std::vector<PlacedLamp>& way) {
    std::vector<PlacedLamp> stops{way[0]};
    std::vector<float> gaps(way.size(), kInfinity);
    while (stops.size() < kMaxStops) {
        for (size_t i = 0; i < way.size(); ++i) gaps[i] = std::min(gaps[i], distanceBetween(way[i], stops.back()));
        const auto widest = std::ranges::max_element(gaps);
        if (*widest <= kNearStop) break;
        stops.push_back(way[widest - gaps.begin()]);
    }
    return stops;
}

std::vector<std::vector<PlacedLamp>> chooseStops(const Level& level) {
    constexpr int kSteps = 256;
    constexpr float kMargin = 10;  // further than this from the level, a lamp gives it next to nothing
    const auto travels = [](const PlacedLamp& lamp) { return lamp.moves && lamp.carrier < 0 && !lamp.isDirectional(); };
    std::vector<std::vector<PlacedLamp>> ways;
    ways.reserve(level.lamps.size());
    for (const PlacedLamp& lamp : level.lamps) ways.push_back({lamp});
    for (int step = 1; step < kSteps && std::ranges::any_of(level.lamps, travels); ++step) {
        const std::vector<PlacedLamp> lamps =
            posedLamps(level, poseAt(*level.scene, double{animationSeconds(*level.scene)} * step / kSteps));
        for (size_t i = 0; i < lamps.size(); ++i)
            if (travels(lamps[i]) && level.bounds.grown(kMargin).contains(lamps[i].shape.position))
                ways[i].push_back(lamps[i]);
    }
    for (std::vector<PlacedLamp>& way : ways) way = stopsAlong(way);
    const auto moving = size_t(std::ranges::count_if(ways, [](const auto& stops) { return stops.size() > 1; }));
    const size_t each = std::max<size_t>(kStopBudget / std::max<size_t>(moving, 1), 2);
    for (std::vector<PlacedLamp>& stops : ways) stops.resize(std::min(stops.size(), each));
    return ways;
}

}  // namespace

StoppedBake bakeLampStops(const Level& level, const Tracer& tracer, const Bake& bake, const RenderSettings& settings,
                          const Progress& progress) {
    StoppedBake stopped{bake, chooseStops(level)};
    if (std::ranges::all_of(stopped.stops, [](const auto& stops) { return stops.size() == 1; })) return stopped;

    // A level that has a lamp standing at each stop.
    Scene scene = *level.scene;
    Level standing = level;
    standing.lamps.clear();
    for (size_t lamp = 0; lamp < level.lamps.size(); ++lamp) {
        const std::vector<PlacedLamp>& stops = stopped.stops[lamp];
        for (size_t i = 0; i < stops.size(); ++i) {
            PlacedLamp& placed = standing.lamps.emplace_back(stops[i]);
            placed.moves = false;
            if (stops.size() == 1) continue;
            placed.group = int(scene.lampGroups.size());
            scene.lampGroups.push_back(fmt::format("\nstop {} of lamp {}", i, lamp));
            scene.lampFactors.push_back(1);
            stopped.stopOfGroup[scene.lampGroups.back()] = {lamp, i};
        }
    }
    standing.scene = std::make_shared<Scene>(std::move(scene));
    Settings traced{.bake = settingsOf(bake), .render = settings};
    traced.bake.generator = GeneratorKind::Trace;  // which needs no graphics context
    traced.bake.colorLayers = bake.layers[kLsaoLampLayer] != nullptr;
    bakeColorLayers(stopped.bake, standing, tracer, traced, {progress}, LayerChoice::Lamps);
    return stopped;
}

}  // namespace lt
