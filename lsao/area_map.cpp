// Decides which area a point is in. Cole's VisAreas are volumes that artists draw; how those are made to fit is ours.
//
// A volume is never drawn exactly on its walls. It may stop a little short of them, or reach into or through them. To
// swell it would pierce thin walls, and to take it as drawn would lose the rim of each floor. So within kGrowth of a
// volume's faces the walls decide: a point is the volume's if it can be reached from well inside without crossing one.
//
//   1. A portal that holds the point gives it to one of its two areas.
//   2. Otherwise each volume near the point gets a hold on it, by what the point can reach.
//   3. An inner volume wins over one round it. Then the stronger hold wins, and then the volume that it is deeper in.
//   4. A point that no volume reaches is the area's whose air it is in.
//
// docs/lsao-format.md specifies the same steps, for other programs that read a bake.
#include "lsao/area_map.h"

#include <algorithm>

namespace lt {
namespace {

/// A wall that stands exactly kGrowth from a volume is within reach, whatever the rounding.
constexpr float kReach = kGrowth + 2 * kLift;

}  // namespace

bool Portal::contains(vec3 point) const {
    return std::ranges::any_of(parts, [&](const Polyhedron& part) { return part.contains(point); });
}

Box Portal::bounds() const {
    Box box;
    for (const Polyhedron& part : parts) box.add(part.bounds());
    return box;
}

AreaMap::AreaMap(std::vector<std::string> areaNames, std::vector<AreaPart> parts, std::vector<Portal> portals,
                 Fences fences, const AreaMap* like)
    : names_{std::move(areaNames)}, parts_{std::move(parts)}, portals_{std::move(portals)}, fences_{std::move(fences)} {
    const auto treeOver = [](const auto& items, const auto& boxOf) {
        std::vector<Box> boxes(items.size());
        std::ranges::transform(items, boxes.begin(), boxOf);
        return BoxTree{boxes};
    };
    const bool hasSameParts = like && std::ranges::equal(parts_, like->parts_, {}, &AreaPart::reach, &AreaPart::reach);
    const bool hasSamePortals =
        like && std::ranges::equal(portals_, like->portals_, {}, &Portal::bounds, &Portal::bounds);
    partTree_ = hasSameParts ? like->partTree_ : treeOver(parts_, &AreaPart::reach);
    portalTree_ = hasSamePortals ? like->portalTree_ : treeOver(portals_, &Portal::bounds);
    for (size_t i = 0; i < portals_.size(); ++i)
        if (portals_[i].firstOpening) doors_.push_back(PortalId(i));
}

std::optional<uint16_t> AreaMap::doorOf(PortalId portal) const {
    if (!portals_[portal].firstOpening) return {};
    return uint16_t(std::ranges::lower_bound(doors_, portal) - doors_.begin());
}

std::vector<float> AreaMap::firstOpenings() const {
    std::vector<float> fractions;
    fractions.reserve(doors_.size());
    for (const PortalId portal : doors_) fractions.push_back(portals_[portal].firstOpening.value_or(1));
    return fractions;
}

PortalId AreaMap::portalAt(vec3 point) const {
    PortalId found = kNoPortal;
    float least = kInfinity;
    portalTree_.forEach({point, point}, [&](uint i) {
        const Portal& portal = portals_[i];
        const float offMiddle = std::abs(portal.toLocal(point).z - portal.middle());
        if (std::pair{offMiddle, i} < std::pair{least, uint(found)} && portal.joinsAreas() && portal.contains(point)) {
            least = offMiddle;
            found = PortalId(i);
        }
    });
    return found;
}

Place AreaMap::placeOf(const Claim& claim, int number) const {
    const Place mapped = number >= kSolidAir ? Place{.isHidden = true} : Place{AreaId(number)};
    if (claim.inferredPortal) {
        const Portal& portal = portals_[*claim.inferredPortal];
        const bool isTheirs = !mapped.isHidden && (mapped.area == portal.back || mapped.area == portal.front);
        return isTheirs && claim.hold == Hold::Inside ? claim.place : mapped;
    }
    // A bake from before the tree knows no better than its weakest claim.
    return claim.hold >= Hold::Reached || (claim.hold != Hold::None && air_->nodes.empty()) ? claim.place : mapped;
}

std::optional<std::pair<PortalId, float>> AreaMap::firstPortalOn(const Segment& segment, bool mustJoinAreas) const {
    std::pair first{kInfinity, uint{0}};
    portalTree_.forEachAlong(segment, [&](uint index) {
        if (mustJoinAreas && !portals_[index].joinsAreas()) return;
        for (const Polyhedron& part : portals_[index].parts)
            for (const Triangle& face : part.triangles())
                if (const float t = face.intersect(segment.from, segment.to - segment.from).value_or(-1); t >= 0)
                    first = std::min(first, {t, index});
    });
    return first.first <= 1 ? std::optional{std::pair{PortalId(first.second), first.first}} : std::nullopt;
}

bool AreaMap::isClear(vec3 from, vec3 to) const {
    const Box bounds{min(from, to), max(from, to)};
    const auto isCrossed = [&](const Triangle& face) {
        return face.bounds().overlaps(bounds) && fractionTo(face, from, to);
    };
    const auto hasCrossedFace = [&](const Polyhedron& part) {
        return std::ranges::any_of(part.triangles(), isCrossed);
    };
    return !fences_.blocks(from, to) && !portalTree_.any(bounds, [&](uint i) {
        return portals_[i].joinsAreas() && std::ranges::any_of(portals_[i].parts, hasCrossedFace);
    });
}

// In a portal the volumes say little: a door leaf may hang anywhere. So ask which of its two ends the point can see,
// both straight along the portal and towards the end's centre. The gap under a door passes only the first test.
AreaMap::Claim AreaMap::claimInPortal(PortalId index, vec3 point) const {
    const Portal& portal = portals_[index];
    const vec3 local = portal.toLocal(point);
    const auto openness = [&](float end) {
        return int(!fences_.blocks(point, portal.toWorld({local.x, local.y, end}))) +
               int(!fences_.blocks(point, portal.toWorld({0, 0, end})));
    };
    const int toFront = openness(portal.halfSize.z);
    const int toBack = openness(-portal.halfSize.z);
    const bool inFront =
        toFront == toBack || std::min(toFront, toBack) > 0 ? local.z > portal.middle() : toFront > toBack;
    const bool blends = portal.open && toFront == 2 && toBack == 2;
    const Place place{inFront ? portal.front : portal.back, blends ? index : kNoPortal};
    if (!portal.isInferred) return {place, Hold::Inside};
    return {place, blends ? Hold::Inside : Hold::None, index};
}

// `height` is how far the point lies outside the part's nearest face, and is negative inside.
AreaMap::Hold AreaMap::holdOf(const AreaPart& part, vec3 point, float height) const {
    if (height > kReach) return Hold::None;
    // Deep inside, the volume is taken at its word. Near its faces, the way in must be clear.
    if (height < -kGrowth || isClear(point, part.shape.pointInside(point, kGrowth)))
        return height <= 0 ? Hold::Inside : Hold::Reached;

    // It is cut off from the volume's inside: by the room's own wall, or only by its furniture? Behind furniture, the
    // wall still bars every way out through the volume's faces.
    Hold hold = Hold::Trapped;
    for (const vec3 normal : part.shape.normalsNear(point, kGrowth)) {
        const vec3 outside = point + normal * (kReach + kGrowth);
        const float stepOut =
            kReach + kGrowth - std::max(part.shape.nearestFace(outside).height - kReach - kLift, 0.0f);
        if (!isClear(point, point + normal * stepOut)) continue;
        // It is beyond the wall. If the next room is there, the claim stands, weakly, in case that room's volume does
        // not come this far. The exterior has no volume to claim it back with, so there the point is given up.
        const bool staysIndoors = partTree_.any({outside, outside}, [&](uint i) {
            return parts_[i].shape.contains(outside) && !encloses(parts_[i], part);
        });
        if (height > 0 || !staysIndoors) return Hold::None;
        hold = Hold::Drawn;
    }
    return hold;
}

// Within the slack that any volume may have, as a closet's volume may share a wall with its room's.
bool AreaMap::encloses(const AreaPart& outer, const AreaPart& inner) const {
    if (outer.shape.volume() <= inner.shape.volume() ||
        !outer.shape.bounds().grown(2 * kGrowth).contains(inner.shape.bounds()))
        return false;
    return std::ranges::all_of(inner.shape.triangles(), [&](const Triangle& triangle) {
        return outer.shape.nearestFace(triangle.centre()).height <= kReach;
    });
}

AreaMap::Claim AreaMap::claimAt(vec3 point) const {
    if (const PortalId portal = portalAt(point); portal != kNoPortal) return claimInPortal(portal, point);

    const AreaPart* owner = nullptr;
    Hold ownerHold = Hold::None;
    float ownerHeight = 0;
    const auto beatsOwner = [&](const AreaPart& part, Hold hold, float height) {
        if (!owner) return true;
        if (part.area != owner->area && encloses(*owner, part)) return true;
        if (part.area != owner->area && encloses(part, *owner)) return false;
        return hold != ownerHold ? hold > ownerHold : std::pair{height, &part} < std::pair{ownerHeight, owner};
    };
    partTree_.forEach({point, point}, [&](uint i) {
        if (parts_[i].isHandle) return;
        const float height = parts_[i].shape.nearestFace(point).height;
        const Hold hold = holdOf(parts_[i], point, height);
        if (hold == Hold::None || !beatsOwner(parts_[i], hold, height)) return;
        owner = &parts_[i];
        ownerHold = hold;
        ownerHeight = height;
    });
    return {{owner ? owner->area : AreaId::Exterior}, ownerHold};
}

}  // namespace lt
