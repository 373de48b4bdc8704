#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <glm/glm.hpp>
#include <limits>
#include <optional>
#include <span>

namespace lt {

using glm::dmat4;
using glm::dvec3;
using glm::dvec4;
using glm::ivec2;
using glm::ivec3;
using glm::ivec4;
using glm::mat3;
using glm::mat4;
using glm::uvec2;
using glm::uvec3;
using glm::uvec4;
using glm::vec2;
using glm::vec3;
using glm::vec4;
using uint = uint32_t;

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kPi = 3.14159265358979f;

inline float minOf(vec3 v) {
    return std::min(v.x, std::min(v.y, v.z));
}

inline float maxOf(vec3 v) {
    return std::max(v.x, std::max(v.y, v.z));
}

/// Of two that are equal, the first.
inline int smallestAxis(vec3 v) {
    return v.x == minOf(v) ? 0 : v.y == minOf(v) ? 1 : 2;
}

inline int largestAxis(vec3 v) {
    return smallestAxis(-v);
}

/// Axis-aligned; empty until something is added.
struct Box {
    vec3 min{kInfinity};
    vec3 max{-kInfinity};

    bool operator==(const Box&) const = default;
    bool empty() const { return min.x > max.x; }
    vec3 centre() const { return (min + max) * 0.5f; }
    vec3 size() const { return max - min; }
    /// Bit 0 of `index` picks x, bit 1 y and bit 2 z.
    vec3 corner(int index) const {
        return {index & 1 ? max.x : min.x, index & 2 ? max.y : min.y, index & 4 ? max.z : min.z};
    }
    Box grown(float margin) const { return {min - margin, max + margin}; }
    void add(vec3 point) { add(Box{point, point}); }
    void add(const Box& other) {
        min = glm::min(min, other.min);
        max = glm::max(max, other.max);
    }
    bool overlaps(const Box& other) const {
        return min.x <= other.max.x && min.y <= other.max.y && min.z <= other.max.z && other.min.x <= max.x &&
               other.min.y <= max.y && other.min.z <= max.z;
    }
    bool contains(vec3 point) const { return overlaps({point, point}); }
    bool contains(const Box& other) const { return contains(other.min) && contains(other.max); }
};

inline const Box kEverywhere{vec3{-kInfinity}, vec3{kInfinity}};

/// The plane is a unit normal, and in w the height of the origin above it.
inline float heightAbove(vec4 plane, vec3 point) {
    return dot(vec3{plane}, point) + plane.w;
}

struct Segment {
    vec3 from{0}, to{0};

    vec3 at(float fraction) const { return mix(from, to, fraction); }
    float length() const { return distance(from, to); }
    vec3 closestPoint(vec3 point) const {
        return at(std::clamp(dot(point - from, to - from) / std::max(dot(to - from, to - from), 1e-20f), 0.0f, 1.0f));
    }
};

/// The twelve edges of a box, turned by `axes` about the origin.
std::array<Segment, 12> boxEdges(const Box& box, const mat3& axes = mat3{1});

/// Its front is the side from which the corners run anticlockwise.
struct Triangle {
    std::array<vec3, 3> corners;

    vec3& operator[](size_t i) { return corners[i]; }
    const vec3& operator[](size_t i) const { return corners[i]; }
    vec3 doubleAreaNormal() const { return cross(corners[1] - corners[0], corners[2] - corners[0]); }
    vec3 normal() const { return normalize(doubleAreaNormal()); }
    float area() const { return 0.5f * length(doubleAreaNormal()); }
    vec3 centre() const { return (corners[0] + corners[1] + corners[2]) / 3.0f; }
    vec3 at(vec3 weights) const { return corners[0] * weights.x + corners[1] * weights.y + corners[2] * weights.z; }
    Triangle flipped() const { return {{corners[0], corners[2], corners[1]}}; }
    Box bounds() const {
        return {min(corners[0], min(corners[1], corners[2])), max(corners[0], max(corners[1], corners[2]))};
    }
    /// The edge from corner i to corner i + 1.
    float edgeLength(int i) const { return distance(corners[i], corners[(i + 1) % 3]); }
    int longestEdge() const;
    /// The halves on either side of the longest edge's midpoint.
    std::array<Triangle, 2> halves() const;
    vec3 weightsAt(vec3 point) const;
    /// From the point to the nearest one of the triangle.
    vec3 offsetFrom(vec3 point) const;
    vec3 closestPoint(vec3 point) const { return point + offsetFrom(point); }
    /// The t at which `from + t * step` meets it from either side. A hit on an edge counts.
    std::optional<float> intersect(vec3 from, vec3 step) const;
};

Box boundsOf(std::span<const Triangle> triangles);

/// The twelve outward triangles of a box.
std::array<Triangle, 12> boxTriangles(const Box& box);

/// How many times the triangles wrap the point: 1 inside a closed outward mesh and 0 outside it.
int windingNumber(std::span<const Triangle> triangles, vec3 point);

/// The same for triangles that need not be closed: the signed fraction of all directions in which the point sees their
/// backs (Jacobson, Kavan and Sorkine-Hornung, 2013).
float generalisedWindingNumber(std::span<const Triangle> triangles, vec3 point);

/// A rotation whose z column is the unit vector `z`.
mat3 frameAround(vec3 z);

/// Calls `visit` with pieces of the triangle that have no edge over `maxEdge`. Neighbours split a shared edge alike,
/// so no crack opens between them.
void subdivide(const Triangle& triangle, float maxEdge, const auto& visit) {
    if (!(triangle.edgeLength(triangle.longestEdge()) > maxEdge)) return visit(triangle);
    for (const Triangle& half : triangle.halves()) subdivide(half, maxEdge, visit);
}

}  // namespace lt
