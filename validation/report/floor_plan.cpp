#include "validation/report/floor_plan.h"

#include <map>

#include "scene/sections.h"

namespace lt {
namespace {

constexpr float kCutAboveFloor = 1.2f;  ///< as architects have it: through doors and windows, and over the furniture
constexpr float kOneStorey = 1.8f;      ///< floors that are less far apart are split levels of one storey

vec2 fromAbove(vec3 point) {
    return {point.x, point.z};
}

struct RoomParts {
    AreaId area;
    std::vector<const Polyhedron*> parts;
    float floor = 0;
    float middle = 0;  ///< the height of its largest part's
    float size = 0;
};

std::vector<RoomParts> roomPartsOf(const AreaMap& map) {
    std::map<AreaId, std::vector<const Polyhedron*>> byArea;
    for (const AreaPart& part : map.parts())
        if (part.area != AreaId::Exterior) byArea[part.area].push_back(&part.shape);
    std::vector<RoomParts> rooms;
    for (auto& [area, parts] : byArea) {
        const Box& largest = std::ranges::max(parts, {}, &Polyhedron::volume)->bounds();
        rooms.push_back(
            {area, std::move(parts), largest.min.y, largest.centre().y, largest.size().x * largest.size().z});
    }
    return rooms;
}

/// The largest room that has no storey yet founds one.
std::vector<float> floorHeights(std::vector<RoomParts> rooms) {
    std::ranges::stable_sort(rooms, std::greater{}, &RoomParts::size);
    std::vector<float> floors;
    for (const RoomParts& room : rooms)
        if (std::ranges::none_of(floors, [&](float floor) { return std::abs(floor - room.floor) < kOneStorey; }))
            floors.push_back(room.floor);
    std::ranges::sort(floors);
    return floors;
}

Storey::Room sectionOfRoom(const RoomParts& parts, const AreaMap& map, float height) {
    Storey::Room room{parts.area, map.name(parts.area)};
    float largest = 0;
    for (const Polyhedron* part : parts.parts) {
        for (const Loop& loop : sectionOf(*part, {0, 1, 0, -height})) {
            const std::vector<Triangle> filling = fillLoop(loop, {0, 1, 0});
            vec4 sums{0};  // of the triangles' centres by their areas, and of those
            for (const Triangle& t : filling) {
                room.triangles.push_back({fromAbove(t[0]), fromAbove(t[1]), fromAbove(t[2])});
                sums += vec4{t.centre(), 1} * t.area();
            }
            if (sums.w <= largest) continue;
            largest = sums.w;
            const vec3 centroid = vec3{sums} / sums.w;
            room.label = fromAbove(part->contains(centroid) ? centroid
                                                            : std::ranges::max(filling, {}, &Triangle::area).centre());
            room.width = boundsOf(filling).size().x;
        }
    }
    return room;
}

void addWalls(Storey& storey, const Level& level) {
    constexpr size_t kMaxWalls = 20000;
    constexpr float kMinLength = 0.03f;
    const vec4 plane{0, 1, 0, -storey.floor - kCutAboveFloor};
    for (const Surface& surface : level.geometry->surfaces) {
        const std::optional<Segment> cut = surface.stopsLight() ? sectionOf(surface.triangle, plane) : std::nullopt;
        if (!cut || cut->length() < kMinLength) continue;
        const std::array ends{fromAbove(cut->from), fromAbove(cut->to)};
        if (all(lessThan(min(ends[0], ends[1]), storey.max)) && all(greaterThan(max(ends[0], ends[1]), storey.min)))
            storey.walls.push_back(ends);
    }
    std::ranges::stable_sort(storey.walls, std::greater{}, [](const auto& ends) { return distance(ends[0], ends[1]); });
    storey.walls.resize(std::min(storey.walls.size(), kMaxWalls));
}

}  // namespace

std::vector<Storey> floorPlanOf(const Level& level) {
    constexpr float kMargin = 1;
    const std::vector<RoomParts> rooms = roomPartsOf(*level.areas);
    const Box all = level.bounds.empty() ? Box{vec3{0}, vec3{0}} : level.bounds;
    const std::vector<float> floors = rooms.empty() ? std::vector{all.min.y} : floorHeights(rooms);
    std::vector<Storey> plan;
    for (const float floor : floors) {
        Storey& storey = plan.emplace_back(Storey{.floor = floor});
        Box bounds;
        for (const RoomParts& parts : rooms) {
            const bool isOwn =
                std::ranges::min(floors, {}, [&](float f) { return std::abs(f - parts.floor); }) == floor;
            Storey::Room room = sectionOfRoom(parts, *level.areas, floor + kCutAboveFloor);
            if (room.triangles.empty() && isOwn) room = sectionOfRoom(parts, *level.areas, parts.middle);
            for (const auto& triangle : room.triangles)
                for (const vec2 corner : triangle) bounds.add({corner.x, 0, corner.y});
            if (!room.triangles.empty()) storey.rooms.push_back(std::move(room));
        }
        bounds = (bounds.empty() ? all : bounds).grown(kMargin);
        storey.min = fromAbove(bounds.min);
        storey.max = fromAbove(bounds.max);
        addWalls(storey, level);
    }
    return plan;
}

size_t storeyOf(const std::vector<Storey>& plan, const std::string& area, float height) {
    constexpr float kUnderFloor = 0.15f;  // a fault at the foot of a wall may lie a little under its room's volume
    const auto rank = [&](const Storey& storey) {
        const float above = height + kUnderFloor - storey.floor;
        return std::tuple{std::ranges::count(storey.rooms, area, &Storey::Room::name) == 0, above < 0, std::abs(above)};
    };
    return size_t(std::ranges::min_element(plan, {}, rank) - plan.begin());
}

}  // namespace lt
