// Measures one hole from the lines that pass through it: where it leads, how wide and large it is, and how much light
// it is worth.
#include "validation/leaks/hole_shape.h"

#include <map>

#include "base/assert.h"
#include "geometry/groups.h"
#include "level/portals.h"

namespace lt {
namespace {

constexpr size_t kMaxMeasured = 32;
constexpr float kMaxWidth = 4;  ///< a ray is slid no further, as an opening this wide is an error anyway

/// At most `most` of them, evenly spread.
std::vector<Crossing> someOf(const std::vector<Crossing>& crossings, size_t most) {
    std::vector<Crossing> some;
    const size_t count = std::min(most, crossings.size());
    some.reserve(count);
    for (size_t i = 0; i < count; ++i) some.push_back(crossings[(2 * i + 1) * crossings.size() / (2 * count)]);
    return some;
}

/// A crossing's line, which is slid sideways until something stops it.
class Gauge {
public:
    struct Stop {
        float offset = kMaxWidth;
        std::optional<Hit> hit;
        std::optional<PortalId> portal;
    };

    Gauge(const LeakSearch& search, const Crossing& crossing) : search_{search}, direction_{crossing.direction} {
        constexpr float kHalfLength = 0.42f;
        const auto clearance = [&](float sign) {
            return std::min(kHalfLength, 0.8f * search.tracer.trace(crossing.point, direction_ * sign).distance);
        };
        start_ = crossing.point - direction_ * clearance(-1);
        length_ = clearance(-1) + clearance(1);
        // The portal over a shaft may lie some way along it.
        portalReach_ = crossing.isDeep
                           ? std::max(length_, std::min(2.5f, search.tracer.trace(start_, direction_).distance))
                           : length_;
    }

    std::optional<Stop> stopAt(vec3 offset) const {
        const vec3 from = start_ + offset;
        if (const auto portal = search_.air.firstPortal(from, direction_, portalReach_))
            return Stop{length(offset), {}, portal->first};
        const Hit hit = search_.tracer.trace(from, direction_);
        if (hit.distance > length_ && hit.kind != Hit::Kind::SolidBack) return {};
        return Stop{length(offset), hit};
    }

    Stop slide(vec3 side) const {
        float clear = 0;
        std::optional<Stop> stop;
        while (!stop && clear < kMaxWidth) {
            const float next = clear + std::clamp(0.6f * clear, 0.001f, 0.04f);
            stop = stopAt(side * next);
            for (const float along : {0.15f, 0.5f, 0.85f}) {  // a sheet that lies along the line would never stop it
                const Hit across = search_.tracer.trace(start_ + direction_ * (length_ * along), side, 0, next);
                if (!stop && across.kind != Hit::Kind::Sky) return {across.distance, across};
            }
            if (!stop) clear = next;
        }
        if (!stop) return {};
        for (int i = 0; i < 8; ++i) {
            const float middle = (clear + stop->offset) / 2;
            const std::optional<Stop> nearer = stopAt(side * middle);
            nearer ? void(stop = nearer) : void(clear = middle);
        }
        return *stop;
    }

private:
    const LeakSearch& search_;
    vec3 direction_;
    vec3 start_{0};
    float length_ = 0;
    float portalReach_ = 0;
};

/// The crossings that go the way most do. A slanting line would make the hole seem another size.
std::vector<Crossing> squareOn(const std::vector<Crossing>& crossings) {
    constexpr float kSameDirection = 0.98f;  // within 11 degrees
    constexpr float kSlantingVote = 0.05f;   // they win only if there are hardly any others
    const auto alike = [](const Crossing& a, const Crossing& b) {
        return dot(a.direction, b.direction) > kSameDirection;
    };
    const Crossing usual = std::ranges::max(someOf(crossings, 64), {}, [&](const Crossing& one) {
        return float(std::ranges::count_if(crossings, [&](const Crossing& other) { return alike(one, other); })) *
               (one.isSlanting ? kSlantingVote : 1);
    });
    std::vector<Crossing> square = crossings;
    std::erase_if(square, [&](const Crossing& other) { return !alike(usual, other); });
    return square;
}

/// The other area that a line leads to. A level line outdoors may end on the next house, so the exterior also counts if
/// the sky is in sight of the line.
std::optional<Air::Arrival> arrivalPast(const LeakSearch& search, vec3 from, vec3 direction, AreaId room) {
    auto arrived = search.air.arrival(from, direction, room);
    for (const float past : {0.6f, 1.5f, 3.0f}) {
        const vec3 outside = from + direction * past;
        if (arrived || !search.air.isClear(from, outside)) break;
        arrived = search.air.arrival(outside, normalize(direction + vec3{0, 1.7f, 0}), room);
    }
    return arrived;
}

/// Follows a gap round one corner, as behind a cornice. It is one gap, and no hidden space, if it then leaves its wall.
bool followBend(const LeakSearch& search, const Crossing& start, Hole& hole) {
    constexpr float kMaxLeg = 1;
    const Tracer& tracer = search.tracer;
    const Hit end = tracer.trace(start.point, start.direction, 0, kMaxLeg);
    if (!end.hasPlace() || end.kind == Hit::Kind::Sky) return false;
    const vec3 across = cross(start.direction, start.along);
    for (const float back : {0.001f, 0.004f, 0.012f, 0.03f, 0.08f}) {
        const vec3 bend = end.point - start.direction * back;
        if (back > end.distance + kGrowth || !search.air.isClear(start.point, bend)) break;
        for (const vec3 side : {across, -across, start.along, -start.along}) {
            const vec3 open = bend + side * kMaxLeg;
            if (!search.air.isClear(bend, open) || search.air.ownAirNear(hole.room, open) || !search.air.isRoomy(open))
                continue;
            const auto arrived = arrivalPast(search, bend, side, hole.room);
            if (!arrived) continue;
            for (int i = 0; i < 50; ++i) {
                const vec3 at = mix(bend, open, float(i) / 50);
                hole.bendWidth = std::min(hole.bendWidth, tracer.trace(at, start.direction).distance +
                                                              tracer.trace(at, -start.direction).distance);
            }
            hole.beyond = arrived->area;
            hole.trail = {start.inside, bend, open};
            return true;
        }
    }
    return false;
}

/// Keeps the crossings that lead straight to one other area, or else looks for a way by bounces.
bool findBeyond(const LeakSearch& search, Hole& hole) {
    std::map<AreaId, std::vector<Crossing>> straight;
    for (const Crossing& crossing : hole.crossings)
        if (const auto arrived = arrivalPast(search, crossing.point, crossing.direction, hole.room))
            straight[arrived->area].push_back(crossing);
    if (!straight.empty()) {
        const auto most = std::ranges::max_element(straight, {}, [](const auto& entry) { return entry.second.size(); });
        hole.beyond = most->first;
        hole.crossings = std::move(most->second);
    }
    const std::vector<Crossing> square = squareOn(hole.crossings);
    std::vector<Crossing> starts = someOf(hole.crossings, 6);
    if (straight.empty() && std::ranges::any_of(someOf(hole.crossings, 24),
                                                [&](const Crossing& start) { return followBend(search, start, hole); }))
        return true;
    hole.isIndirect =
        straight.empty() && std::ranges::none_of(starts, [&](const Crossing& start) {
            const float free = search.tracer.trace(start.point, start.direction).distance;
            return search.air.isRoomy(start.point + start.direction * std::min(free / 2, 1.0f)) &&
                   !search.air.ownAirNear(hole.room, start.point + start.direction * std::min(free / 2, 1.0f));
        });
    starts.insert(starts.begin(), square[mostCentral(pointsOf(square))]);
    return std::ranges::any_of(starts,
                               [&](const Crossing& start) {
                                   hole.trail = {start.inside, start.point};
                                   const auto beyond =
                                       search.air.escape(start.point, start.direction, hole.room, 24, hole.trail);
                                   if (beyond && straight.empty()) hole.beyond = *beyond;
                                   return beyond.has_value();
                               }) ||
           !straight.empty();
}

/// Gives the crossing at which the hole is widest.
Crossing measureWidth(const LeakSearch& search, Hole& hole) {
    constexpr float kMinFacing =
        0.3f;  // the cosine from which a stop is on the wall's face, and not on the hole's side
    constexpr float kMaxWallOffset = 0.45f;
    constexpr float kPortalSlack = 0.03f;  // by which a portal is grown, and a ray may overshoot
    const std::vector<Crossing> measured = someOf(squareOn(hole.crossings), kMaxMeasured);
    Crossing widest = measured[0];
    std::map<PortalId, size_t> besidePortal;
    std::vector<vec3> middles;
    for (const Crossing& crossing : measured) {
        const Gauge gauge{search, crossing};
        const vec3 across = cross(crossing.direction, crossing.along);
        float width = kInfinity;
        std::vector<Gauge::Stop> stops;
        std::vector<Gauge::Stop> narrowest;
        vec3 middle{0};
        vec3 narrowSide{0};
        for (const vec3 side : {across, crossing.along}) {
            const std::vector pair{gauge.slide(side), gauge.slide(-side)};
            stops.insert(stops.end(), pair.begin(), pair.end());
            for (int i = 0; i < 2; ++i)
                if (pair[i].offset < kMaxWidth)
                    hole.outline.push_back(crossing.point + side * (i == 0 ? pair[i].offset : -pair[i].offset));
            if (pair[0].offset + pair[1].offset >= width) continue;
            width = pair[0].offset + pair[1].offset;
            narrowest = pair;
            narrowSide = side;
            middle = crossing.point + side * (pair[0].offset - pair[1].offset) / 2.0f;
        }
        // The wall that stopped the line says how deep the hole lies; the area ends up to a volume's growth from it.
        float depth = kInfinity;
        for (const Gauge::Stop& stop : narrowest) {
            if (!stop.hit) continue;
            hole.rim.push_back(search.surfaceHit(*stop.hit).instance);
            const float own = dot(stop.hit->point - crossing.point, crossing.direction);
            if (std::abs(dot(stop.hit->normal, crossing.direction)) > kMinFacing &&
                std::abs(own) < std::min(std::abs(depth), kMaxWallOffset))
                depth = own;
        }
        middles.push_back(middle + crossing.direction * (depth < kInfinity ? depth : 0));
        const bool runsAlong = narrowSide == across;
        const vec3 lengthwise = runsAlong ? crossing.along : across;
        hole.spans.push_back({middles.back() + lengthwise * stops[runsAlong ? 2 : 0].offset,
                              middles.back() - lengthwise * stops[runsAlong ? 3 : 1].offset});
        const auto beside = std::ranges::find_if(
            stops, [&](const Gauge::Stop& stop) { return stop.portal && stop.offset < 3 * width + kPortalSlack; });
        if (beside != stops.end()) ++besidePortal[beside->portal.value_or(kNoPortal)];
        if (width > hole.width) std::tie(widest, hole.across) = std::pair{crossing, narrowSide};
        hole.width = std::max(hole.width, width);
    }
    for (const auto& [portal, count] : besidePortal)
        if (const Portal& p = search.map.portals()[portal];
            3 * count > measured.size() && std::minmax(p.back, p.front) == std::minmax(hole.room, hole.beyond))
            hole.portal = portal;
    hole.position = middles[mostCentral(middles)];
    hole.direction = widest.direction;
    hole.bounds = boundsOf(pointsOf(hole.crossings));
    hole.bounds.add(hole.position);
    return widest;
}

/// By the fraction of a sheaf of parallel lines that gets through.
void measureArea(const LeakSearch& search, Hole& hole, const Crossing& widest) {
    constexpr float kMaxSlitWidth = 0.1f;    // a narrower hole is too thin for the sheaf, and is taken as a rectangle
    constexpr int kMinOpenRays = 20;         // fewer give over 20% of noise
    constexpr float kMinOpenPortal = 0.25f;  // a portal that is less open has a door leaf in it
    constexpr int kAcross = 48;
    const mat3 axes{widest.along, cross(widest.direction, widest.along), widest.direction};
    Box extent;
    for (const Crossing& crossing : squareOn(hole.crossings)) extent.add((crossing.point - widest.point) * axes);
    hole.length = std::max({extent.size().x, extent.size().y, hole.width});
    const bool isSlit = hole.width < kMaxSlitWidth && std::min(extent.size().x, extent.size().y) < 2 * hole.width;
    extent = extent.grown(std::min(hole.width, 0.2f));  // a portal's side of the hole has no edge to be found by
    const Gauge gauge{search, widest};
    int open = 0;
    Random random{1};
    for (int i = 0; i < kAcross * kAcross; ++i) {
        const vec2 at = vec2{extent.min} + vec2{extent.size()} *
                                               (vec2{i % kAcross, i / kAcross} + vec2{random.unit(), random.unit()}) /
                                               float(kAcross);
        open += int(!gauge.stopAt(axes * vec3{at, 0}));
    }
    const float sampled = extent.size().x * extent.size().y * float(open) / (kAcross * kAcross);
    hole.area = (isSlit && !hole.portal) || open < kMinOpenRays ? hole.width * hole.length
                                                                : std::max(sampled, hole.width * hole.width);
    if (!hole.portal) return;

    const Portal& portal = search.map.portals()[*hole.portal];
    open = 0;
    for (int i = 0; i < kAcross * kAcross; ++i) {
        const vec2 at =
            ((vec2{i % kAcross, i / kAcross} + 0.5f) / float(kAcross) * 2.0f - 1.0f) * vec2{portal.halfSize};
        const Hit hit = search.tracer.trace(portal.toWorld({at, -portal.halfSize.z}), portal.axes[2]);
        open += int(hit.distance > 2 * portal.halfSize.z && hit.kind != Hit::Kind::SolidBack);
    }
    const float fraction = float(open) / (kAcross * kAcross);
    hole.portalArea = 4 * portal.halfSize.x * portal.halfSize.y *
                      (fraction > kMinOpenPortal ? fraction : 1);  // a door leaf is part of the opening
}

/// The mean luminance that other areas' lamps shine straight through the hole, on the scale of the ambient.
float lamplightThrough(const LeakSearch& search, const Hole& hole, float pastWall) {
    constexpr size_t kPoints = 64;
    const DirectLight direct{search.tracer, false};
    Random random{3};
    float sum = 0;
    for (size_t i = 0; i < kPoints && !search.lamplight->isDark(); ++i) {
        const Crossing& crossing = hole.crossings[random.bits() % hole.crossings.size()];
        for (const PlacedLamp& lamp : search.lamplight->lamps()) {
            if (lamp.area == hole.room) continue;
            const float light =
                luminance(direct.fromLamp(lamp, crossing.point, crossing.direction, hole.room, random.bits()));
            if (light == 0) continue;
            const Hit in = search.tracer.trace(crossing.point, -vec3{lampAt(lamp.shape, crossing.point)});
            if (in.distance >= pastWall && in.place.area == hole.room) sum += light;
        }
    }
    return sum / (kPoints * kDaySky);
}

/// The light that the hole lets in, spread over the room's surface and bounced there.
void measureLight(const LeakSearch& search, Hole& hole) {
    constexpr float kPastWall = 0.3f;  // a ray that ends sooner has hit the hole's own side
    constexpr int kRays = 2048;
    const CellSampler cells = search.bake->sampler();
    Random random{2};
    Random forLamps{4};
    const bool bounces = hole.isIndirect || hole.bendWidth < kInfinity;
    float sum = 0;
    for (int i = 0; i < kRays; ++i) {
        const Crossing& crossing = hole.crossings[random.bits() % hole.crossings.size()];
        const vec3 direction = randomDirection(crossing.direction, random);
        const Hit in = search.tracer.trace(crossing.point, -direction);
        if (in.distance < kPastWall || in.place.area != hole.room) continue;
        Hit out = search.tracer.trace(crossing.point, direction);
        hole.letsSunIn |= out.kind == Hit::Kind::Sky && direction.y > 0;
        // Hidden space has no cells, so there the light is followed from surface to surface.
        constexpr int kMaxBounces = 8;
        float carried = 1;
        vec3 heading = direction;
        for (int bounce = 0; bounces && out.kind != Hit::Kind::Sky && carried > 0; ++bounce) {
            if (out.kind == Hit::Kind::Front && out.place.area != AreaId::Exterior && out.distance > 1) break;
            carried *= out.isBack() || bounce == kMaxBounces ? 0 : out.albedo;
            heading = randomDirection(out.normal, random);
            out = search.tracer.trace(out.point + out.normal * 0.0005f, heading);
        }
        if ((!bounces && out.distance < kPastWall) || !out.hasPlace() || out.place.area == hole.room) continue;
        sum += carried * (out.kind == Hit::Kind::Sky ? skyBrightness(heading.y, search.settings.bake.belowHorizon)
                                                     : out.albedo * cells.ambient(out.place, out.point, out.normal) +
                                                           search.lamplight->leaving(out, forLamps) / kDaySky);
    }
    const Air::Room& room = search.air.room(hole.room);
    hole.addedLight = hole.area * (sum / kRays + lamplightThrough(search, hole, kPastWall)) /
                      (room.surface * (1 - std::min(room.albedo, BakeSettings{}.maxAlbedo)));
}

}  // namespace

std::optional<Hole> measureHole(const LeakSearch& search, std::vector<Crossing> crossings) {
    LT_ASSERT(!crossings.empty());
    const AreaId room = crossings[0].area;
    Hole hole{std::move(crossings), room, room};
    if (!findBeyond(search, hole) || (hole.isIndirect && !search.bake)) return {};
    measureArea(search, hole, measureWidth(search, hole));
    hole.width = std::min(hole.width, hole.bendWidth);
    // A line that passes an edge in the open may go on through a slit elsewhere. Then this is no opening.
    if (hole.width >= kMinOpeningWidth && std::ranges::all_of(hole.crossings, &Crossing::isDeep) &&
        !arrivalPast(search, hole.position, hole.direction, room))
        return {};
    if (search.bake) measureLight(search, hole);
    return hole;
}

}  // namespace lt
