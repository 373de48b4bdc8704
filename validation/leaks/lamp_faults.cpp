// Our lamps have shadows and keep to the portals, so neither of these faults leaks here. Both do in an engine that
// leaves a lamp's shadow off, as engines do for most lamps.
#include <fmt/core.h>
#include <set>

#include "base/parallel.h"
#include "level/trace/sampling.h"
#include "validation/advice.h"
#include "validation/leaks/checks.h"

namespace lt {
namespace {

/// A buried lamp sees at most this share of fronts, through the joints of what it is in.
constexpr float kMaxFrontsOfBuried = 0.05f;
/// It also sees at least this share of backs. One behind a level's shell sees the void too; one in the open sees none.
constexpr float kMinBacksOfBuried = 0.3f;
/// Of a room's surfaces, the share that a lamp must brighten through a wall for a player to notice.
constexpr float kMinShareBrightened = 0.1f;

std::string nameOfLamp(const LeakSearch& search, const PlacedLamp& lamp) {
    return search.level.scene->nodeName(search.level.scene->lamps[lamp.index].node);
}

std::optional<Finding> checkBuried(const LeakSearch& search, const PlacedLamp& lamp) {
    constexpr int kRays = 512;
    constexpr float kIntoAir = 0.3f;
    const vec3 position = lamp.shape.position;
    Random random{seedAt(position)};
    int fronts = 0;
    int backs = 0;
    Hit nearest;
    for (int i = 0; i < kRays; ++i) {
        const vec3 direction = randomDirection(random);
        const Hit hit = DirectLight{search.tracer, false}.traceFrom(lamp, direction, random.bits());
        fronts += int(hit.kind == Hit::Kind::Front);
        if (hit.hasPlace()) continue;
        ++backs;
        if (hit.distance < nearest.distance) nearest = hit;
    }
    if (float(fronts) > kMaxFrontsOfBuried * kRays || float(backs) < kMinBacksOfBuried * kRays) return {};

    const vec3 air = nearest.point - nearest.normal * kIntoAir;
    const std::string name = nameOfLamp(search, lamp);
    const std::string around = search.nodeHit(nearest);
    return Finding{
        .kind = FindingKind::BuriedLamp,
        .area = search.map.name(search.map.placeAt(air).area),
        .position = position,
        .nodes = {name, around},
        .trail = {air, nearest.point, position},
        .message = fmt::format(
            "The lamp '{}' is buried {} behind the surface of {}, so it lights nothing. An engine that gives "
            "it no shadow would light both sides. Move it into the open, or give what is round it castsShadow=false.",
            name, formatLength(distance(position, nearest.point)), nameOfPiece(search.level, around, nearest.point)),
        .keys = {.sharedCause = "{} lamps are buried in walls or props, and light nothing."}};
}

/// What a lamp with no shadow would add to one room.
struct Spill {
    AreaId room;
    float share = 0;  ///< of its surfaces, that would be brightened by validate.crackStops
    float stops = 0;  ///< at the worst of them
    vec3 worst{0};
    Hit wall;                   ///< that stands between the lamp and there
    float nearest = kInfinity;  ///< of them to the lamp
};

Spill spillInto(const LeakSearch& search, const PlacedLamp& lamp, AreaId room) {
    const ValidateSettings& limits = search.settings.validate;
    const CellSampler cells = search.bake.sampler();
    const std::vector<Lamplight::Sample>& samples = search.lamplight.samplesOf(room);
    const float typical = search.lightIn(room);
    Spill spill{room};
    for (const auto& [hit, lamplight] : samples) {
        const vec3 point = hit.point + hit.normal * kLift;
        const vec4 arriving = lampAt(lamp.shape, point);
        const float added = luminance(lamp.color) * arriving.w * dot(hit.normal, vec3{arriving}) / kDaySky;
        // It must show against the room as a whole, to which the eye adapts, and not only in a dark corner.
        if (added < search.noticeableOver(typical)) continue;
        const float now = std::max(typical, cells.ambient(hit.place, hit.point, hit.normal) + lamplight / kDaySky);
        const float stops = search.stopsBetween(now + added, now);
        const float away = distance(point, lamp.shape.position);
        const vec3 direction = -vec3{arriving};
        const Hit wall = DirectLight{search.tracer, false}.traceFrom(lamp, direction, 0, away - kLampRadius);
        // What a doorway lets through, and only furniture shades, has crossed no wall.
        if (stops < limits.crackStops || wall.kind == Hit::Kind::Sky ||
            search.tracer.hasRoute(lamp.shape.position, direction, away, lamp.area, room))
            continue;
        spill.share += 1 / float(samples.size());
        spill.nearest = std::min(spill.nearest, away);
        if (stops > spill.stops) std::tie(spill.stops, spill.worst, spill.wall) = std::tie(stops, point, wall);
    }
    return spill;
}

std::optional<Finding> checkThroughWalls(const LeakSearch& search, const PlacedLamp& lamp) {
    const vec3 position = lamp.shape.position;
    const float faded = std::sqrt(luminance(lamp.color) / (kDaySky * search.settings.validate.minAmbient));
    std::set<AreaId> rooms;
    search.map.partTree().forEach(
        Box{position, position}.grown(lamp.shape.range > 0 ? std::min(lamp.shape.range, faded) : faded),
        [&](uint i) { rooms.insert(search.map.parts()[i].area); });
    rooms.erase(lamp.area);
    std::vector<Spill> spills;
    for (const AreaId room : rooms)
        if (const Spill spill = spillInto(search, lamp, room); spill.share >= kMinShareBrightened)
            spills.push_back(spill);
    if (spills.empty()) return {};

    const Spill& spill = *std::ranges::max_element(spills, {}, &Spill::stops);
    const std::string name = nameOfLamp(search, lamp);
    const std::string wall = search.nodeHit(spill.wall);
    const std::string others =
        spills.size() == 1 ? "" : fmt::format(", and {} more room{}", spills.size() - 1, spills.size() == 2 ? "" : "s");
    return Finding{
        .kind = FindingKind::LampThroughWall,
        .area = search.map.name(lamp.area),
        .position = position,
        .stops = spill.stops,
        .nodes = {name, wall},
        .trail = {spill.worst, spill.wall.point, position},
        .message = fmt::format(
            "In an engine that gives it no shadow, the lamp '{}' would shine through {} and brighten '{}' by "
            "up to {:.1f} stops{}. It does not here. Give it a shadow there, or a range under {}.",
            name, nameOfPiece(search.level, wall, spill.wall.point), search.map.name(spill.room), spill.stops, others,
            formatLength(std::ranges::min(spills, {}, &Spill::nearest).nearest)),
        .keys = {.sharedCause =
                     "{} lamps would shine through walls into other rooms, in an engine that gives them no shadows."}};
}

}  // namespace

std::vector<Finding> findLampFaults(const LeakSearch& search) {
    const std::vector<PlacedLamp>& lamps = search.lamplight.lamps();
    std::vector<std::optional<Finding>> findings(lamps.size());
    parallelFor(lamps.size(), search.progress, "checking lamps", [&](size_t i) {
        if (lamps[i].isDirectional() || lamps[i].moves) return;
        findings[i] = checkBuried(search, lamps[i]);
        if (!findings[i]) findings[i] = checkThroughWalls(search, lamps[i]);
    });
    return presentOf(std::move(findings));
}

}  // namespace lt
