// Finds where two zonings differ by comparing them, and not by asking what the edit was. So it holds for any edit, for
// undo, and for a side file that another program has changed.
#include "level/zoning/zoning_change.h"

#include "base/parallel.h"
#include "level/surfaces.h"

namespace lt {
namespace {

/// How far outside a volume's bounds AreaMap::claimAt() looks at it, with some to spare.
constexpr float kClaimReach = 5 * kGrowth;
/// A side is asked about kLift before it, and a point near a plane may fall on either side.
constexpr float kSlack = 5 * kLift;
/// The cosine under which two directions are square to each other, but for rounding.
constexpr float kSquare = 1e-6f;

bool isSameShape(const Polyhedron& a, const Polyhedron& b) {
    return std::ranges::equal(a.triangles(), b.triangles(), {}, &Triangle::corners, &Triangle::corners);
}

bool isSameShape(const Portal& a, const Portal& b) {
    return a.isInferred == b.isInferred && a.axes == b.axes && a.centre == b.centre && a.halfSize == b.halfSize &&
           std::ranges::equal(a.parts, b.parts, [](const auto& p, const auto& q) { return isSameShape(p, q); });
}

/// The axes to which the upper planes of a tree of the air are square, as those of the map's blocks are.
mat3 upperAxesOf(const PlaneTree& air) {
    constexpr size_t kMaxNodes = 64;
    std::vector<int> links{air.root};
    for (size_t next = 0; next < std::min(links.size(), kMaxNodes); ++next) {
        if (links[next] < 0) continue;
        const PlaneTree::Node& node = air.nodes[links[next]];
        const vec3 first{air.nodes[air.root].plane};
        if (const vec3 second{node.plane}; std::abs(dot(first, second)) < kSquare)
            return {first, second, cross(first, second)};
        links.insert(links.end(), {node.above, node.below});
    }
    return mat3{1};
}

/// Finds where two trees of the air differ. They are cut from one map, so they share their upper planes.
class AirComparison {
public:
    AirComparison(const PlaneTree& earlier, const PlaneTree& air, const MapChange& maps)
        : earlier_{earlier}, air_{air}, maps_{maps}, axes_{upperAxesOf(air)} {}

    std::vector<Box> differences() const {
        constexpr float kBeyondAllCells = 1e7f;
        constexpr int kForksForThreads = 8;
        std::vector<Box> boxes;
        compare(earlier_.root, air_.root, Box{vec3{0}, vec3{0}}.grown(kBeyondAllCells), kForksForThreads, boxes);
        for (Box& box : boxes) {
            const Box alongAxes = std::exchange(box, {});
            for (int i = 0; i < 8; ++i) box.add(axes_ * alongAxes.corner(i));
        }
        return boxes;
    }

private:
    /// The part of the box that is above the plane, if that is square to an axis. Otherwise all of it.
    Box boxAbove(Box box, vec4 plane) const {
        const vec3 normal = vec3{plane} * axes_;
        const int axis = largestAxis(abs(normal));
        if (std::abs(normal[(axis + 1) % 3]) + std::abs(normal[(axis + 2) % 3]) > kSquare) return box;
        if (normal[axis] > 0) box.min[axis] = std::max(box.min[axis], -plane.w / normal[axis]);
        if (normal[axis] < 0) box.max[axis] = std::min(box.max[axis], -plane.w / normal[axis]);
        return box;
    }

    /// The boxes are along the axes.
    void compare(int earlierLink, int link, const Box& box, int forks, std::vector<Box>& boxes) const {
        if (earlierLink < 0 || link < 0 || earlier_.nodes[earlierLink].plane != air_.nodes[link].plane) {
            if (!isSameLeaf(earlierLink, link) && (boxes.empty() || !boxes.back().contains(box))) boxes.push_back(box);
            return;
        }
        const PlaneTree::Node& old = earlier_.nodes[earlierLink];
        const PlaneTree::Node& node = air_.nodes[link];
        const auto above = [&] { compare(old.above, node.above, boxAbove(box, node.plane), forks - 1, boxes); };
        const auto below = [&](std::vector<Box>& list) {
            compare(old.below, node.below, boxAbove(box, -node.plane), forks - 1, list);
        };
        if (forks <= 0) {
            above();
            below(boxes);
            return;
        }
        std::vector<Box> more;
        inParallel(above, [&] { below(more); });
        boxes.insert(boxes.end(), more.begin(), more.end());
    }

    bool isSameLeaf(int earlierLink, int link) const {
        if (earlierLink >= 0 || link >= 0) return false;
        const int old = -1 - earlierLink;
        const int number = -1 - link;
        return number >= kSolidAir ? old == number : maps_.earlierArea(AreaId(number)) == AreaId(old);
    }

    const PlaneTree& earlier_;
    const PlaneTree& air_;
    const MapChange& maps_;
    mat3 axes_;
};

}  // namespace

ZoningChange::ZoningChange(const Level& earlier, const Level& level) : maps_{*earlier.areas, *level.areas} {
    compareMaps();
    compareForcedAreas(earlier, level);
    compareFences(earlier, level);
    if (earlier.air != level.air || earlier.areas->names() != level.areas->names())
        std::ranges::copy(AirComparison{*earlier.air, *level.air, maps_}.differences(), std::back_inserter(boxes_));
    for (Box& box : boxes_) box = box.grown(kSlack);
    tree_ = BoxTree{boxes_};
    surfaces_ = level.geometry->surfacesIn(tree_);
}

Place ZoningChange::renumbered(Place place) const {
    place.area = maps_.laterArea(place.area).value_or(AreaId::Exterior);
    if (place.portal != kNoPortal) place.portal = PortalId(maps_.portals.laterOf[place.portal]);
    return place;
}

void ZoningChange::compareMaps() {
    // Ties between volumes go by their order.
    maps_.parts.keepOrder();
    maps_.portals.keepOrder();
    maps_.forEachChangedPart(
        [&](const AreaPart& part, auto) { boxes_.push_back(part.shape.bounds().grown(kClaimReach)); });
    maps_.forEachChangedPortal(maps_.portals, [&](const Portal& portal, auto) {
        // Its middle is cut along a face of its box, which may reach beyond its parts.
        Box box;
        for (int i = 0; i < 8; ++i) box.add(portal.toWorld(Box{-portal.halfSize, portal.halfSize}.corner(i)));
        boxes_.push_back(box.grown(kClaimReach));
    });
}

void ZoningChange::compareForcedAreas(const Level& earlier, const Level& level) {
    for (size_t i = 0; i < level.forcedAreas.size(); ++i) {
        const std::optional<AreaId> old = earlier.forcedAreas[i];
        const std::optional<AreaId> forced = level.forcedAreas[i];
        if (old && forced ? earlierArea(*forced) == old : old == forced) continue;
        if (const Box box = boundsOfInstance(level.geometry->surfaces, InstanceId(i)); !box.empty())
            boxes_.push_back(box);
    }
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
