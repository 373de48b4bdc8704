#include "validation/leaks/air.h"

#include <set>

#include "base/parallel.h"
#include "geometry/groups.h"
#include "level/solids.h"

namespace lt {
namespace {

/// Just past the depth to which a volume may take air that is not its own.
constexpr float kSampleDepth = kGrowth + 0.012f;

constexpr int kLinesAPoint = 8;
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

/// Air that hangs together, and what lines from it saw. At first, each point is one.
struct Body {
    std::vector<vec3> points;
    std::vector<Air::Glimpse> foreigners;
    float lines = 0;
    float inSolids = 0;
    float backs = 0;
    float leaving = 0;
    float skies = 0;
    vec3 seen{0};  ///< sums of albedo and ambient, and their count

    float strangeness() const { return (leaving + backs) / lines; }

    /// Behind a shell, all that there is to see is backs and the sky.
    bool isVoid() const { return lines - inSolids - backs - skies <= backs / 2; }

    void add(const Body& other) {
        points.insert(points.end(), other.points.begin(), other.points.end());
        foreigners.insert(foreigners.end(), other.foreigners.begin(), other.foreigners.end());
        lines += other.lines;
        inSolids += other.inSolids;
        backs += other.backs;
        leaving += other.leaving;
        skies += other.skies;
        seen += other.seen;
    }
};

Body lookAround(const Air& air, const Tracer& tracer, const Bake* bake, AreaId area, vec3 point) {
    Body body{.points = {point}, .lines = kLinesAPoint};
    Random random{seedAt(point)};
    for (int i = 0; i < kLinesAPoint && body.inSolids < 2; ++i) {
        const vec3 direction = randomDirection(random);
        const Sight sight = tracer.look(point, direction, random.bits());
        if (sight.kind == Sight::Kind::SolidBack) {
            ++body.inSolids;
        } else if (sight.kind == Sight::Kind::Front && sight.place.area == area) {
            body.seen +=
                vec3{sight.albedo, bake ? bake->sampler().ambient(sight.place, sight.point, sight.normal) : 0, 1};
        } else if (!air.firstPortal(point, direction, sight.distance)) {
            ++(sight.hasPlace() ? body.leaving : body.backs);
            body.skies += float(sight.kind == Sight::Kind::Sky);
            if (sight.kind == Sight::Kind::Front) body.foreigners.push_back({point, sight});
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
    Room& room = rooms_[size_t(area)];
    float capacity = 0;
    for (const Polyhedron* shape : shapes) {
        capacity += shape->capacity();
        for (const Triangle& face : shape->triangles()) room.surface += face.area();
    }
    room.spacing = std::clamp(std::cbrt(capacity / 400), 0.15f, std::max(0.45f, std::cbrt(capacity / 4000)));

    std::vector<vec3> points;
    std::vector<Body> singles;
    const bool isInferred = level_.inferredAreas[size_t(area)];
    for (const Polyhedron* shape : shapes) {
        for (const vec3 point : spreadThrough(*shape, room.spacing)) {
            const bool inInnerVolume = map_.partTree().any({point, point}, [&](uint i) {
                const AreaPart& other = map_.parts()[i];
                return other.area != area && shape->bounds().grown(2 * kGrowth).contains(other.shape.bounds()) &&
                       other.shape.capacity() < shape->capacity() && other.shape.nearestFace(point).height < kGrowth;
            });
            if (inInnerVolume || firstPortal(point, {0, 1, 0}, 0)) continue;
            // Where solids overlap, some rays from inside one end on another's front. A drawn room that is shut in by
            // backs has all its faces flipped.
            Body single = lookAround(*this, tracer_, bake, area, point);
            if (single.inSolids >= 2 || (single.isVoid() && (isInferred || single.skies > 0))) continue;
            points.push_back(point);
            singles.push_back(std::move(single));
        }
    }

    std::vector<Body> bodies;
    for (const auto& group :
         groupPoints(points, 2.2f * room.spacing, [&](uint a, uint b) { return isClear(points[a], points[b]); })) {
        Body body;
        for (const uint i : group) body.add(singles[i]);
        if (body.inSolids < 0.05f * body.lines) bodies.push_back(std::move(body));
    }
    if (bodies.empty()) return;

    // The room is the most closed of the bodies that see much of the area's surfaces, which the void round a shell does
    // not. Another is its own too, like a closet, unless it lies wide open.
    const Body* largest = &*std::ranges::max_element(bodies, {}, [](const Body& body) { return body.seen.z; });
    const Body* main = largest;
    for (const Body& body : bodies)
        if (body.seen.z * 4 > largest->seen.z && body.strangeness() < main->strangeness() - 0.1f) main = &body;
    vec3 seen{0};
    for (Body& body : bodies) {
        if (&body != main && body.strangeness() > 0.15f) {
            const float fronts = body.seen.z + float(body.foreigners.size());
            if (body.backs < std::min(kMaxBackFraction * body.lines, fronts + 1))
                room.strays.push_back({std::move(body.points)});
        } else if (&body == main || body.points.size() >= 12) {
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
    room.eyes = findEyes(area, room.points);
}

std::optional<vec3> Air::eyeNear(vec3 point) const {
    constexpr float kBodyRadius = 0.2f;
    constexpr float kMinFloorRise = 0.7f;  // of its normal: a slope of 45 degrees
    const Sight floor = tracer_.look(point, {0, -1, 0});
    if (floor.kind == Sight::Kind::Sky || floor.kind == Sight::Kind::SolidBack || floor.normal.y < kMinFloorRise)
        return {};
    const vec3 eye = floor.point + vec3{0, kEyeHeight, 0};
    const auto isFree = [&](vec3 from, vec3 direction, float reach) {
        return tracer_.look(from, direction, 0, reach).kind == Sight::Kind::Sky;
    };
    bool fits = isFree(floor.point + vec3{0, kLift, 0}, {0, 1, 0}, kEyeHeight + 0.15f);
    for (int i = 0; i < 16 && fits; ++i) {  // round the head and the hips
        const float angle = kPi / 4 * float(i);
        fits = isFree(eye - vec3{0, i < 8 ? 0 : 0.7f, 0}, {std::cos(angle), 0, std::sin(angle)}, kBodyRadius);
    }
    return fits ? std::optional{eye} : std::nullopt;
}

std::vector<vec3> Air::findEyes(AreaId area, const std::vector<vec3>& points) const {
    std::set<std::array<int, 3>> taken;
    std::vector<vec3> eyes;
    for (const vec3 point : points) {
        const ivec3 cube{tracer_.look(point, {0, -1, 0}).point + 1000.5f};
        if (taken.contains({cube.x, cube.y, cube.z})) continue;
        const std::optional<vec3> eye = eyeNear(point);
        if (!eye || map_.placeAt(*eye).area != area) continue;
        if (level_.inferredAreas[size_t(area)] && !isRoomy(*eye)) continue;  // a hull may reach behind a shell
        taken.insert({cube.x, cube.y, cube.z});
        eyes.push_back(*eye);
    }
    return eyes;
}

bool Air::isInView(vec3 point, vec3 normal) const {
    constexpr int kRays = 24;
    constexpr int kMinEyes = 3;  // fewer are a glimpse through a chink
    constexpr float kFarthest = 4;
    Random random{seedAt(point)};
    int eyes = 0;
    for (int i = 0; i < kRays && eyes < kMinEyes; ++i) {
        const vec3 direction = randomDirection(normal, random);
        const float free = std::min(tracer_.look(point, direction).distance, kFarthest);
        const std::optional<vec3> eye = eyeNear(point + direction * (free * random.between(0.3f, 0.9f)));
        eyes += int(eye && dot(*eye - point, normal) > 0 && tracer_.look(*eye, {0, -1, 0}).hasPlace() &&
                    tracer_.look(point, normalize(*eye - point), 0, distance(*eye, point)).kind == Sight::Kind::Sky &&
                    isRoomy(*eye));
    }
    return eyes >= kMinEyes;
}

bool Air::isRoomy(vec3 point) const {
    constexpr int kRays = 32;
    constexpr float kMinDistance = 0.5f;
    if (tracer_.look(point, {0, 1, 0}).distance + tracer_.look(point, {0, -1, 0}).distance < kMinHeadroom) return false;
    Random random{seedAt(point)};
    int far = 0;
    int backs = 0;
    int fronts = 0;
    for (int i = 0; i < kRays; ++i) {
        const Sight sight = tracer_.look(point, randomDirection(random));
        fronts += int(sight.kind == Sight::Kind::Front);
        far += int(sight.distance > kMinDistance);
        backs += int(!sight.hasPlace());
    }
    return 3 * far > kRays && float(backs) < kMaxBackFraction * kRays && backs < fronts;
}

bool Air::isBehindShell(vec3 point) const {
    constexpr int kRays = 24;
    Random random{seedAt(point)};
    int lead = 0;
    for (int i = 0; i < kRays && lead < kRays / 4; ++i) {
        const Sight::Kind kind = tracer_.look(point, randomDirection(random)).kind;
        lead += int(kind == Sight::Kind::Front) - int(kind == Sight::Kind::OpenBack || kind == Sight::Kind::Hidden);
    }
    return lead < 0;
}

std::optional<std::pair<PortalId, float>> Air::firstPortal(vec3 from, vec3 direction, float reach) const {
    std::optional<std::pair<PortalId, float>> first;
    map_.portalTree().forEach({from, from}, [&](uint index) {
        if (map_.portals()[index].contains(from)) first = {PortalId(index), 0.0f};
    });
    // In short stretches, so that a long line does not test every portal in the box round it.
    constexpr float kStretch = 6;

    for (int i = 0; !first && float(i) * kStretch < reach; ++i) {
        const vec3 start = from + direction * (float(i) * kStretch);
        if (i > 0 && !level_.bounds.contains(start)) break;
        const vec3 step = direction * std::min(kStretch, reach - float(i) * kStretch);
        map_.portalTree().forEach({min(start, start + step), max(start, start + step)}, [&](uint index) {
            for (const Polyhedron& part : map_.portals()[index].parts) {
                for (const Triangle& face : part.triangles()) {
                    const float t = face.intersect(start, step).value_or(-1);
                    const float along = float(i) * kStretch + t * length(step);
                    if (t >= 0 && t <= 1 && (!first || along < first->second)) first = {PortalId(index), along};
                }
            }
        });
    }
    return first;
}

bool Air::isClear(vec3 from, vec3 to) const {
    const float reach = distance(from, to);
    if (reach < 1e-6f) return true;
    const vec3 direction = (to - from) / reach;
    return tracer_.look(from, direction, 0, reach).kind == Sight::Kind::Sky && !firstPortal(from, direction, reach);
}

std::optional<vec3> Air::ownAirNear(AreaId area, vec3 point) const {
    constexpr size_t kMostTried = 24;
    const Room& own = room(area);
    std::vector<std::pair<float, uint>> near;
    own.tree.forEach(Box{point, point}.grown(1.5f * own.spacing + 0.3f),
                     [&](uint i) { near.emplace_back(distance(point, own.points[i]), i); });
    std::ranges::sort(near);
    for (size_t i = 0; i < std::min(near.size(), kMostTried); ++i)
        if (isClear(point, own.points[near[i].second])) return own.points[near[i].second];
    return {};
}

bool Air::isWellInside(AreaId area, vec3 point) const {
    return map_.placeAt(point).area == area && ownAirNear(area, point);
}

std::optional<Air::Arrival> Air::arrival(vec3 from, vec3 direction, std::optional<AreaId> except) const {
    constexpr float kFarthestRoom = 4;
    const Sight sight = tracer_.look(from, direction);
    const auto portal = firstPortal(from, direction, sight.distance);
    const float reach = portal ? portal->second : sight.distance;
    for (const float along : {0.05f, 0.2f, 0.4f, 0.7f, 1.2f, 2.2f, kFarthestRoom}) {
        const vec3 point = from + direction * std::min(along, 0.9f * reach);
        std::optional<AreaId> found;
        map_.partTree().forEach({point, point}, [&](uint i) {
            const AreaPart& part = map_.parts()[i];
            if (!found && part.area != except && part.shape.contains(point) && isWellInside(part.area, point))
                found = part.area;
        });
        if (found) return Arrival{*found, point};
        if (along > reach) break;
    }
    if (portal || sight.kind != Sight::Kind::Sky || except == AreaId::Exterior) return {};
    return Arrival{AreaId::Exterior, from + direction * kFarthestRoom};
}

std::optional<AreaId> Air::escape(vec3 start, vec3 direction, AreaId from, int tries, std::vector<vec3>& trail) const {
    constexpr int kMostBounces = 6;
    Random random{seedAt(start)};
    for (int attempt = 0; attempt < tries; ++attempt) {
        std::vector<vec3> way;
        vec3 point = start;
        vec3 heading = attempt % 2 == 0 ? direction : randomDirection(direction, random);
        for (int bounce = 0; bounce < kMostBounces; ++bounce) {
            const auto arrived = arrival(point, heading, bounce == 0 ? std::optional{from} : std::nullopt);
            if (arrived && arrived->area == from) break;
            if (arrived) {
                trail.insert(trail.end(), way.begin(), way.end());
                trail.push_back(arrived->point);
                return arrived->area;
            }
            const Sight sight = tracer_.look(point, heading);
            if (sight.kind == Sight::Kind::Sky || sight.isBack() || firstPortal(point, heading, sight.distance)) break;
            point = way.emplace_back(sight.point + sight.normal * 0.0005f);
            heading = randomDirection(sight.normal, random);
        }
    }
    return {};
}

}  // namespace lt
