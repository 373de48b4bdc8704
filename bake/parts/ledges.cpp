// A lamp on a shelf makes the air over the shelf a hundred times as bright as that under it. A cell that held both
// would light the wall below. The two meet round the shelf's edge, so they are told apart by carrying the plane of its
// rim on from there. Where that plane meets a wall, the ledge's own shadow begins too.
#include "bake/parts/ledges.h"

#include <xxhash.h>

#include <nlohmann/json.hpp>
#include <set>

#include "base/json.h"
#include "base/parallel.h"

namespace lt {
namespace {

constexpr float kMaxThickness = 0.3f;
/// In ledgeScaleFor(): how near to a ledge a source makes a hot spot, and how far round it cells would carry that.
constexpr float kNearLedge = 0.7f;
constexpr float kRadius = 3;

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

/// How far a ledge's edge reaches back from its far side towards the source, if it ends soon that way.
std::optional<float> heightOfEdge(const Tracer& tracer, vec3 farSide, vec3 away, vec3 outward) {
    constexpr float kStep = 0.02f;
    constexpr int kMaxSteps = 30;
    constexpr float kClearance = 0.005f;
    vec3 point = farSide + away * kClearance;
    int steps = 0;
    for (; steps < kMaxSteps && tracer.isBlocked(point, -away, 2 * kClearance); ++steps) {
        if (tracer.isBlocked(point, outward, kStep)) return {};  // the wall that it hangs on
        point += outward * kStep;
    }
    if (steps == 0 || steps == kMaxSteps) return {};
    float height = 0;
    for (const float step : {kStep, 0.001f})
        while (height < kMaxThickness &&
               tracer.isBlocked(point - away * (kClearance + height + step), -outward, 2 * kStep))
            height += step;
    return height < kMaxThickness ? std::optional{height} : std::nullopt;
}

/// The least over its edges near that point, as something that stands on a shelf may be flush with one place of them.
float heightOfRim(const Tracer& tracer, vec3 farSide, vec3 away, const mat3& axes) {
    constexpr float kAside = 0.25f;
    float least = kInfinity;
    for (const vec3 outward : {axes[0], -axes[0], axes[1], -axes[1]})
        for (const float aside : {-kAside, 0.0f, kAside})
            least = std::min(
                least, heightOfEdge(tracer, farSide + cross(away, outward) * aside, away, outward).value_or(kInfinity));
    return least == kInfinity ? 0 : least;
}

}  // namespace

std::vector<std::vector<vec3>> findGlowPoints(const Level& level) {
    constexpr float kBright = 2;  // four times the sky
    constexpr float kSpacing = 0.4f;
    std::vector<std::vector<vec3>> points(level.areas->names().size());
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

std::vector<std::vector<vec3>> findSourcePoints(const Level& level) {
    std::vector<std::vector<vec3>> points = findGlowPoints(level);
    for (const PlacedLamp& lamp : level.lamps)
        if (!lamp.isDirectional() && !lamp.moves && lamp.castsShadow)
            points[size_t(lamp.area)].push_back(lamp.shape.position);
    return points;
}

Screens extendLedges(const Tracer& tracer, AreaId area, const GridFrame& frame, std::span<const vec3> sources) {
    constexpr float kStepsAMetre = 1000;
    const float side = frame.cellSize;
    const mat3 axes{frame.axes[2], frame.axes[0], frame.axes[1]};  // z is the grid's axis that points up
    struct Tile {
        int farSide, rim;  ///< heights, in steps
        int x, y;
        int away;  ///< the sign of the way from the source

        auto operator<=>(const Tile&) const = default;
    };
    std::set<Tile> feet;
    for (const vec3 source : sources) {
        for (const int away : {-1, 1}) {
            const vec3 direction = axes[2] * float(away);
            const std::optional<vec3> foot =
                farSideOf(tracer, area, source, direction, kNearLedge * ledgeScaleFor(side));
            if (!foot) continue;
            const vec3 at = *foot * axes;
            const float rim = at.z - float(away) * std::max(heightOfRim(tracer, *foot, direction, axes), kLift);
            const ivec4 steps{round(vec4{vec2{at.z, rim} * kStepsAMetre, vec2{at} / side})};
            feet.insert({steps[0], steps[1], steps[2], steps[3], away});
        }
    }
    std::set<Tile> tiles;
    const auto radius = int(std::lround(kRadius * ledgeScaleFor(side) / side));
    for (const auto& [farSide, rim, x, y, away] : feet)
        for (int i = -radius; i <= radius; ++i)
            for (int j = -radius; j <= radius; ++j)
                if (i * i + j * j <= radius * (radius + 1)) tiles.insert({farSide, rim, x + i, y + j, away});

    Screens screens;
    for (const Tile& tile : tiles) {
        const auto corner = [&](int x, int y) {
            return axes * vec3{(vec2{tile.x + x, tile.y + y} - 0.5f) * side, float(tile.rim) / kStepsAMetre};
        };
        screens.facets.push_back(makeFacet({{corner(0, 0), corner(1, 0), corner(1, 1)}}, kSheet));
        screens.facets.push_back(makeFacet({{corner(0, 0), corner(1, 1), corner(0, 1)}}, kSheet));
        screens.throughLedge.resize(screens.facets.size(),
                                    axes[2] * (float(tile.farSide - tile.rim + 2 * tile.away) / kStepsAMetre));
    }
    return screens;
}

std::vector<Screens> findScreens(const CellLayout& layout, const Tracer& tracer) {
    const std::vector<std::vector<vec3>> sources = findSourcePoints(tracer.level());
    std::vector<Screens> screens(sources.size());
    parallelFor(screens.size(), [&](size_t area) {
        const GridFrame frame{axesOf(layout.grids[area]), {}, layout.grids[area].cellSize};
        screens[area] = extendLedges(tracer, AreaId(area), frame, sources[area]);
    });
    return screens;
}

uint64_t hashLedges(const CellLayout& layout, const Tracer& tracer) {
    uint64_t sum = 0;
    for (const Screens& screens : findScreens(layout, tracer)) {
        for (const Facet& facet : screens.facets) {
            const ivec3 centimetres{round(triangleOf(facet).centre() * 100.0f)};
            sum += XXH64(&centimetres, sizeof centimetres, 0);
        }
    }
    return sum;
}

bool fitsLedges(const Bake& bake, const Tracer& tracer) {
    const Json recorded = parseJson(bake.settings, "the bake's settings");
    return !recorded.contains(kLedgesKey) || recorded[kLedgesKey] == hashLedges(*bake.layout, tracer);
}

}  // namespace lt
