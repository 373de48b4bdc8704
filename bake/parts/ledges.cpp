// A lamp on a shelf makes the air over the shelf a hundred times as bright as that under it. A cell that held both
// would light the wall below. The two meet round the shelf's edge, so they are told apart by carrying its plane on from
// there. Where that plane meets a wall, the ledge's own shadow begins too.
#include "bake/parts/ledges.h"

#include <set>

namespace lt {
namespace {

constexpr float kMaxThickness = 0.3f;
/// In cells: how near to a ledge a source makes a hot spot, and how far round it cells would carry that.
constexpr float kNearLedge = 0.7f;
constexpr int kRadius = 3;

/// The point on the far side of a thin piece that lies close to the source that way, if the area's air is there too.
std::optional<vec3> farSideOf(const Tracer& tracer, AreaId area, vec3 source, vec3 direction, float reach) {
    constexpr float kSquareOn = 0.98f;
    constexpr float kMinRoom = 0.1f;
    constexpr int kMaxFaces = 6;
    const Hit near = tracer.trace(source, direction, 0, reach);
    if (near.kind != Hit::Kind::Front || -dot(near.normal, direction) < kSquareOn) return {};
    // A strip or a lamp's foot lies on the ledge, so there may be several faces to pass.
    vec3 point = near.point;
    for (int face = 0; face < kMaxFaces && distance(point, near.point) < kMaxThickness; ++face) {
        const Hit next = tracer.trace(point + direction * 1e-4f, direction, 0, kMaxThickness);
        if (next.kind != Hit::Kind::SolidBack && next.distance > kMinRoom) {
            const vec3 beyond = point + direction * (kMinRoom / 2);
            if (!tracer.isAir(beyond) || tracer.level().areas->placeAt(beyond).area != area) return {};
            return point;
        }
        point = next.point;
    }
    return {};
}

}  // namespace

std::vector<std::vector<vec3>> findSourcePoints(const Level& level) {
    constexpr float kBright = 2;  // four times the sky
    constexpr float kSpacing = 0.4f;
    std::vector<std::vector<vec3>> points(level.areas->names().size());
    for (const PlacedLamp& lamp : level.lamps)
        if (!lamp.isDirectional() && !lamp.moves && lamp.castsShadow)
            points[size_t(lamp.area)].push_back(lamp.shape.position);
    const auto isBright = [](const Material& material) { return maxOf(material.emissive) > kBright; };
    if (std::ranges::none_of(level.scene->materials, isBright)) return points;
    for (const Surface& surface : level.geometry->surfaces) {
        if (surface.isDegenerate() || !isBright(level.scene->materials[level.geometry->primitiveOf(surface).material]))
            continue;
        level.forEachPatch(surface, 0, [&](const Triangle& patch, Place place) {
            subdivide(patch, kSpacing, [&](const Triangle& piece) {
                points[size_t(place.area)].push_back(piece.centre() + patch.normal() * kLift);
            });
        });
    }
    return points;
}

std::vector<Facet> extendLedges(const Tracer& tracer, AreaId area, const GridFrame& frame,
                                std::span<const vec3> sources) {
    constexpr float kStepsAMetre = 1000;
    const float side = frame.cellSize;
    // Each is a direction along the grid, a height along that, and a tile's place across it.
    using Tile = std::array<int, 4>;
    const auto axesOf = [&](int way) {
        return mat3{frame.axes[(way / 2 + 1) % 3], frame.axes[(way / 2 + 2) % 3],
                    frame.axes[way / 2] * (way % 2 == 0 ? 1.0f : -1.0f)};
    };
    std::set<Tile> feet;
    for (const vec3 source : sources) {
        for (const int way : {2, 3}) {  // up and down
            const std::optional<vec3> foot =
                farSideOf(tracer, area, source, axesOf(way)[2], kNearLedge * frame.cellSize);
            if (!foot) continue;
            const vec3 at = *foot * axesOf(way);
            feet.insert({way, int(std::lround(at.z * kStepsAMetre)), int(std::lround(at.x / side)),
                         int(std::lround(at.y / side))});
        }
    }
    std::set<Tile> tiles;
    for (const auto& [way, height, x, y] : feet)
        for (int i = -kRadius; i <= kRadius; ++i)
            for (int j = -kRadius; j <= kRadius; ++j)
                if (i * i + j * j <= kRadius * (kRadius + 1)) tiles.insert({way, height, x + i, y + j});

    std::vector<Facet> facets;
    for (const Tile& tile : tiles) {
        const auto corner = [&](int x, int y) {
            return axesOf(tile[0]) *
                   vec3{(vec2{tile[2] + x, tile[3] + y} - 0.5f) * side, float(tile[1]) / kStepsAMetre - kLift};
        };
        facets.push_back(makeFacet({{corner(0, 0), corner(1, 0), corner(1, 1)}}, kSheet));
        facets.push_back(makeFacet({{corner(0, 0), corner(1, 1), corner(0, 1)}}, kSheet));
    }
    return facets;
}

}  // namespace lt
