// Finds where two zonings differ by comparing them, and not by asking what the edit was. So it holds for any edit, for
// undo, and for a side file that another program has changed.
#include "level/zoning/zoning_change.h"

#include "base/parallel.h"
#include "level/surfaces.h"
#include "level/zoning/air_trees.h"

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

/// Finds where two trees of the air differ. They are cut from one map, so they share their upper planes.
class AirComparison {
public:
    AirComparison(const Level& earlier, const Level& level, const MapChange& maps)
        : earlier_{*earlier.air}, air_{*level.air}, maps_{maps}, axes_{level.airBranches->axes} {
        const AirBranches& branches = *level.airBranches;
        if (branches.keptFrom.lock() != earlier.airBranches) return;
        for (size_t i = 0; i < branches.list.size(); ++i)
            if (const int root = branches.list[i].nodes[0].root; root >= 0 && branches.isKept[i] != 0)
                keptRoots_.emplace_back(earlier.airBranches->list[i].nodes[0].root, root);
    }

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
        if (std::ranges::binary_search(keptRoots_, std::pair{earlierLink, link})) return;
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
    std::vector<std::pair<int, int>> keptRoots_;  ///< in both trees, of the branches that were copied; sorted
};

}  // namespace

ZoningChange::ZoningChange(const Level& earlier, const Level& level)
    : earlierAreas_{earlier.areas}, areas_{level.areas}, maps_{*earlier.areas, *level.areas} {
    compareMaps();
    compareForcedAreas(earlier, level);
    std::ranges::copy(areas_->fences().differencesFrom(earlierAreas_->fences()), std::back_inserter(boxes_));
    if (earlier.air != level.air || earlier.areas->names() != level.areas->names())
        std::ranges::copy(AirComparison{earlier, level, maps_}.differences(), std::back_inserter(boxes_));
    for (Box& box : boxes_) box = box.grown(kSlack);
    tree_ = BoxTree{boxes_};
    surfaces_ = level.geometry->surfacesIn(tree_);
}

SideCode ZoningChange::renumbered(SideCode code) const {
    return code == kHiddenArea || code >= kCutBit ? code : SideCodes::encode(renumbered(SideCodes::decode(code)));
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

std::shared_ptr<const ZoningChange> changeBetween(const Level& earlier, const Level& level) {
    if (level.change && level.change->isBetween(earlier, level)) return level.change;
    return std::make_shared<ZoningChange>(earlier, level);
}

bool claimSameAir(const AreaMap& a, const AreaMap& b) {
    const auto isSamePart = [](const AreaPart& p, const AreaPart& q) {
        return p.area == q.area && p.isHandle == q.isHandle && isSameShape(p.shape, q.shape);
    };
    const auto isSamePortal = [](const Portal& p, const Portal& q) {
        return std::minmax(p.back, p.front) == std::minmax(q.back, q.front) && isSameShape(p, q);
    };
    return a.names().size() == b.names().size() && areEqualInParallel(a.parts(), b.parts(), isSamePart) &&
           areEqualInParallel(a.portals(), b.portals(), isSamePortal);
}

}  // namespace lt
