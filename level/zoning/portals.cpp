#include "level/zoning/portals.h"

#include <algorithm>
#include <map>

#include "scene/pieces.h"

namespace lt {
namespace {

constexpr float kFlat = 0.05f;  ///< a portal thinner than this grows

/// Portals are often drawn exactly the size of their hole. This much more keeps their faces off the reveals, and is
/// no round number so that they land on nothing else.
constexpr float kPortalMargin = 0.0073f;

/// The innermost area whose volume, as drawn, holds the point.
AreaId drawnAreaAt(const AreaMap& map, vec3 point) {
    const AreaPart* inner = nullptr;
    map.partTree().forEach({point, point}, [&](uint i) {
        const AreaPart& part = map.parts()[i];
        const bool isLess = !inner || std::pair{part.shape.volume(), &part} < std::pair{inner->shape.volume(), inner};
        if (isLess && part.shape.contains(point)) inner = &part;
    });
    return inner ? inner->area : AreaId::Exterior;
}

struct End {
    AreaId area = AreaId::Exterior;
    float distance = kInfinity;
};

/// The first area but `other` along a ray out of the portal.
End march(const AreaMap& map, vec3 from, vec3 direction, float reach, AreaId other) {
    constexpr float kStep = 0.01f;
    End end;
    for (int step = 0; step <= std::lround(reach / kStep); ++step) {
        const float distance = (float(step) + 0.2f) * kStep;
        const AreaId area = drawnAreaAt(map, from + direction * distance);
        if (area != other && area != AreaId::Exterior) return {area, distance};
        if (area != other) end.distance = std::min(end.distance, distance);
    }
    return end;
}

struct Passage {
    End back, front;
    int votes = 0;
};

/// What nine lines along the portal's z find at its ends. With `pastOwn`, a portal that lies wholly in one area looks
/// on for a second.
Passage findPassage(const Portal& portal, const AreaMap& map, bool pastOwn) {
    const float reach = portal.halfSize.z < kFlat / 2 ? kMaxPortalGrowth : kGrowth;
    std::map<std::pair<AreaId, AreaId>, Passage> passages;
    for (const float x : {0.0f, -0.5f, 0.5f}) {
        for (const float y : {0.0f, -0.5f, 0.5f}) {
            const auto find = [&](float sign, AreaId other) {
                return march(map, portal.toWorld(vec3{x, y, sign} * portal.halfSize), portal.axes[2] * sign, reach,
                             other);
            };
            Passage passage{find(-1, AreaId::Exterior), find(1, AreaId::Exterior)};
            if (pastOwn && passage.back.area == passage.front.area) {
                const End behind = find(-1, passage.back.area);
                const End ahead = find(1, passage.back.area);
                if (behind.distance < ahead.distance) passage.back = behind;
                if (ahead.distance < behind.distance) passage.front = ahead;
            }
            if (passage.back.area != passage.front.area)
                ++passages.try_emplace({passage.back.area, passage.front.area}, passage).first->second.votes;
        }
    }
    Passage best;
    for (const auto& [areas, passage] : passages)
        if (passage.votes > best.votes) best = passage;
    return best;
}

void fitBox(Portal& portal, std::span<const Triangle> triangles) {
    const Box box = boundsIn(portal.axes, triangles);
    portal.centre = portal.axes * box.centre();
    portal.halfSize = box.size() / 2.0f;
}

/// Turns the portal's z to the axis along which two areas lie; the thinnest, if that leaves a choice.
Passage orient(Portal& portal, std::span<const Triangle> triangles, const AreaMap& map) {
    constexpr int kClearLead = 3;  // of nine votes
    const mat3 frame = dominantFrame(triangles);
    const vec3 size = boundsIn(frame, triangles).size();
    std::array axes{0, 1, 2};
    std::ranges::stable_sort(axes, {}, [&](int axis) { return size[axis]; });
    const auto turnTo = [&](int z) {
        portal.axes = {frame[(z + 1) % 3], frame[(z + 2) % 3], frame[z]};
        fitBox(portal, triangles);
    };
    Passage best;
    int bestAxis = axes[0];
    for (const int axis : std::span{axes}.first(size[axes[0]] < kFlat ? 1 : 3)) {
        turnTo(axis);
        Passage passage = findPassage(portal, map, false);
        if (passage.votes == 0 && axis == axes[0]) passage = findPassage(portal, map, true);
        if (passage.votes <= best.votes + (best.votes > 0 ? kClearLead : 0))
            continue;  // a thicker axis must be clearly better
        best = passage;
        bestAxis = axis;
    }
    turnTo(bestAxis);
    return best;
}

/// Inference gives its boxes the way through as their z.
Passage takeAxes(Portal& portal, const Volume& volume, const AreaMap& map) {
    const vec3 z = normalize(vec3{volume.worldFromShape[2]});
    const vec3 x = normalize(cross(vec3{volume.worldFromShape[1]}, z));
    portal.axes = {x, cross(z, x), z};
    fitBox(portal, volume.triangles);
    return findPassage(portal, map, false);
}

std::vector<Polyhedron> growFlat(const Portal& portal, std::span<const Triangle> triangles, const Passage& passage) {
    const vec3 z = portal.axes[2];
    const auto growth = [&](const End& end) {
        return portal.halfSize.z + (end.area == AreaId::Exterior
                                        ? kMaxPortalGrowth
                                        : std::clamp(end.distance + 0.02f, kGrowth, kMaxPortalGrowth));
    };
    std::array<std::vector<Triangle>, 2> caps;
    std::array<float, 2> areas{};
    for (Triangle t : triangles) {
        const float facing = dot(t.normal(), z);
        if (std::abs(facing) < 0.7f) continue;
        for (vec3& corner : t.corners) corner -= z * (portal.toLocal(corner).z + growth(passage.back));
        caps[facing > 0].push_back(facing > 0 ? t : t.flipped());
        areas[facing > 0] += t.area();
    }
    const std::vector<Triangle>& cap = caps[areas[1] >= areas[0]];
    if (cap.empty()) return {};
    return {Polyhedron{extrude(cap, z * (growth(passage.back) + growth(passage.front)))}};
}

/// Where lines along z, through the given (x, y) points, first meet a surface from each end; nothing if under `least`
/// of them meet one.
std::optional<vec2> medianBlock(const Portal& portal, const Fences& fences, const std::vector<vec2>& points,
                                size_t least) {
    const float end = portal.halfSize.z + kLift;
    std::vector<float> fromBack;
    std::vector<float> fromFront;
    for (const vec2 point : points) {
        const vec3 back = portal.toWorld({point, -end});
        const vec3 front = portal.toWorld({point, end});
        const auto first = fences.firstHit(back, front);
        const auto last = fences.firstHit(front, back);
        if (!first || !last) continue;
        // A ray that starts inside the wall meets only its far face.
        const auto enters = [&](const Fences::Hit& hit, float sign) {
            return dot(hit.fence.triangle.doubleAreaNormal(), portal.axes[2]) * sign < 0;
        };
        fromBack.push_back(glm::mix(-end, end, first->fraction));
        fromFront.push_back(glm::mix(end, -end, last->fraction));
        if (!enters(*first, 1) && enters(*last, -1) && fromFront.back() > end - 2 * kPortalMargin)
            fromBack.back() = -end;
        if (enters(*first, 1) && !enters(*last, -1) && fromBack.back() < 2 * kPortalMargin - end)
            fromFront.back() = end;
    }
    if (fromBack.size() < least) return {};
    std::ranges::sort(fromBack);
    std::ranges::sort(fromFront);
    return clamp(vec2{fromBack[fromBack.size() / 2], fromFront[fromFront.size() / 2]}, -portal.halfSize.z,
                 portal.halfSize.z);
}

vec2 findThroat(const Portal& portal, const Fences& fences) {
    // Of the nine lines through it, most must be stopped for it to hold a leaf. Of the twelve beside it, one side's are
    // a wall.
    constexpr size_t kMinLeafLines = 6;
    constexpr size_t kMinWallLines = 3;
    const vec2 half{portal.halfSize};
    std::vector<vec2> through;
    std::vector<vec2> beside;
    for (const float along : {-0.55f, 0.05f, 0.6f}) {
        for (const float across : {-0.6f, 0.1f, 0.55f}) through.push_back(half * vec2{along, across});
        for (const float sign : {-1.0f, 1.0f}) {
            beside.push_back((half + 0.02f) * vec2{along, sign});
            beside.push_back((half + 0.02f) * vec2{sign, along});
        }
    }
    if (const auto leaf = medianBlock(portal, fences, through, kMinLeafLines)) return *leaf;
    return medianBlock(portal, fences, beside, kMinWallLines).value_or(vec2{-portal.halfSize.z, portal.halfSize.z});
}

}  // namespace

Portal shapePortal(const PortalTag& tag, const AreaMap& volumes) {
    Portal portal{.name = tag.volume.name, .open = tag.open};
    portal.isInferred = tag.volume.inferred && tag.volume.isBox;
    const Passage passage =
        portal.isInferred ? takeAxes(portal, tag.volume, volumes) : orient(portal, tag.volume.triangles, volumes);
    portal.back = passage.back.area;
    portal.front = passage.front.area;

    std::vector<Triangle> boundary;
    const bool flat = portal.halfSize.z < kFlat / 2;
    for (const Polyhedron& part : flat ? growFlat(portal, tag.volume.triangles, passage) : partsOf(tag.volume).parts) {
        if (part.triangles().empty()) continue;
        const std::vector<Triangle>& grown = portal.parts.emplace_back(part.grown(kPortalMargin)).triangles();
        boundary.insert(boundary.end(), grown.begin(), grown.end());
    }
    if (portal.parts.empty()) return portal;
    fitBox(portal, boundary);
    portal.throat = findThroat(portal, volumes.fences());
    return portal;
}

}  // namespace lt
