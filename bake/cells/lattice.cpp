#include "bake/cells/lattice.h"

#include <utility>

#include "bake/cells/brick_rows.h"
#include "base/parallel.h"
#include "level/panes.h"
#include "level/trace/pane_hits.h"

namespace lt {
namespace {

bool isLeaf(const Surface& surface, const Facet& facet) {
    constexpr float kMaxLeafArea = 0.05f;
    return surface.isCutOut && triangleOf(facet).area() <= kMaxLeafArea;
}

// In a cell that spans a pane, the air on its lit side sees what it reflects, and its other side reflects that again.
// So light would pass by the square of its reflectance, times up to half the cell. Cells stop at a pane where that
// could add an eighth to what it really passes.
bool isBlind(const Geometry& geometry, size_t pane) {
    const Surface& surface = geometry.surfaces[geometry.paneSurfaces[pane]];
    const float reflectance = reflectingShare(geometry.panes[pane]) * albedoOfPane(geometry, pane);
    const float filter = filterOfPane(geometry, pane).w;
    const float passed = surface.isBacked ? filter * filter : filter;
    return reflectance * reflectance / 2 > passed / 8 && !isLeaf(surface, geometry.panes[pane]);
}

/// One z of a cell's bits, as the first rows and columns of a word of a block.
uint64_t layerOf(uint64_t bits, int z) {
    const uint64_t layer = bits >> 16 * z & 0xffff;
    const uint64_t pairs = (layer | layer << 8) & 0x00ff00ff;
    return (pairs | pairs << 4) & 0x0f0f0f0f;
}

/// A cell's bits, at the start of a block.
PointSet spreadOut(uint64_t bits) {
    return {{layerOf(bits, 0), layerOf(bits, 1), layerOf(bits, 2), layerOf(bits, 3)}};
}

}  // namespace

Lattice::Lattice(const Level& level, const Tracer& tracer, AreaId area, const GridFrame& placed, ivec3 size,
                 std::vector<uint64_t> cellMasks, Screens screens)
    : frame{placed},
      bricks{size},
      masks{std::move(cellMasks)},
      level_{level},
      tracer_{tracer},
      screens_{std::move(screens)} {
    if (!screens_.facets.empty()) screenCaster_.emplace(screens_.facets);
    uint count = 0;
    firstCells_.reserve(masks.size());
    for (const uint64_t mask : masks) firstCells_.push_back(std::exchange(count, count + std::popcount(mask)));
    cells_.resize(count);
    parallelFor(masks.size(), [&](size_t brick) {
        if (masks[brick] == 0) return;
        findWalls(brick);
        forEachCell(brick, masks[brick], [&](ivec3 cell) { findOwnAir(cell, area); });
    });
}

uint Lattice::indexOf(ivec3 cell) const {
    const uvec3 at = uvec3{cell} >> 2u;
    if (any(greaterThanEqual(at, uvec3{bricks}))) return kLsaoNoCell;
    const size_t brick = (size_t{at.z} * bricks.y + at.y) * bricks.x + at.x;
    const uint64_t bit = bitInBrick(cell);
    return masks[brick] & bit ? firstCells_[brick] + std::popcount(masks[brick] & (bit - 1)) : kLsaoNoCell;
}

Hit Lattice::wallAlong(ivec3 point, vec3 steps) const {
    const vec3 from = frame.toWorld(positionOf(point));
    const vec3 direction = frame.axes * normalize(steps);
    const float reach = length(steps) * frame.cellSize / kPoints;
    Hit wall = surfaceAlong(from, direction, reach);
    // From inside a solid, its back must be seen.
    if (wall.kind == Hit::Kind::SolidBack) return wall;
    if (const Hit blind = blindAlong(from, direction, std::min(wall.distance, reach)); blind.kind != Hit::Kind::Sky)
        wall = blind;
    if (!screenCaster_) return wall;
    Hit screen = screenCaster_->trace(from, direction, 0, std::min(wall.distance, reach));
    if (screen.kind == Hit::Kind::Sky || !hasScreenAt(screen.facet, screen.point)) return wall;
    screen.facet = FacetId(screen.facet + level_.geometry->facetSurfaces.size());
    return screen;
}

Hit Lattice::surfaceAlong(vec3 from, vec3 direction, float reach) const {
    constexpr int kMaxLeaves = 32;
    float passed = 0;
    for (int leaves = 0; leaves < kMaxLeaves && passed < reach; ++leaves) {
        Hit hit = tracer_.traceFacet(from + direction * passed, direction, reach - passed);
        hit.distance += passed;
        if (hit.kind == Hit::Kind::Sky ||
            !isLeaf(level_.geometry->surfaceOf(hit.facet), level_.geometry->facets[hit.facet]))
            return hit;
        passed = hit.distance + kLift;
    }
    return {};
}

bool Lattice::hasScreenAt(FacetId screen, vec3 point) const {
    const vec3 through = screens_.throughLedge[screen];
    return !tracer_.isBlocked(point, normalize(through), length(through));
}

Hit Lattice::blindAlong(vec3 from, vec3 direction, float reach) const {
    const Geometry& geometry = *level_.geometry;
    Hit blind;
    forEachPaneAlong(geometry, from, direction, reach, [&](float distance, size_t pane, bool isFront) {
        if (blind.kind != Hit::Kind::Sky || !isBlind(geometry, pane)) return;
        const Triangle triangle = triangleOf(geometry.panes[pane]);
        blind = {.kind = Hit::Kind::Front,
                 .distance = distance,
                 .point = from + direction * distance,
                 .normal = isFront ? triangle.normal() : -triangle.normal(),
                 .facet = facetIdOfPane(geometry, pane)};
    });
    return blind;
}

Triangle Lattice::triangleAt(FacetId facet) const {
    const Geometry& geometry = *level_.geometry;
    if (facet < geometry.facets.size()) return triangleOf(geometry.facets[facet]);
    if (facet < geometry.facetSurfaces.size()) return triangleOf(geometry.panes[facet - geometry.facets.size()]);
    return triangleOf(screens_.facets[facet - geometry.facetSurfaces.size()]);
}

Lattice::Sheets Lattice::sheetsBetween(ivec3 first) const {
    constexpr float kMinEdge = 0.5f / kPoints;
    const Box space = Box{vec3{0}, vec3{1}}.grown(0.6f / kPoints);
    const Geometry& geometry = *level_.geometry;
    Sheets sheets;
    const auto add = [&](const Facet& facet, bool isOfSheet) {
        Triangle triangle = triangleOf(facet);
        for (vec3& corner : triangle.corners) corner = frame.toCells(corner) - vec3{first};
        if (!triangle.bounds().overlaps(space)) return;
        if (isOfSheet && triangle.edgeLength(triangle.longestEdge()) >= kMinEdge)
            sheets.facets.push_back(triangle);
        else
            sheets.areAlone = false;
    };
    const vec3 centre = frame.toWorld(vec3{first} + 0.5f);
    const float radius = length(space.size()) / 2 * frame.cellSize;
    tracer_.forEachFacetNear(centre, radius, [&](FacetId facet) {
        const Surface& surface = geometry.surfaceOf(facet);
        add(geometry.facets[facet], surface.kind != kSolid && !surface.isCutOut);
    });
    if (geometry.paneCaster)
        geometry.paneCaster->forEachFacetNear(centre, radius, [&](FacetId pane) { add(geometry.panes[pane], false); });
    if (screenCaster_)
        screenCaster_->forEachFacetNear(centre, radius, [&](FacetId screen) { add(screens_.facets[screen], false); });
    std::ranges::sort(sheets.facets, {}, [](const Triangle& facet) {
        const vec3 middle = facet.centre();
        return std::tuple{middle.x, middle.y, middle.z};
    });
    return sheets;
}

bool Lattice::isClear(vec3 from, vec3 to) const {
    const vec3 start = frame.toWorld(from);
    const vec3 way = frame.toWorld(to) - start;
    return length(way) < 1e-6f || (!tracer_.isBlocked(start, normalize(way), length(way)) &&
                                   blindAlong(start, normalize(way), length(way)).kind == Hit::Kind::Sky);
}

void Lattice::findWalls(size_t brick) {
    constexpr uint kMinCoverage = 128;  // of 255
    const Geometry& geometry = *level_.geometry;
    const ivec3 corner = cornerOf(brick);
    Box stored;
    forEachCell(brick, masks[brick], [&](ivec3 cell) { stored.add(vec3{cell - corner}); });
    BrickRows rows{ivec3{stored.min} * kPoints, ivec3{stored.max} * kPoints + (kPoints - 1)};
    const vec3 origin = positionOf(corner * kPoints);
    const auto inSteps = [&](const Facet& facet) {
        Triangle triangle = triangleOf(facet);
        for (vec3& point : triangle.corners) point = (frame.toCells(point) - origin) * float(kPoints);
        return determinant(frame.axes) > 0 ? triangle : triangle.flipped();
    };
    const vec3 centre = frame.toWorld(origin + stored.centre() + 0.5f);
    const float radius = length(stored.size() + 1.01f) / 2 * frame.cellSize;

    tracer_.forEachFacetNear(centre, radius, [&](FacetId index) {
        const Facet& facet = geometry.facets[index];
        const Surface& surface = geometry.surfaceOf(index);
        if (isLeaf(surface, facet) || SideCodes::facetCoverage(facet.bits) < kMinCoverage) return;
        // The map of the air leaves out detail. Only a closed one is sure to show its back to no air.
        const bool isClosedSolid = surface.kind == kSolid && !surface.isOpen;
        rows.forEachCrossing(inSteps(facet), [&](const auto& crossing) { rows.addSurface(crossing, isClosedSolid); });
    });
    if (geometry.paneCaster) {
        geometry.paneCaster->forEachFacetNear(centre, radius, [&](FacetId pane) {
            if (!isBlind(geometry, pane)) return;
            rows.forEachCrossing(inSteps(geometry.panes[pane]), [&](const auto& crossing) { rows.block(crossing); });
        });
    }
    if (screenCaster_) {
        screenCaster_->forEachFacetNear(centre, radius, [&](FacetId screen) {
            rows.forEachCrossing(inSteps(screens_.facets[screen]), [&](const BrickRows::Crossing& crossing) {
                if (hasScreenAt(screen, frame.toWorld(origin + crossing.position() / float(kPoints))))
                    rows.block(crossing);
            });
        });
    }
    forEachCell(brick, masks[brick], [&](ivec3 cell) {
        const auto [inSolid, blocked] = rows.bitsOf(cell - corner);
        cells_[indexOf(cell)] = {.air = ~inSolid, .open{~blocked[0], ~blocked[1], ~blocked[2]}};
    });
}

void Lattice::findOwnAir(ivec3 cell, AreaId area) {
    Cell& own = cells_[indexOf(cell)];
    const Block block{
        spreadOut(own.air), {}, {}, {spreadOut(own.open[0]), spreadOut(own.open[1]), spreadOut(own.open[2])}};
    const vec3 centre = frame.toWorld(cell);
    const AreaMap& map = *level_.areas;
    const auto isOwnPortal = [&](uint portal) {
        return map.portals()[portal].back == area || map.portals()[portal].front == area;
    };
    const vec3 reach = frame.cellReach();
    Box byPortals;
    map.portalTree().forEach({centre - reach, centre + reach}, [&](uint portal) {
        if (isOwnPortal(portal)) byPortals.add(map.portals()[portal].bounds());
    });
    own.air = 0;
    block.forEachBody(block.air, block.air, [&](const PointSet& body) {
        // Outside portals, a body of air has one owner, and a few of its points answer for it.
        const int stride = body.count() / 3 + 1;
        uint64_t bits = 0;
        int seen = 0;
        bool isAir = false;
        bool isOwn = false;
        bool isInPortal = false;
        body.forEach([&](ivec3 point) {
            bits |= bitInBrick(point);
            if (isOwn) return;
            const bool isSampled = seen++ % stride == 0;
            if (!isSampled && byPortals.empty()) return;
            const vec3 position = frame.toWorld(positionOf(cell * kPoints + point));
            const PortalId portal = byPortals.contains(position) ? map.portalAt(position) : kNoPortal;
            if (!isSampled && portal == kNoPortal) return;
            const int number = level_.air->at(position);
            if (number == kSolidAir) return;
            const Place place = map.placeOf(map.claimAt(position), number);
            if (place.isHidden) return;
            isAir = true;
            isOwn = place.area == area;
            isInPortal |= portal != kNoPortal && isOwnPortal(portal);
        });
        own.air |= isAir ? bits : 0;
        own.own |= isOwn ? bits : 0;
        own.reading |= isOwn || isInPortal ? bits : 0;
    });
}

Lattice::Block Lattice::blockAt(ivec3 firstPoint) const {
    Block block;
    const ivec3 low = firstPoint >> 2;
    const ivec3 high = (firstPoint + 7) >> 2;
    for (int z = low.z; z <= high.z; ++z) {
        for (int y = low.y; y <= high.y; ++y) {
            for (int x = low.x; x <= high.x; ++x) {
                const uint index = indexOf({x, y, z});
                if (index == kLsaoNoCell || cells_[index].air == 0) continue;
                const ivec3 by = ivec3{x, y, z} * kPoints - firstPoint;
                const uint64_t kept = PointSet::keptAlongX(by.x);
                const int up = std::max(by.x + 8 * by.y, 0);
                const int down = std::max(-by.x - 8 * by.y, 0);
                const Cell& cell = cells_[index];
                for (int layer = std::max(-by.z, 0); layer < std::min(8 - by.z, kPoints); ++layer) {
                    const auto add = [&](PointSet& set, uint64_t bits) {
                        set.words[layer + by.z] |= (layerOf(bits, layer) & kept) << up >> down;
                    };
                    add(block.air, cell.air);
                    add(block.own, cell.own);
                    add(block.reading, cell.reading);
                    for (int axis = 0; axis < 3; ++axis) add(block.open[axis], cell.open[axis]);
                }
            }
        }
    }
    return block;
}

PointSet Lattice::Block::grown(const PointSet& set) const {
    constexpr uint64_t kNotLast = PointSet::keptAlongX(1);
    PointSet more;
    for (size_t z = 0; z < 8; ++z) {
        const uint64_t word = set.words[z];
        const uint64_t openX = open[0].words[z] & kNotLast;
        const uint64_t openY = open[1].words[z];
        const uint64_t inLayer =
            word | (word & openX) << 1 | (word >> 1 & openX) | (word & openY) << 8 | (word >> 8 & openY);
        const uint64_t fromBefore = z == 0 ? 0 : set.words[z - 1] & open[2].words[z - 1];
        const uint64_t fromAfter = z == 7 ? 0 : set.words[z + 1] & open[2].words[z];
        more.words[z] = (inLayer | fromBefore | fromAfter) & air.words[z];
    }
    return more;
}

PointSet Lattice::Block::flooded(PointSet set, const PointSet& bounds) const {
    for (PointSet before; set != before;) set = grown(before = set) & bounds;
    return set;
}

}  // namespace lt
