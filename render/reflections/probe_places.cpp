#include "render/reflections/probe_places.h"

#include "base/parallel.h"
#include "level/trace/sampling.h"
#include "scene/pieces.h"

namespace lt {
namespace {

/// A room is cut into parts of about this many metres, but into no more than so many along an axis.
constexpr float kPartSize = 10;
constexpr int kMaxParts = 8;
constexpr float kEndless = 1e6f;

/// Other floors are seldom in view, so height counts for more.
float distanceTo(const Box& box, vec3 eye) {
    return length((clamp(eye, box.min, box.max) - eye) * vec3{1, 3, 1});
}

}  // namespace

ProbePlaces::ProbePlaces(const Level& level) : level_{level}, tracer_{level}, areaBounds_(level.areas->names().size()) {
    for (const AreaPart& part : level.areas->parts()) areaBounds_[size_t(part.area)].add(part.shape.bounds());
}

// Of some points of the area's air, the one that is best clear of all surfaces and near the middle.
std::optional<vec3> ProbePlaces::findOpenAir(AreaId area, const mat3& axes, const Box& part) const {
    constexpr int kTries = 48;
    constexpr int kRays = 16;
    constexpr float kEnoughClearance = 1.5f;
    Random random{1};
    std::optional<vec3> best;
    float bestScore = 0;
    for (int i = 0; i < kTries; ++i) {
        const vec3 offset = i == 0 ? vec3{0} : vec3{random.unit(), random.unit(), random.unit()} - 0.5f;
        const vec3 point = axes * (part.centre() + offset * part.size());
        const float centrality = 1 - length(offset);
        if (centrality * kEnoughClearance <= bestScore) continue;
        if (level_.areas->placeAt(point) != Place{area} || !tracer_.isAir(point)) continue;
        float clearance = kEnoughClearance;
        for (int ray = 0; ray < kRays; ++ray)
            clearance = std::min(clearance, tracer_.trace(point, randomDirection(random)).distance);
        if (centrality * clearance <= bestScore) continue;
        bestScore = centrality * clearance;
        best = point;
    }
    return best;
}

// Each face lies where the surfaces that face the probe along that axis do. Most of what is nearer is furniture.
Box ProbePlaces::wallsRound(vec3 position, const mat3& axes, const Box& room) const {
    constexpr int kRays = 384;
    constexpr float kNearerThanWall = 0.65f;
    constexpr float kMinFacing = 0.8f;
    std::array<std::vector<float>, 6> offsets;
    Random random{1};
    for (int ray = 0; ray < kRays; ++ray) {
        const Hit hit = tracer_.trace(position, randomDirection(random));
        if (hit.kind != Hit::Kind::Front) continue;
        const vec3 normal = hit.normal * axes;
        const vec3 at = (hit.point - position) * axes;
        for (int axis = 0; axis < 3; ++axis)
            if (std::abs(normal[axis]) > kMinFacing && normal[axis] * at[axis] < 0)
                offsets[2 * axis + int(at[axis] > 0)].push_back(std::abs(at[axis]));
    }
    Box walls = room;
    for (int face = 0; face < 6; ++face) {
        std::vector<float>& found = offsets[face];
        if (found.empty()) continue;
        const auto wall = found.begin() + ptrdiff_t(kNearerThanWall * float(found.size()));
        std::ranges::nth_element(found, wall);
        if (face % 2 == 0)
            walls.min[face / 2] = -*wall;
        else
            walls.max[face / 2] = *wall;
    }
    return walls;
}

const std::vector<ProbePlace>& ProbePlaces::placesOf(AreaId area) {
    if (const auto known = places_.find(area); known != places_.end()) return known->second;
    std::vector<Triangle> faces;
    for (const AreaPart& part : level_.areas->parts())
        if (part.area == area) std::ranges::copy(part.shape.triangles(), std::back_inserter(faces));
    const mat3 axes = dominantFrame(faces);
    const Box room = boundsIn(axes, faces);
    const ivec3 counts = clamp(ivec3{round(room.size() / kPartSize)}, 1, kMaxParts);
    const vec3 size = room.size() / vec3{counts};
    const int all = counts.x * counts.y * counts.z;
    return places_[area] = parallelCollect<ProbePlace>(size_t(all), 1, [&](size_t i, std::vector<ProbePlace>& places) {
               const ivec3 index{int(i) % counts.x, int(i) / counts.x % counts.y, int(i) / counts.x / counts.y};
               const Box part{room.min + size * vec3{index}, room.min + size * vec3{index + 1}};
               const std::optional<vec3> position = findOpenAir(area, axes, part);
               if (!position) return;
               const vec3 own = *position * axes;
               ProbePlace& place = places.emplace_back(area, axes, *position);
               place.walls = wallsRound(*position, axes, {room.min - own, room.max - own});
               place.part = {mix(part.min - own, vec3{-kEndless}, equal(index, ivec3{0})),
                             mix(part.max - own, vec3{kEndless}, equal(index + 1, counts))};
               for (int corner = 0; corner < 8; ++corner) place.bounds.add(axes * part.corner(corner));
           });
}

std::vector<ProbePlaces::Choice> ProbePlaces::choose(vec3 eye, size_t count,
                                                     const std::function<bool(const ProbePlace&)>& isWanted) {
    constexpr float kFadesFrom = 0.7f;  // of the distance to the first that is left out
    std::vector<std::pair<float, AreaId>> areas;
    for (size_t area = 1; area < areaBounds_.size(); ++area)
        if (const Box& bounds = areaBounds_[area]; !bounds.empty() && distanceTo(bounds, eye) < kReach)
            areas.emplace_back(distanceTo(bounds, eye), AreaId(area));
    std::ranges::sort(areas);

    using Found = std::pair<float, const ProbePlace*>;
    std::vector<Found> nearest;
    float limit = kReach;
    for (const auto& [away, area] : areas) {
        if (away >= limit) break;
        for (const ProbePlace& place : placesOf(area)) {
            // The second term parts those whose bounds all hold the eye.
            const float own = std::max(away, distanceTo(place.bounds, eye)) + 0.1f * distance(place.position, eye);
            if (own < limit && isWanted(place)) nearest.emplace_back(own, &place);
        }
        std::ranges::stable_sort(nearest, {}, &Found::first);
        if (nearest.size() <= count) continue;
        limit = nearest[count].first;
        nearest.resize(count);
    }
    std::vector<Choice> chosen;
    chosen.reserve(nearest.size());
    for (const auto& [away, place] : nearest)
        chosen.push_back({place, 1 - glm::smoothstep(kFadesFrom * limit, limit + 1e-6f, away)});
    return chosen;
}

}  // namespace lt
