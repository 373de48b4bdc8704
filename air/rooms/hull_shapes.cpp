#include "air/rooms/hull_shapes.h"

#include <algorithm>

#include "geometry/polygon.h"
#include "scene/pieces.h"
#include "scene/tags/tag_shapes.h"

namespace lt {
namespace {

constexpr float kSameCorner = 0.002f;

/// +x, -x, +y, -y, +z, -z.
vec3 normalOfFace(int face) {
    return mat3{1}[face / 2] * (face % 2 == 0 ? 1.0f : -1.0f);
}

/// The part of a plane that lies under all the others. They are about the hull's centre.
Polygon faceOn(vec4 plane, const std::vector<vec4>& others, float size) {
    const mat3 frame = frameAround(plane);
    Polygon face;
    for (const vec2 corner : {vec2{-1, -1}, vec2{1, -1}, vec2{1, 1}, vec2{-1, 1}})
        face.push_back(frame * vec3{corner * size, -plane.w});
    for (const vec4 other : others)
        if (other != plane) face = clipPolygon(face, -other);
    const auto [first, last] = std::ranges::unique(face, [](vec3 a, vec3 b) { return distance(a, b) < kSameCorner; });
    face.erase(first, last);
    if (face.size() > 1 && distance(face.front(), face.back()) < kSameCorner) face.pop_back();
    return face;
}

std::vector<Triangle> trianglesOf(const std::vector<vec4>& planes, float size) {
    std::vector<vec3> corners;
    std::vector<Triangle> triangles;
    for (const vec4 plane : planes) {
        Polygon face = faceOn(plane, planes, size);
        for (vec3& corner : face) {
            const auto known =
                std::ranges::find_if(corners, [&](vec3 other) { return distance(other, corner) < kSameCorner; });
            corner = known == corners.end() ? corners.emplace_back(corner) : *known;
        }
        for (size_t i = 2; i < face.size(); ++i) triangles.push_back({{face[0], face[i - 1], face[i]}});
    }
    return triangles;
}

/// A room that is turned against the rest of its building has a rectangle for a footprint.
std::optional<PlacedShape> asTurnedBox(const Polygon& cap, vec3 up, float height) {
    if (cap.size() != 4 || distance(cap[0] + cap[2], cap[1] + cap[3]) > 0.02f ||
        std::abs(distance(cap[0], cap[2]) - distance(cap[1], cap[3])) > 0.02f)
        return {};
    const vec3 x = normalize(cap[1] - cap[0]);
    return PlacedShape{(cap[0] + cap[2]) / 2.0f,
                       {x, up, cross(x, up)},
                       BoxShape{{distance(cap[0], cap[1]), height, distance(cap[1], cap[2])}}};
}

/// About the hull's centre.
std::vector<vec4> planesOf(const Hull& hull) {
    std::vector<vec4> planes;
    planes.reserve(hull.planes.size() + 6);
    for (const vec4 plane : hull.planes) planes.emplace_back(vec3{plane}, dot(plane, vec4{hull.box.centre(), 1}));
    for (int face = 0; face < 6; ++face) planes.emplace_back(normalOfFace(face), -hull.box.size()[face / 2] / 2);
    return planes;
}

/// About the hull's centre, along the room's axes.
PlacedShape localShapeOf(const Hull& hull) {
    const vec3 size = hull.box.size();
    if (hull.planes.empty()) return {vec3{0}, mat3{1}, BoxShape{size}};
    const std::vector<vec4> planes = planesOf(hull);
    for (const int axis : {1, 0, 2}) {
        if (std::ranges::any_of(hull.planes, [&](vec4 plane) { return std::abs(plane[axis]) * size[axis] > 0.04f; }))
            continue;
        const vec3 up{normalOfFace(2 * axis)};
        const Polygon cap = faceOn({up, 0}, planes, length(size));
        if (cap.size() < 3) continue;
        if (auto box = asTurnedBox(cap, up, size[axis])) return std::move(*box);
        const vec3 x{normalOfFace(axis == 0 ? 4 : 0)};
        const mat3 axes{x, up, cross(x, up)};
        std::vector<vec2> footprint;
        for (const vec3 corner : cap) footprint.emplace_back(dot(corner, axes[0]), dot(corner, axes[2]));
        return {up * (-size[axis] / 2), axes, PrismShape{footprint, size[axis]}};
    }
    return {vec3{0}, mat3{1}, MeshShape{trianglesOf(planes, length(size))}};
}

PlacedShape unionOf(const std::vector<Hull>& hulls) {
    Box all;
    for (const Hull& hull : hulls) all.add(hull.box);
    std::vector<Polyhedron> parts;
    for (const Hull& hull : hulls) {
        std::vector<Triangle> own = trianglesOf(planesOf(hull), length(hull.box.size()));
        for (Triangle& triangle : own)
            for (vec3& corner : triangle.corners) corner += hull.box.centre() - all.centre();
        // A sliver whose corners have fallen together may not close.
        if (!own.empty() && std::ranges::all_of(findPieces(own), &Piece::closed)) parts.emplace_back(std::move(own));
    }
    return {all.centre(), mat3{1}, unionShape(parts)};
}

}  // namespace

PlacedShape shapeOf(const Handle& handle) {
    const auto& [axes, hulls] = handle;
    PlacedShape local = hulls.size() == 1 ? localShapeOf(hulls[0]) : unionOf(hulls);
    if (hulls.size() == 1) local.position += hulls[0].box.centre();
    return {axes * local.position, axes * local.axes, std::move(local.shape)};
}

}  // namespace lt
