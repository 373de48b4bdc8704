#include "editor/tools/room_outlines.h"

#include <set>

#include "scene/sections.h"

namespace lt::viewer {
namespace {

/// The stretches of an edge of one part that lie on no other.
void addOpenStretches(const Segment& edge, const Polyhedron& own, const std::vector<Polyhedron>& parts,
                      std::vector<Segment>& edges) {
    constexpr float kStep = 0.15f;
    constexpr float kHair = 0.02f;
    const int steps = std::clamp(int(edge.length() / kStep), 1, 64);
    const auto isInner = [&](int step) {
        const vec3 point = edge.at((float(step) + 0.5f) / float(steps));
        // An edge on another part's face is a seam. Where both have the same edge, it is the room's.
        return std::ranges::any_of(parts, [&](const Polyhedron& other) {
            if (&other == &own || !other.bounds().grown(kHair).contains(point)) return false;
            const float height = other.nearestFace(point).height;
            if (height > kHair) return false;
            const std::vector<vec3> normals = other.normalsNear(point, kHair);
            const vec3 along = normalize(edge.to - edge.from);
            const std::vector<vec3> ours = own.normalsNear(point, kHair);
            const auto isShared = [&](vec3 normal) {
                return std::abs(dot(normal, along)) > 0.5f ||
                       std::ranges::any_of(normals, [&](vec3 theirs) { return dot(normal, theirs) > 0.99f; });
            };
            return !std::ranges::all_of(ours, isShared);
        });
    };
    for (int first = 0, last = 1; first < steps; first = last++) {
        if (isInner(first)) continue;
        while (last < steps && !isInner(last)) ++last;
        edges.push_back({edge.at(float(first) / float(steps)), edge.at(float(last) / float(steps))});
    }
}

}  // namespace

const RoomOutlines::Room& RoomOutlines::of(const std::shared_ptr<const ReadyLevel>& ready, AreaId area) {
    constexpr size_t kMaxParts = 24;  // the smaller ones of a cave would only be a tangle
    constexpr float kNearFloor = 0.35f;
    if (std::exchange(ready_, ready) != ready) rooms_.clear();
    const auto [entry, isNew] = rooms_.try_emplace(area);
    if (!isNew) return entry->second;
    Room& room = entry->second;
    std::vector<Polyhedron> parts = partsOf(ready->level(), area);
    std::ranges::stable_sort(parts, std::greater{}, &Polyhedron::volume);
    for (const Polyhedron& part : std::span{parts}.first(std::min(parts.size(), kMaxParts)))
        for (const Segment& edge : creasesOf(part.triangles())) addOpenStretches(edge, part, parts, room.edges);
    for (const Segment& edge : room.edges)
        if (std::max(edge.from.y, edge.to.y) < parts[0].bounds().min.y + kNearFloor) room.floor.push_back(edge);
    return room;
}

std::vector<Box> mainPartsOf(const AreaMap& map) {
    std::vector<Box> boxes(map.names().size());
    std::vector<float> largest(boxes.size());
    for (const AreaPart& part : map.parts()) {
        const auto area = size_t(part.area);
        if (part.shape.volume() > largest[area]) boxes[area] = part.shape.bounds();
        largest[area] = std::max(largest[area], part.shape.volume());
    }
    return boxes;
}

std::vector<AreaId> roomsAround(const AreaMap& map, const std::vector<AreaId>& chosen, std::optional<vec3> focus,
                                float cutHeight) {
    const size_t maxRooms = cutHeight < kInfinity ? 24 : 10;
    const std::vector<Box> boxes = mainPartsOf(map);
    std::set<AreaId> neighbours;
    for (const Portal& portal : map.portals())
        if (std::ranges::count(chosen, portal.back) + std::ranges::count(chosen, portal.front) > 0)
            neighbours.insert({portal.back, portal.front});

    const vec3 from = focus.value_or(chosen.empty() ? vec3{0} : boxes[size_t(chosen[0])].centre());
    std::vector<std::tuple<bool, float, AreaId>> ranked;
    for (size_t i = 1; i < boxes.size(); ++i) {
        const Box& box = boxes[i];
        const bool isNeighbour = neighbours.contains(AreaId(i));
        const bool isOpened = box.min.y < cutHeight && (cutHeight == kInfinity || box.max.y > cutHeight - 0.5f);
        if (isOpened && (isNeighbour || focus) && std::ranges::count(chosen, AreaId(i)) == 0)
            ranked.emplace_back(!isNeighbour, distance(from, clamp(from, box.min, box.max)), AreaId(i));
    }
    std::ranges::sort(ranked);
    std::vector<AreaId> rooms;
    for (size_t i = 0; i < std::min(ranked.size(), maxRooms); ++i) rooms.push_back(std::get<AreaId>(ranked[i]));
    return rooms;
}

}  // namespace lt::viewer
