// A game may carry a source into any room, and no export can bake it in all. But a room acts much as an integrating
// sphere does: the flux falls on its whole surface, and each bounce leaves the mean albedo of that.
#include "engines/room_fill.h"

namespace lt {

std::vector<RoomFill> findRoomFills(const Level& level, float maxAlbedo) {
    constexpr float kSampleSpacing = 0.5f;
    const Geometry& geometry = *level.geometry;
    std::vector<vec3> reflecting(geometry.surfaces.size(), vec3{0});  // albedo times area
    for (size_t f = 0; f < geometry.facets.size(); ++f)
        reflecting[geometry.facetSurfaces[f]] +=
            min(SideCodes::facetColor(geometry.facetColors[f]), maxAlbedo) * triangleOf(geometry.facets[f]).area();

    std::vector<dvec4> sums(level.areas->names().size(), dvec4{0});  // of that, and of the area
    for (size_t s = 0; s < geometry.surfaces.size(); ++s) {
        const Surface& surface = geometry.surfaces[s];
        for (int side = 0; side < surface.sideCount() && surface.stopsLight(); ++side)
            level.forEachPatch(surface, side, [&](const Triangle& patch, Place place) {
                if (place.area == AreaId::Exterior) return;
                // Much of a piece may be buried in its neighbours.
                subdivide(patch, kSampleSpacing, [&](const Triangle& piece) {
                    if (level.air->at(piece.centre() + patch.normal() * kLift) == int(place.area))
                        sums[size_t(place.area)] += vec4{reflecting[s] / surface.triangle.area(), 1} * piece.area();
                });
            });
    }
    for (const Portal& portal : level.areas->portals())
        for (const AreaId area : {portal.back, portal.front})
            sums[size_t(area)].w += 4 * portal.halfSize.x * portal.halfSize.y;

    std::vector<RoomFill> fills(sums.size());
    for (size_t room = 1; room < fills.size(); ++room) {
        if (!(sums[room].w > 0)) continue;
        const vec3 albedo{sums[room] / sums[room].w};
        fills[room].direct = float(1 / sums[room].w);
        fills[room].bounce = fills[room].direct * albedo / max(1.0f - albedo, 0.01f);
    }
    return fills;
}

vec3 fluxOf(const PlacedLamp& lamp) {
    constexpr float kUsualDistance = 2;  // to a room's surfaces, for a lamp that has a range
    constexpr int kRings = 1024;
    const mat3 axes = frameAround(lamp.shape.direction);
    float fade = 0;
    for (int ring = 0; ring < kRings; ++ring) {
        const float angle = kPi * (float(ring) + 0.5f) / kRings;
        fade +=
            std::sin(angle) * lampFade(lamp.shape, axes * vec3{std::sin(angle), 0, std::cos(angle)}, kUsualDistance);
    }
    return lamp.color * (fade * 2 * kPi * kPi / kRings);
}

vec3 fluxOf(const Emitter& emitter) {
    return emitter.radiance * emitter.triangle.area();
}

}  // namespace lt
