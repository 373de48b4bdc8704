#include "geometry/polyhedron.h"

#include <algorithm>
#include <map>

namespace lt {
namespace {

constexpr float kSameDirection = 0.99999f;
constexpr float kFlatness = 0.0005f;      // metres by which a convex shape's corners may stray from its planes
constexpr size_t kMaxConvexPlanes = 512;  // bounds the cost of finding out

void addDirection(std::vector<vec3>& directions, vec3 direction) {
    if (std::ranges::none_of(directions, [&](vec3 known) { return dot(known, direction) > kSameDirection; }))
        directions.push_back(direction);
}

std::vector<vec4> planesIfConvex(const std::vector<Triangle>& triangles) {
    std::vector<vec4> planes;
    for (const Triangle& triangle : triangles) {
        const vec3 normal = triangle.normal();
        const auto holds = [&](vec4 plane) {
            return dot(vec3{plane}, normal) > kSameDirection &&
                   std::abs(heightAbove(plane, triangle.centre())) < kFlatness;
        };
        if (std::ranges::any_of(planes, holds)) continue;
        const vec4 plane = planes.emplace_back(normal, -dot(normal, triangle[0]));
        if (planes.size() > kMaxConvexPlanes) return {};
        for (const Triangle& other : triangles)
            for (const vec3 corner : other.corners)
                if (heightAbove(plane, corner) > kFlatness) return {};
    }
    return planes;
}

}  // namespace

Polyhedron::Polyhedron(std::vector<Triangle> triangles) {
    std::erase_if(triangles, [](const Triangle& triangle) { return !(triangle.area() > 1e-12f); });
    bounds_ = boundsOf(triangles);
    for (const Triangle& triangle : triangles)
        volume_ += dot(triangle[0] - bounds_.centre(), triangle.doubleAreaNormal()) / 6;
    std::vector<vec4> planes = planesIfConvex(triangles);
    faces_ = std::make_shared<Faces>(Faces{std::move(triangles), std::move(planes)});
    planes_ = faces_->planes;
}

bool Polyhedron::contains(vec3 point) const {
    if (!bounds_.contains(point)) return false;
    if (!isConvex()) return windingNumber(triangles(), point) > 0;
    return std::ranges::all_of(planes_, [&](vec4 plane) { return heightAbove(plane, point) <= 0; });
}

Polyhedron::Face Polyhedron::nearestFace(vec3 point) const {
    Face nearest{{0, 1, 0}, isConvex() ? -kInfinity : kInfinity};
    if (isConvex()) {
        for (const vec4 plane : planes_)
            if (const float height = heightAbove(plane, point); height > nearest.height)
                nearest = {vec3{plane}, height};
        return nearest;
    }
    // At an edge or a corner several triangles are equally close; the one that the point is most squarely off wins.
    constexpr float kTie = 1e-4f;
    const float outward = contains(point) ? -1 : 1;
    float least = kInfinity;
    for (const Triangle& triangle : triangles()) {
        if (!triangle.bounds().grown(least + kTie).contains(point)) continue;
        const float away = distance(triangle.closestPoint(point), point);
        const vec3 normal = triangle.normal();
        const float height = outward * dot(normal, point - triangle[0]);
        if (away < least - kTie || (away < least + kTie && height > nearest.height)) nearest = {normal, height};
        least = std::min(least, away);
    }
    nearest.height = outward * std::max(nearest.height, least / 2);  // a sharp corner's mitre is cut short
    return nearest;
}

std::vector<vec3> Polyhedron::normalsNear(vec3 point, float depth) const {
    std::vector<vec3> normals;
    for (const vec4 plane : planes_)
        if (heightAbove(plane, point) > -depth) normals.emplace_back(plane);
    if (isConvex()) return normals;
    for (const Triangle& triangle : triangles())
        if (distance(triangle.closestPoint(point), point) < 2 * depth &&
            dot(triangle.normal(), point - triangle[0]) > -depth)
            addDirection(normals, triangle.normal());
    return normals;
}

vec3 Polyhedron::pointInside(vec3 point, float depth) const {
    depth = std::min(depth, minOf(bounds_.size()) / 2);
    for (int step = 0; step < 3; ++step) {  // one for each face at a box's corner
        const Face face = nearestFace(point);
        if (face.height <= -0.99f * depth) break;
        point -= face.normal * (face.height + depth);
    }
    return point;
}

Polyhedron Polyhedron::grown(float margin) const {
    const auto key = [](vec3 corner) { return std::array{corner.x, corner.y, corner.z}; };
    std::map<std::array<float, 3>, std::vector<vec3>> normalsAt;
    for (const Triangle& triangle : triangles())
        for (const vec3 corner : triangle.corners) addDirection(normalsAt[key(corner)], triangle.normal());

    std::vector<Triangle> moved = triangles();
    for (Triangle& triangle : moved) {
        for (vec3& corner : triangle.corners) {
            // The least-squares step that rises by 1 above each face; the damping keeps a sharp corner's short.
            mat3 moments{0.003f};
            vec3 sum{0};
            for (const vec3 normal : normalsAt[key(corner)]) {
                moments += outerProduct(normal, normal);
                sum += normal;
            }
            const vec3 step = inverse(moments) * sum;
            corner += step * (margin / std::max(1.0f, length(step) / 3));
        }
    }
    return Polyhedron{std::move(moved)};
}

}  // namespace lt
