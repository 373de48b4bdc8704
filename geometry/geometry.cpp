#include "geometry/geometry.h"

#include <cmath>

namespace lt {

int Triangle::longestEdge() const {
    const vec3 lengths{edgeLength(0), edgeLength(1), edgeLength(2)};
    return lengths.x >= lengths.y && lengths.x >= lengths.z ? 0 : lengths.y >= lengths.z ? 1 : 2;
}

std::array<Triangle, 2> Triangle::halves() const {
    const int start = longestEdge();
    const int end = (start + 1) % 3;
    std::array<Triangle, 2> result{*this, *this};
    result[0][end] = result[1][start] = (corners[start] + corners[end]) * 0.5f;
    return result;
}

vec3 Triangle::weightsAt(vec3 point) const {
    const dvec3 u = dvec3{corners[1]} - dvec3{corners[0]};
    const dvec3 v = dvec3{corners[2]} - dvec3{corners[0]};
    const dvec3 p = dvec3{point} - dvec3{corners[0]};
    const dvec3 n = cross(u, v);
    const double second = dot(cross(p, v), n) / dot(n, n);
    const double third = dot(cross(u, p), n) / dot(n, n);
    return {1 - second - third, second, third};
}

vec3 Triangle::offsetFrom(vec3 point) const {
    const dvec3 normal = cross(dvec3{corners[1]} - dvec3{corners[0]}, dvec3{corners[2]} - dvec3{corners[0]});
    dvec3 nearest{kInfinity};
    bool isOverFace = true;
    for (int i = 0; i < 3; ++i) {
        const dvec3 start = dvec3{corners[i]} - dvec3{point};
        const dvec3 edge = dvec3{corners[i == 2 ? 0 : i + 1]} - dvec3{corners[i]};
        if (dot(cross(start, edge), normal) > 0) continue;
        isOverFace = false;
        const dvec3 onEdge = start + edge * std::clamp(-dot(start, edge) / (dot(edge, edge) + 1e-30), 0.0, 1.0);
        if (dot(onEdge, onEdge) < dot(nearest, nearest)) nearest = onEdge;
    }
    return isOverFace ? normal * (dot(normal, dvec3{corners[0]} - dvec3{point}) / dot(normal, normal)) : nearest;
}

std::optional<float> Triangle::intersect(vec3 from, vec3 step) const {
    // Signed volumes about the line: neighbours get the same value for a shared edge, so no line slips between them.
    const dvec3 a = dvec3{corners[0]} - dvec3{from};
    const dvec3 b = dvec3{corners[1]} - dvec3{from};
    const dvec3 c = dvec3{corners[2]} - dvec3{from};
    const dvec3 line{step};
    const double u = dot(line, cross(b, c));
    const double v = dot(line, cross(c, a));
    const double w = dot(line, cross(a, b));
    if (((u < 0 || v < 0 || w < 0) && (u > 0 || v > 0 || w > 0)) || u + v + w == 0) return {};
    return float(dot(a * u + b * v + c * w, line) / ((u + v + w) * dot(line, line)));
}

Box boundsOf(std::span<const Triangle> triangles) {
    Box box;
    for (const Triangle& triangle : triangles) box.add(triangle.bounds());
    return box;
}

std::array<Segment, 12> boxEdges(const Box& box, const mat3& axes) {
    std::array<Segment, 12> edges;
    size_t next = 0;
    for (int corner = 0; corner < 8; ++corner)
        for (const int bit : {1, 2, 4})
            if ((corner & bit) == 0) edges[next++] = {axes * box.corner(corner), axes * box.corner(corner | bit)};
    return edges;
}

std::array<Triangle, 12> boxTriangles(const Box& box) {
    constexpr int kFaces[6][4] = {{1, 3, 7, 5}, {0, 4, 6, 2}, {2, 6, 7, 3}, {0, 1, 5, 4}, {4, 5, 7, 6}, {0, 2, 3, 1}};
    std::array<Triangle, 12> triangles{};
    for (int i = 0; i < 12; ++i) {
        const auto& face = kFaces[i / 2];
        triangles[i] = {{box.corner(face[0]), box.corner(face[1 + i % 2]), box.corner(face[2 + i % 2])}};
    }
    return triangles;
}

int windingNumber(std::span<const Triangle> triangles, vec3 point) {
    constexpr vec3 kSkew{0.3713907f, 0.8219949f, 0.4317281f};  // along no edge that a person would model
    int winding = 0;
    for (const Triangle& triangle : triangles)
        if (triangle.intersect(point, kSkew).value_or(0) > 0)
            winding += dot(triangle.doubleAreaNormal(), kSkew) > 0 ? 1 : -1;
    return winding;
}

float generalisedWindingNumber(std::span<const Triangle> triangles, vec3 point) {
    double halfAngles = 0;
    for (const Triangle& t : triangles) {  // each one's solid angle, by Van Oosterom and Strackee's formula
        const dvec3 a{t[0] - point};
        const dvec3 b{t[1] - point};
        const dvec3 c{t[2] - point};
        const dvec3 lengths{length(a), length(b), length(c)};
        halfAngles += std::atan2(dot(a, cross(b, c)), lengths.x * lengths.y * lengths.z + dot(a, b) * lengths.z +
                                                          dot(b, c) * lengths.x + dot(c, a) * lengths.y);
    }
    return float(halfAngles / (2 * kPi));
}

mat3 frameAround(vec3 z) {
    const vec3 x = normalize(std::abs(z.y) < 0.9f ? vec3{z.z, 0, -z.x} : vec3{z.y, -z.x, 0});
    return {x, cross(z, x), z};
}

}  // namespace lt
