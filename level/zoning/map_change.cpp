#include "level/zoning/map_change.h"

#include <xxhash.h>

#include "base/parallel.h"

namespace lt {
namespace {

/// Adding 0 turns -0 into 0, which is equal to it and has other bytes.
template <size_t Count>
uint64_t hashPoints(std::array<vec3, Count> points, uint64_t seed) {
    for (vec3& point : points) point += 0.0f;
    return XXH3_64bits_withSeed(points.data(), sizeof points, seed);
}

uint64_t hashName(const AreaMap& map, AreaId area, uint64_t seed) {
    return XXH3_64bits_withSeed(map.name(area).data(), map.name(area).size(), seed);
}

Table<uint64_t> hashAreas(const AreaMap& map) {
    return tabulate<uint64_t>(map.names().size(), [&](size_t area) { return hashName(map, AreaId(area), 0); });
}

Table<uint64_t> hashParts(const AreaMap& map) {
    return tabulate<uint64_t>(map.parts().size(), [&](size_t i) {
        const AreaPart& part = map.parts()[i];
        return hashShape(part.shape.triangles(), hashName(map, part.area, uint64_t{part.isHandle}));
    });
}

Table<uint64_t> hashPortalShapes(const AreaMap& map) {
    return tabulate<uint64_t>(map.portals().size(), [&](size_t i) {
        const Portal& portal = map.portals()[i];
        const std::array box{portal.axes[0], portal.axes[1], portal.axes[2], portal.centre, portal.halfSize};
        uint64_t hash = hashPoints(box, uint64_t{portal.isInferred});
        for (const Polyhedron& part : portal.parts) hash = hashShape(part.triangles(), hash);
        return hash;
    });
}

}  // namespace

uint64_t hashShape(std::span<const Triangle> triangles, uint64_t seed) {
    for (const Triangle& triangle : triangles) seed = hashPoints(triangle.corners, seed);
    return seed;
}

Matches matchAreas(const AreaMap& earlier, const AreaMap& later) {
    return {hashAreas(earlier), hashAreas(later)};
}

MapChange::MapChange(const AreaMap& earlier, const AreaMap& later)
    : areas{matchAreas(earlier, later)},
      parts{hashParts(earlier), hashParts(later)},
      portalShapes{hashPortalShapes(earlier), hashPortalShapes(later)},
      portals{portalShapes},
      earlier_{earlier},
      later_{later} {
    for (size_t i = 0; i < later.portals().size(); ++i) {
        if (portals.earlierOf[i] == Matches::kNone) continue;
        const Portal& old = earlier.portals()[portals.earlierOf[i]];
        const Portal& portal = later.portals()[i];
        if (earlierArea(portal.back) != old.back || earlierArea(portal.front) != old.front || portal.open != old.open ||
            portal.throat != old.throat)
            portals.unmatch(i);
    }
}

}  // namespace lt
