#include "infer/sites.h"

#include <algorithm>
#include <map>

#include "base/parallel.h"
#include "geometry/groups.h"
#include "scene/pieces.h"

namespace lt::infer {
namespace {

constexpr float kFinestSpacing = 0.1f;     ///< so that the narrowest opening always has a voxel in it
constexpr double kMaxVoxels = 45e6;        ///< about 700 MB, and half a minute on two cores
constexpr float kMinShelterHeight = 0.5f;  ///< lower air is a gap under something, and starts no site
constexpr float kPlot = 2;                 ///< metres; shelters in plots that touch are one site

std::vector<Shelter> findShelters(const Obstacles& obstacles) {
    constexpr float kMinLean = 0.05f;  // a face that is more upright is a wall
    const std::vector<Facet>& facets = obstacles.facets();
    const auto mayBeCeiling = [](const Facet& facet) {
        const float rise = triangleOf(facet).normal().y;
        return rise < -kMinLean || (rise > kMinLean && SideCodes::facetKind(facet.bits) != kSolid);
    };
    double area = 0;
    for (const Facet& facet : facets) area += mayBeCeiling(facet) ? triangleOf(facet).area() : 0;
    const float longestEdge = std::max(1.0f, float(std::sqrt(area / 4e5)));

    constexpr size_t kBlock = 256;
    std::vector<std::vector<Shelter>> blocks((facets.size() + kBlock - 1) / kBlock);
    parallelFor(blocks.size(), [&](size_t b) {
        for (size_t f = b * kBlock; f < std::min((b + 1) * kBlock, facets.size()); ++f) {
            if (!mayBeCeiling(facets[f])) continue;
            const Triangle whole = triangleOf(facets[f]);
            const bool showsBack = whole.normal().y > 0 && SideCodes::facetKind(facets[f].bits) == kOneSided;
            subdivide(whole, longestEdge, [&](const Triangle& piece) {
                const vec3 under = piece.centre() - vec3{0, 0.01f, 0};
                const Hit floor = obstacles.trace(under, {0, -1, 0});
                if (floor.kind == Hit::Kind::Sky || floor.kind == Hit::Kind::SolidBack || (showsBack && floor.isBack()))
                    return;
                if (floor.distance >= kMinShelterHeight) blocks[b].push_back({under, floor.distance});
            });
        }
    });
    std::vector<Shelter> shelters;
    for (const auto& block : blocks) shelters.insert(shelters.end(), block.begin(), block.end());
    return shelters;
}

/// A tree or a bridge has not.
bool hasWalls(const Site& site, const Obstacles& obstacles) {
    constexpr int kRays = 12;
    return std::ranges::any_of(site, [&](const Shelter& shelter) {
        int misses = 0;
        for (int i = 0; i < kRays && misses <= kRays / 4; ++i) {
            const float angle = 2 * kPi * (float(i) + 0.3f) / kRays;
            misses +=
                int(obstacles.trace(shelter.middle(), normalize(vec3{std::cos(angle), 0.2f, std::sin(angle)})).kind ==
                    Hit::Kind::Sky);
        }
        return misses <= kRays / 4;
    });
}

/// Of the frames along its walls, the one nearest to the world's.
mat3 axesOf(const Site& site, const Obstacles& obstacles) {
    const Box near = boundsOf(site).grown(0.5f);
    std::vector<vec3> normals;
    obstacles.tree().forEach(near, [&](uint f) {
        const Triangle t = triangleOf(obstacles.facets()[f]);
        if (near.contains(t.centre())) normals.push_back(t.doubleAreaNormal());
    });
    const mat3 found = dominantFrame(normals, 2);
    const auto nearestTo = [&](int axis, vec3 except) {
        const vec3 best = std::ranges::max({found[0], found[1], found[2]}, {}, [&](vec3 v) {
            return std::abs(dot(v, except)) > 0.5f ? -1 : std::abs(v[axis]);
        });
        return best[axis] < 0 ? -best : best;
    };
    const vec3 y = nearestTo(1, vec3{0});
    const vec3 x = nearestTo(0, y);
    return x.x > 0.9999999f && y.y > 0.9999999f ? mat3{1} : mat3{x, y, cross(x, y)};
}

using Column = Voxels::Column;

void widen(Column& column, Column by) {
    if (by.low < by.high)
        column = column.low < column.high ? Column{std::min(column.low, by.low), std::max(column.high, by.high)} : by;
}

/// Fills the gaps between columns along one axis, so that a skylight lies within the site. Then adds `margin` to them.
void spread(std::vector<Column>& columns, ivec2 size, int axis, int widestGap, int margin) {
    const std::vector<Column> before = columns;
    const auto index = [&](int along, int across) {
        return axis == 0 ? size_t(across) * size.x + along : size_t(along) * size.x + across;
    };
    for (int across = 0; across < size[1 - axis]; ++across) {
        for (int along = 0, last = -1; along < size[axis]; ++along) {
            const Column own = before[index(along, across)];
            if (own.low >= own.high) continue;
            const bool bridges = last >= 0 && along - last <= widestGap;
            for (int i = bridges ? last + 1 : std::max(along - margin, 0);
                 i <= std::min(along + margin, size[axis] - 1); ++i)
                widen(columns[index(i, across)], own);
            for (int i = std::max(along - margin, 0); i < along; ++i) widen(columns[index(i, across)], own);
            last = along;
        }
    }
}

}  // namespace

std::vector<Site> findSites(const Obstacles& obstacles) {
    std::map<std::pair<int, int>, Site> plots;
    for (const Shelter& shelter : findShelters(obstacles))
        plots[{int(std::floor(shelter.ceiling.x / kPlot)), int(std::floor(shelter.ceiling.z / kPlot))}].push_back(
            shelter);
    std::vector<vec3> places;
    std::vector<const Site*> contents;
    for (const auto& [place, shelters] : plots) {
        places.emplace_back(place.first, 0, place.second);
        contents.push_back(&shelters);
    }
    std::vector<Site> sites;
    for (const auto& group : groupPoints(places, 1.5f)) {
        Site site;
        for (const uint plot : group) site.insert(site.end(), contents[plot]->begin(), contents[plot]->end());
        if (hasWalls(site, obstacles)) sites.push_back(std::move(site));
    }
    return sites;
}

Box boundsOf(const Site& site) {
    Box box;
    for (const Shelter& shelter : site) box.add(Box{shelter.ceiling - vec3{0, shelter.height, 0}, shelter.ceiling});
    return box;
}

bool holdsAny(const Site& site, const std::vector<vec3>& points) {
    return std::ranges::any_of(points, [near = boundsOf(site).grown(1)](vec3 point) { return near.contains(point); });
}

Voxels voxelsFor(const Site& site, const Obstacles& obstacles) {
    constexpr int kMargin = 2;  // bricks
    constexpr float kMaxSkylightWidth = 10;
    const mat3 axes = axesOf(site, obstacles);
    Box box;
    for (const Shelter& shelter : site) {
        box.add(shelter.ceiling * axes);
        box.add((shelter.ceiling - vec3{0, shelter.height, 0}) * axes);
    }
    for (float spacing = kFinestSpacing;; spacing *= 1.15f) {
        const float brick = spacing * Voxels::kSide;
        // Off the round numbers that people build at, so that no voxel lies in a surface.
        const GridFrame frame{axes, floor(box.min) - (kMargin + 1) * brick + vec3{0.0371f, 0.0413f, 0.0437f}, spacing};
        const vec3 far = (box.max - frame.offset) / brick + float(kMargin + 1);
        if (double(far.x) * far.z > kMaxVoxels / 8) continue;
        const ivec2 size{far.x, far.z};
        std::vector<Column> columns(size_t(size.x) * size.y);
        for (const Shelter& shelter : site) {
            const vec3 top = frame.toCells(shelter.ceiling) / float(Voxels::kSide);
            const vec3 foot = frame.toCells(shelter.ceiling - vec3{0, shelter.height, 0}) / float(Voxels::kSide);
            for (const vec3 end : {top, foot})
                widen(columns[size_t(end.z) * size.x + size_t(end.x)], {int(foot.y - 0.4f), int(top.y) + kMargin + 1});
        }
        for (const int axis : {0, 1}) spread(columns, size, axis, int(kMaxSkylightWidth / brick), kMargin);
        double bricks = 0;
        for (const Column& column : columns) bricks += column.high - column.low;
        if (bricks * Voxels::kBrickSize <= kMaxVoxels) return {frame, size, std::move(columns)};
    }
}

}  // namespace lt::infer
