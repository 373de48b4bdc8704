// Surveys each area's air by tracing, for the checks. The method is ours.
//
// A volume holds more than its room: the insides of walls, and perhaps a slice of the street. The checks need to know
// which of that is the room.
//   1. Points are spread through the volume, and a few rays from each tell what it sees.
//   2. Points in solids, or in the void behind a shell, are dropped.
//   3. Points that see each other are joined into bodies of air.
//   4. The most closed of the large bodies is the room. Another closed one is the room's too. One that lies open to
//      somewhere else is a stray: air that the volume has taken.
//   5. Eyes are put where a person could stand.
#include "validation/leaks/air.h"

#include <set>

#include "base/parallel.h"
#include "geometry/groups.h"
#include "level/solids.h"

namespace lt {
namespace {

/// Just past the depth to which a volume may take air that is not its own.
constexpr float kSampleDepth = kGrowth + 0.012f;

constexpr int kRaysAPoint = 8;
constexpr float kEyeHeight = 1.6f;

/// Inside the volume and along its faces, where a thin slice of stray air would lie.
std::vector<vec3> spreadThrough(const Polyhedron& shape, float spacing) {
    std::vector<vec3> points;
    const Box& box = shape.bounds();
    const ivec3 count = max(ivec3{box.size() / spacing + 0.3f}, 1);
    for (int i = 0; i < count.x * count.y * count.z; ++i) {
        const ivec3 cell{i % count.x, i / count.x % count.y, i / count.x / count.y};
        Random random{uint(i)};
        points.push_back(box.min + box.size() *
                                       (vec3{cell} + 0.25f + 0.5f * vec3{random.unit(), random.unit(), random.unit()}) /
                                       vec3{count});
    }
    for (const Triangle& face : shape.triangles())
        subdivide(face, 2 * spacing,
                  [&](const Triangle& piece) { points.push_back(piece.centre() - face.normal() * kSampleDepth); });
    std::erase_if(points, [&](vec3 point) { return !(shape.nearestFace(point).height < -kGrowth - 0.005f); });
    if (points.empty()) points.push_back(shape.pointInside(box.centre(), kSampleDepth));
    return points;
}

/// Air that hangs together, and what rays from it saw. At first, each point is one.
struct Body {
    std::vector<vec3> points;
    std::vector<Air::RayHit> foreigners;
    float rays = 0;
    float inSolids = 0;
    float backs = 0;
    float leaving = 0;
    float skies = 0;
    vec3 seen{0};  ///< sums of albedo and ambient, and their count

    /// The fraction of its rays that end outside the area or on a back, with no portal on the way.
    float strangeness() const { return (leaving + backs) / rays; }

    /// Behind a shell, all that there is to see is backs and the sky.
    bool isVoid() const { return rays - inSolids - backs - skies <= backs / 2; }

    void add(const Body& other) {
        points.insert(points.end(), other.points.begin(), other.points.end());
        foreigners.insert(foreigners.end(), other.foreigners.begin(), other.foreigners.end());
        rays += other.rays;
        inSolids += other.inSolids;
        backs += other.backs;
        leaving += other.leaving;
        skies += other.skies;
        seen += other.seen;
    }
};

Body traceAround(const Air& air, const Tracer& tracer, const Bake* bake, AreaId area, vec3 point) {
    Body body{.points = {point}, .rays = kRaysAPoint};
    Random random{seedAt(point)};
    float ambient = 0;
    for (int i = 0; i < kRaysAPoint && body.inSolids < 2; ++i) {
        const vec3 direction = randomDirection(random);
        const Hit hit = tracer.trace(point, direction, random.bits());
        if (hit.kind == Hit::Kind::SolidBack) {
            ++body.inSolids;
        } else if (hit.kind == Hit::Kind::Front && hit.place.area == area) {
            // Only a room's mean is wanted, so one point's rays share a sample of the bake.
            if (bake && body.seen.z == 0) ambient = bake->sampler().ambient(hit.place, hit.point, hit.normal);
            body.seen += vec3{hit.albedo, ambient, 1};
        } else if (!air.firstPortal(point, direction, hit.distance)) {
            ++(hit.hasPlace() ? body.leaving : body.backs);
            body.skies += float(hit.kind == Hit::Kind::Sky);
            if (hit.kind == Hit::Kind::Front) body.foreigners.push_back({point, hit});
        }
    }
    return body;
}

}  // namespace

Air::Air(const Level& level, const Tracer& tracer, const Bake* bake, const Progress& progress)
    : level_{level}, tracer_{tracer}, map_{*level.areas}, rooms_(map_.names().size()) {
    std::vector<std::vector<const Polyhedron*>> shapes(rooms_.size());
    for (const AreaPart& part : map_.parts()) shapes[size_t(part.area)].push_back(&part.shape);
    parallelFor(rooms_.size() - 1, progress, "surveying the air",
                [&](size_t i) { survey(AreaId(i + 1), shapes[i + 1], bake); });
}

void Air::survey(AreaId area, const std::vector<const Polyhedron*>& shapes, const Bake* bake) {
    // About 400 points in a room. They are no further apart than a doorway is narrow, up to 4,000 in a hall.
    constexpr float kUsualPoints = 400;
    constexpr float kMaxPoints = 4000;
    constexpr vec2 kSpacings{0.15f, 0.45f};
    constexpr float kNeighbours = 2.2f;         // spacings between two points that are jittered apart
    constexpr float kMaxSolidFraction = 0.05f;  // of a body's rays; real air sees the back of no solid
    constexpr float kClearlyMoreClosed = 0.1f;  // more than the noise of a small body's strangeness
    constexpr float kMaxOwnStrangeness =
        0.15f;                               // a closet has only its cracks, and a slice of street has half its view
    constexpr size_t kMinClosetPoints = 12;  // fewer are a pocket between props
    Room& room = rooms_[size_t(area)];
    float volume = 0;
    for (const Polyhedron* shape : shapes) {
        volume += shape->volume();
        for (const Triangle& face : shape->triangles()) room.surface += face.area();
    }
    room.spacing = std::clamp(std::cbrt(volume / kUsualPoints), kSpacings.x,
                              std::max(kSpacings.y, std::cbrt(volume / kMaxPoints)));

    // Steps 1 and 2. A smaller volume inside this one has its own air, and a portal has nobody's.
    std::vector<vec3> points;
    std::vector<Body> singles;
    const bool isInferred = level_.inferredAreas[size_t(area)];
    for (const Polyhedron* shape : shapes) {
        for (const vec3 point : spreadThrough(*shape, room.spacing)) {
            const bool inInnerVolume = map_.partTree().any({point, point}, [&](uint i) {
                const AreaPart& other = map_.parts()[i];
                return other.area != area && shape->bounds().grown(2 * kGrowth).contains(other.shape.bounds()) &&
                       other.shape.volume() < shape->volume() && other.shape.nearestFace(point).height < kGrowth;
            });
            if (inInnerVolume || firstPortal(point, {0, 1, 0}, 0)) continue;
            // Where solids overlap, some rays from inside one end on another's front. A drawn room that is shut in by
            // backs has all its faces flipped.
            Body single = traceAround(*this, tracer_, bake, area, point);
            if (single.inSolids >= 2 || (single.isVoid() && (isInferred || single.skies > 0))) continue;
            points.push_back(point);
            singles.push_back(std::move(single));
        }
    }

    // Step 3.
    std::vector<Body> bodies;
    for (const auto& group : groupPoints(points, kNeighbours * room.spacing,
                                         [&](uint a, uint b) { return isClear(points[a], points[b]); })) {
        Body body;
        for (const uint i : group) body.add(singles[i]);
        if (body.inSolids < kMaxSolidFraction * body.rays) bodies.push_back(std::move(body));
    }
    if (bodies.empty()) return;

    // Step 4. The room is the most closed of the bodies that see much of the area's surfaces, which the void round a
    // shell does not. Another is its own too, like a closet, unless it lies wide open.
    const Body* largest = &*std::ranges::max_element(bodies, {}, [](const Body& body) { return body.seen.z; });
    const Body* main = largest;
    for (const Body& body : bodies)
        if (body.seen.z * 4 > largest->seen.z && body.strangeness() < main->strangeness() - kClearlyMoreClosed)
            main = &body;
    vec3 seen{0};
    for (Body& body : bodies) {
        if (&body != main && body.strangeness() > kMaxOwnStrangeness) {
            const float fronts = body.seen.z + float(body.foreigners.size());
            if (body.backs < std::min(kMaxBackFraction * body.rays, fronts + 1))
                room.strays.push_back({std::move(body.points)});
        } else if (&body == main || body.points.size() >= kMinClosetPoints) {
            room.points.insert(room.points.end(), body.points.begin(), body.points.end());
            room.foreigners.insert(room.foreigners.end(), body.foreigners.begin(), body.foreigners.end());
            seen += body.seen;
        }
    }
    room.albedo = seen.x / std::max(seen.z, 1.0f);
    room.ambient = seen.y / std::max(seen.z, 1.0f);
    std::vector<Box> boxes;
    boxes.reserve(room.points.size());
    for (const vec3 point : room.points) boxes.push_back({point, point});
    room.tree = BoxTree{boxes};
    // Step 5.
    room.eyes = findEyes(area, room.points);
}

std::optional<vec3> Air::eyeNear(vec3 point) const {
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

std::vector<vec3> Air::findEyes(AreaId area, const std::vector<vec3>& points) const {
    std::set<std::array<int, 3>> taken;
    std::vector<vec3> eyes;
    for (const vec3 point : points) {
        const ivec3 cube{tracer_.trace(point, {0, -1, 0}).point + 1000.5f};
        if (taken.contains({cube.x, cube.y, cube.z})) continue;
        const std::optional<vec3> eye = eyeNear(point);
        if (!eye || map_.placeAt(*eye).area != area) continue;
        if (level_.inferredAreas[size_t(area)] && !isRoomy(*eye)) continue;  // a hull may reach behind a shell
        taken.insert({cube.x, cube.y, cube.z});
        eyes.push_back(*eye);
    }
    return eyes;
}

}  // namespace lt
