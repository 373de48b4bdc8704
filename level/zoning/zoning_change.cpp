// Finds where two zonings differ by comparing them, and not by asking what the edit was. So it holds for any edit, for
// undo, and for a side file that another program has changed.
#include "level/zoning/zoning_change.h"

#include <unordered_map>

namespace lt {
namespace {

/// How far outside a volume's bounds AreaMap::claimAt() looks at it, with some to spare.
constexpr float kClaimReach = 5 * kGrowth;
/// A side is asked about kLift before it, and a point near a plane may fall on either side.
constexpr float kSlack = 5 * kLift;

bool isSameShape(const Polyhedron& a, const Polyhedron& b) {
    return std::ranges::equal(a.triangles(), b.triangles(), {}, &Triangle::corners, &Triangle::corners);
}

bool isSameShape(const Portal& a, const Portal& b) {
    return a.isInferred == b.isInferred && a.axes == b.axes && a.centre == b.centre && a.halfSize == b.halfSize &&
           std::ranges::equal(a.parts, b.parts, [](const auto& p, const auto& q) { return isSameShape(p, q); });
}

/// Calls `match(i, j)` for each of the `later` items that is the same as one of the `earlier`, and gives the bounds of
/// all others. Ties between volumes go by their order, so matches keep it.
template <class Item>
std::vector<Box> matchInOrder(const std::vector<Item>& earlier, const std::vector<Item>& later, const auto& boundsOf,
                              const auto& isSame, const auto& match) {
    const auto keyOf = [&](const Item& item) {
        const Box box = boundsOf(item);
        return std::hash<std::string_view>{}({reinterpret_cast<const char*>(&box), sizeof box});
    };
    std::unordered_multimap<size_t, size_t> byBounds;
    for (size_t i = 0; i < earlier.size(); ++i) byBounds.emplace(keyOf(earlier[i]), i);

    std::vector<Box> others;
    size_t next = 0;
    for (size_t j = 0; j < later.size(); ++j) {
        size_t same = earlier.size();
        for (auto [entry, end] = byBounds.equal_range(keyOf(later[j])); entry != end; ++entry)
            if (entry->second >= next && entry->second < same && isSame(earlier[entry->second], later[j]))
                same = entry->second;
        if (same == earlier.size()) {
            others.push_back(boundsOf(later[j]));
            continue;
        }
        for (; next < same; ++next) others.push_back(boundsOf(earlier[next]));
        match(next++, j);
    }
    for (; next < earlier.size(); ++next) others.push_back(boundsOf(earlier[next]));
    return others;
}

/// The part of the box that is above the plane, if that is square to an axis. Otherwise all of it.
Box boxAbove(Box box, vec4 plane) {
    for (int axis = 0; axis < 3; ++axis) {
        if (plane[(axis + 1) % 3] != 0 || plane[(axis + 2) % 3] != 0) continue;
        if (plane[axis] > 0) box.min[axis] = std::max(box.min[axis], -plane.w / plane[axis]);
        if (plane[axis] < 0) box.max[axis] = std::min(box.max[axis], -plane.w / plane[axis]);
    }
    return box;
}

}  // namespace

ZoningChange::ZoningChange(const Level& earlier, const Level& level) {
    constexpr float kBeyondAllCells = 1e7f;
    matchAreas(*earlier.areas, *level.areas);
    compareParts(*earlier.areas, *level.areas);
    comparePortals(*earlier.areas, *level.areas);
    compareFences(earlier, level);
    if (earlier.air != level.air || earlier.areas->names() != level.areas->names())
        compareAir(*earlier.air, earlier.air->root, *level.air, level.air->root, level.bounds.grown(kBeyondAllCells));
    for (Box& box : boxes_) box = box.grown(kSlack);
    tree_ = BoxTree{boxes_};
}

Place ZoningChange::renumbered(Place place) const {
    place.area = laterAreas_[size_t(place.area)].value_or(AreaId::Exterior);
    if (place.portal != kNoPortal) place.portal = laterPortals_[place.portal];
    return place;
}

void ZoningChange::matchAreas(const AreaMap& earlier, const AreaMap& map) {
    std::unordered_map<std::string_view, AreaId> byName;
    for (size_t area = 0; area < earlier.names().size(); ++area) byName.emplace(earlier.names()[area], AreaId(area));
    earlierAreas_.resize(map.names().size());
    laterAreas_.resize(earlier.names().size());
    for (size_t area = 0; area < map.names().size(); ++area) {
        const auto namesake = byName.find(map.names()[area]);
        if (namesake == byName.end()) continue;
        earlierAreas_[area] = namesake->second;
        laterAreas_[size_t(namesake->second)] = AreaId(area);
    }
}

void ZoningChange::compareParts(const AreaMap& earlier, const AreaMap& map) {
    const auto isSame = [&](const AreaPart& old, const AreaPart& part) {
        return earlierArea(part.area) == old.area && part.isHandle == old.isHandle &&
               isSameShape(part.shape, old.shape);
    };
    const auto boundsOf = [](const AreaPart& part) { return part.shape.bounds(); };
    for (const Box& box : matchInOrder(earlier.parts(), map.parts(), boundsOf, isSame, [](size_t, size_t) {}))
        boxes_.push_back(box.grown(kClaimReach));
}

void ZoningChange::comparePortals(const AreaMap& earlier, const AreaMap& map) {
    earlierPortals_.assign(map.portals().size(), kNoPortal);
    laterPortals_.assign(earlier.portals().size(), kNoPortal);
    const auto isSame = [&](const Portal& old, const Portal& portal) {
        return earlierArea(portal.back) == old.back && earlierArea(portal.front) == old.front &&
               portal.open == old.open && portal.throat == old.throat && isSameShape(portal, old);
    };
    const auto match = [&](size_t old, size_t portal) {
        earlierPortals_[portal] = PortalId(old);
        laterPortals_[old] = PortalId(portal);
    };
    // Its middle is cut along a face of its box, which may reach beyond its parts.
    const auto boundsOf = [](const Portal& portal) {
        Box box;
        for (int i = 0; i < 8; ++i) box.add(portal.toWorld(Box{-portal.halfSize, portal.halfSize}.corner(i)));
        return box;
    };
    for (const Box& box : matchInOrder(earlier.portals(), map.portals(), boundsOf, isSame, match))
        boxes_.push_back(box.grown(kClaimReach));
}

// Both lists are in the order of the surfaces.
void ZoningChange::compareFences(const Level& earlier, const Level& level) {
    std::array<std::span<const Triangle>, 2> lists{earlier.areas->fences().triangles(),
                                                   level.areas->fences().triangles()};
    if (lists[0].data() == lists[1].data()) return;
    for (const Surface& surface : level.geometry->surfaces) {
        int count = 0;
        for (std::span<const Triangle>& rest : lists) {
            if (rest.empty() || rest.front().corners != surface.triangle.corners) continue;
            rest = rest.subspan(1);
            ++count;
        }
        if (count == 1) boxes_.push_back(surface.triangle.bounds());
    }
    for (const std::span<const Triangle> rest : lists)
        for (const Triangle& fence : rest) boxes_.push_back(fence.bounds());
}

// The trees are cut from one map, whose upper planes are square to the axes. So `box` soon becomes small.
void ZoningChange::compareAir(const PlaneTree& earlier, int earlierLink, const PlaneTree& air, int link, Box box) {
    while (earlierLink >= 0 && link >= 0 && earlier.nodes[earlierLink].plane == air.nodes[link].plane) {
        const PlaneTree::Node& old = earlier.nodes[earlierLink];
        const PlaneTree::Node& node = air.nodes[link];
        compareAir(earlier, old.above, air, node.above, boxAbove(box, node.plane));
        box = boxAbove(box, -node.plane);
        earlierLink = old.below;
        link = node.below;
    }
    if (earlierLink < 0 && link < 0) {
        const int old = -1 - earlierLink;
        const int number = -1 - link;
        if (number >= kSolidAir ? old == number : earlierArea(AreaId(number)) == AreaId(old)) return;
    }
    if (boxes_.empty() || !boxes_.back().contains(box)) boxes_.push_back(box);
}

bool claimSameAir(const AreaMap& a, const AreaMap& b) {
    const auto isSamePart = [](const AreaPart& p, const AreaPart& q) {
        return p.area == q.area && p.isHandle == q.isHandle && isSameShape(p.shape, q.shape);
    };
    const auto isSamePortal = [](const Portal& p, const Portal& q) {
        return std::minmax(p.back, p.front) == std::minmax(q.back, q.front) && isSameShape(p, q);
    };
    return a.names().size() == b.names().size() && std::ranges::equal(a.parts(), b.parts(), isSamePart) &&
           std::ranges::equal(a.portals(), b.portals(), isSamePortal);
}

}  // namespace lt
