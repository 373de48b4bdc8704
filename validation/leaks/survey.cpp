#include "validation/leaks/survey.h"

#include <set>
#include <unordered_set>

#include "base/parallel.h"

namespace lt {
namespace {

constexpr float kEyeHeight = 1.6f;

}  // namespace

Survey::Survey(const Level& level, const Tracer& tracer, const Bake& bake, const Progress& progress)
    : map{airMapOf(*level.geometry, progress)},
      owners{ownersOf(level, progress)},
      level_{level},
      tracer_{tracer},
      areas_{*level.areas},
      rooms_(areas_.names().size()) {
    std::vector<Box> bounds(rooms_.size());
    std::vector<float> volumes(rooms_.size());
    for (size_t i = 0; i < map.air.cells.size(); ++i) {
        const Owner owner = owners.ofCell[i];
        const AirCell& cell = map.air.cells[i];
        if (owner == kNobody || owners.spaces[i] == Owners::Space::Hidden) continue;
        rooms_[owner].surface += cell.fronts + cell.backs;
        if (owners.spaces[i] != Owners::Space::Open) continue;
        bounds[owner].add(Box{cell.centre, cell.centre}.grown(cell.clearance));
        volumes[owner] += cell.volume;
    }
    parallelFor(rooms_.size() - 1, progress, "surveying the rooms",
                [&](size_t i) { survey(AreaId(i + 1), bounds[i + 1], volumes[i + 1], bake); });
}

void Survey::survey(AreaId area, const Box& bounds, float volume, const Bake& bake) {
    // About 400 points in a room. They are no further apart than a doorway is narrow, up to 4,000 in a hall.
    constexpr float kUsualPoints = 400;
    constexpr float kMaxPoints = 4000;
    constexpr float kMaxTried = 1e6f;
    constexpr vec2 kSpacings{0.15f, 0.45f};
    constexpr int kRaysAPoint = 4;
    if (bounds.empty()) return;
    Room& room = rooms_[size_t(area)];
    const vec3 size = bounds.size();
    room.spacing = std::max(std::clamp(std::cbrt(volume / kUsualPoints), kSpacings.x,
                                       std::max(kSpacings.y, std::cbrt(volume / kMaxPoints))),
                            std::cbrt(size.x * size.y * size.z / kMaxTried));
    const ivec3 count = max(ivec3{size / room.spacing + 0.3f}, 1);
    vec3 seen{0};  // sums of albedo and ambient, and their count
    for (int i = 0; i < count.x * count.y * count.z; ++i) {
        const vec3 cube{i % count.x, i / count.x % count.y, i / count.x / count.y};
        Random random{uint(i)};
        const vec3 point =
            bounds.min + size * (cube + 0.25f + 0.5f * vec3{random.unit(), random.unit(), random.unit()}) / vec3{count};
        if (openAirAt(point) != area || areas_.placeAt(point).area != area || !tracer_.isAir(point)) continue;
        room.points.push_back(point);
        for (int ray = 0; ray < kRaysAPoint; ++ray)
            if (const Hit hit = tracer_.trace(point, randomDirection(random), random.bits());
                hit.kind == Hit::Kind::Front && hit.place.area == area)
                seen += vec3{hit.albedo, bake.sampler().ambient(hit.place, hit.point, hit.normal), 1};
    }
    room.albedo = seen.x / std::max(seen.z, 1.0f);
    room.ambient = seen.y / std::max(seen.z, 1.0f);
    room.eyes = findEyes(area, room.points);
}

std::optional<AreaId> Survey::openAirAt(vec3 point) const {
    const uint cell = map.air.cellAt(point);
    if (owners.spaces[cell] != Owners::Space::Open || owners.ofCell[cell] == kNobody) return {};
    return AreaId(owners.ofCell[cell]);
}

bool Survey::reaches(vec3 from, vec3 to, float reach) const {
    const auto isPassable = [&](const AirLink& link) {
        if (link.clearance < kMinPeephole) return false;
        const std::span<const vec3> polygon = map.air.polygonOf(link);
        for (size_t i = 2; i < polygon.size(); ++i)
            if (length(Triangle{{polygon[0], polygon[i - 1], polygon[i]}}.offsetFrom(from)) < reach) return true;
        return false;
    };
    std::vector<uint> open{map.air.cellAt(from)};
    std::unordered_set<uint> reached{open[0]};
    while (!open.empty()) {
        const uint cell = open.back();
        open.pop_back();
        for (const uint index : map.air.linksOf(cell))
            if (const AirLink& link = map.air.links[index]; !reached.contains(link.other(cell)) && isPassable(link))
                reached.insert(open.emplace_back(link.other(cell)));
    }
    return reached.contains(map.air.cellAt(to));
}

std::optional<Survey::Arrival> Survey::arrival(vec3 from, vec3 direction) const {
    constexpr float kMaxRoomDistance = 4;
    const Hit hit = tracer_.trace(from, direction);
    const auto portal = firstPortal(from, direction, hit.distance);
    const float reach = portal ? portal->second : hit.distance;
    for (const float along : {0.05f, 0.2f, 0.4f, 0.7f, 1.2f, 2.2f, kMaxRoomDistance}) {
        const vec3 point = from + direction * std::min(along, 0.9f * reach);
        const AreaId area = openAirAt(point).value_or(AreaId::Exterior);
        if (area != AreaId::Exterior && areas_.placeAt(point).area == area) return Arrival{area, point};
        if (along > reach) break;
    }
    if (portal || hit.kind != Hit::Kind::Sky) return {};
    return Arrival{AreaId::Exterior, from + direction * kMaxRoomDistance};
}

bool Survey::isInView(vec3 point, vec3 normal) const {
    constexpr int kRays = 24;
    constexpr int kMinEyes = 3;  // fewer are a glimpse through a chink
    constexpr float kMaxDistance = 4;
    Random random{seedAt(point)};
    int eyes = 0;
    for (int i = 0; i < kRays && eyes < kMinEyes; ++i) {
        const vec3 direction = randomDirection(normal, random);
        const float free = std::min(tracer_.trace(point, direction).distance, kMaxDistance);
        const std::optional<vec3> eye = eyeNear(point + direction * (free * random.between(0.3f, 0.9f)));
        eyes += int(eye && dot(*eye - point, normal) > 0 && tracer_.trace(*eye, {0, -1, 0}).hasPlace() &&
                    !tracer_.isBlocked(point, normalize(*eye - point), distance(*eye, point)) && openAirAt(*eye) &&
                    !isBehindShell(*eye));
    }
    return eyes >= kMinEyes;
}

bool Survey::isBehindShell(vec3 point) const {
    constexpr int kRays = 24;
    Random random{seedAt(point)};
    int lead = 0;
    for (int i = 0; i < kRays && lead < kRays / 4; ++i) {
        const Hit::Kind kind = tracer_.trace(point, randomDirection(random)).kind;
        lead += int(kind == Hit::Kind::Front) - int(kind == Hit::Kind::OpenBack || kind == Hit::Kind::Hidden);
    }
    return lead < 0;
}

std::optional<std::pair<PortalId, float>> Survey::firstPortal(vec3 from, vec3 direction, float reach) const {
    std::optional<std::pair<PortalId, float>> first;
    areas_.portalTree().forEach({from, from}, [&](uint index) {
        if (areas_.portals()[index].contains(from)) first = {PortalId(index), 0.0f};
    });
    if (first || !(reach > 0)) return first;
    reach = std::min(reach, distance(from, level_.bounds.centre()) + length(level_.bounds.size()));
    first = areas_.firstPortalOn({from, from + direction * reach}, false);
    if (first) first->second *= reach;
    return first;
}

bool Survey::isClear(vec3 from, vec3 to) const {
    const float reach = distance(from, to);
    if (reach < 1e-6f) return true;
    const vec3 direction = (to - from) / reach;
    return !tracer_.isBlocked(from, direction, reach) && !firstPortal(from, direction, reach);
}

std::optional<vec3> Survey::eyeNear(vec3 point) const {
    constexpr float kAboveEyes = 0.15f;
    constexpr float kEyesToHips = 0.7f;
    constexpr float kBodyRadius = 0.2f;

    const Hit floor = tracer_.trace(point, {0, -1, 0});
    if (floor.kind == Hit::Kind::Sky || floor.kind == Hit::Kind::SolidBack || floor.normal.y < kMinFloorRise) return {};
    const vec3 eye = floor.point + vec3{0, kEyeHeight, 0};
    const auto isFree = [&](vec3 from, vec3 direction, float reach) {
        return !tracer_.isBlocked(from, direction, reach);
    };
    bool fits = isFree(floor.point + vec3{0, kLift, 0}, {0, 1, 0}, kEyeHeight + kAboveEyes);
    for (int i = 0; i < 16 && fits; ++i) {  // round the head and the hips
        const float angle = kPi / 4 * float(i);
        fits = isFree(eye - vec3{0, i < 8 ? 0 : kEyesToHips, 0}, {std::cos(angle), 0, std::sin(angle)}, kBodyRadius);
    }
    return fits ? std::optional{eye} : std::nullopt;
}

std::vector<vec3> Survey::findEyes(AreaId area, const std::vector<vec3>& points) const {
    std::set<std::array<int, 3>> taken;
    std::vector<vec3> eyes;
    for (const vec3 point : points) {
        const ivec3 cube{tracer_.trace(point, {0, -1, 0}).point + 1000.5f};
        if (taken.contains({cube.x, cube.y, cube.z})) continue;
        const std::optional<vec3> eye = eyeNear(point);
        if (!eye || openAirAt(*eye) != area) continue;
        // Backs all round are a room that a person has drawn a volume in, and that is inside out; or else a prop's.
        const Region* region = map.regionOf(map.air.cellAt(*eye));
        if (!(region && region->kind == Region::Kind::Void) && isBehindShell(*eye)) continue;
        taken.insert({cube.x, cube.y, cube.z});
        eyes.push_back(*eye);
    }
    return eyes;
}

}  // namespace lt
