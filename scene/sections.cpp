#include "scene/sections.h"

#include <map>

#include "base/error.h"
#include "scene/pieces.h"

namespace lt {
namespace {

constexpr float kOnLine = 0.0005f;  ///< tags are rounded to a fifth of this

float heightOver(vec4 plane, vec3 point) {
    return dot(plane, vec4{point, 1});
}

/// Both triangles of an edge get the very same point, whichever way round they run along it.
vec3 crossingOf(vec3 a, vec3 b, vec4 plane) {
    if (heightOver(plane, a) > heightOver(plane, b)) std::swap(a, b);
    return mix(a, b, heightOver(plane, a) / (heightOver(plane, a) - heightOver(plane, b)));
}

bool liesOn(vec3 point, const Segment& edge) {
    return distance(point, edge.closestPoint(point)) < kOnLine;
}

/// With a corner wherever the plane crosses an edge.
std::vector<Loop> chainedSection(const Polyhedron& part, vec4 plane) {
    std::vector<Segment> left;
    for (const Triangle& triangle : part.triangles())
        if (const std::optional<Segment> segment = sectionOf(triangle, plane)) left.push_back(*segment);
    std::vector<Loop> loops;
    while (!left.empty()) {
        Loop loop;
        for (auto next = left.begin(); next != left.end();) {
            loop.push_back(next->from);
            const vec3 end = next->to;
            left.erase(next);
            next = std::ranges::min_element(left, {}, [&](const Segment& s) { return distance(s.from, end); });
            if (next != left.end() && distance(loop[0], end) <= distance(next->from, end)) break;
        }
        if (loop.size() >= 3) loops.push_back(std::move(loop));
    }
    return loops;
}

Loop withoutStraightCorners(Loop loop) {
    for (size_t i = loop.size(); i-- > 0 && loop.size() > 3;)
        if (liesOn(loop[i], {loop[(i + loop.size() - 1) % loop.size()], loop[(i + 1) % loop.size()]}))
            loop.erase(loop.begin() + ptrdiff_t(i));
    return loop;
}

float signedAreaOf(const Loop& loop, vec3 normal) {
    float area = 0;
    for (size_t i = 2; i < loop.size(); ++i) area += dot(cross(loop[i - 1] - loop[0], loop[i] - loop[0]), normal) / 2;
    return area;
}

/// The lid shares every edge with the sides, or it would count as a piece of its own. So a triangle that has further
/// corners of the loop on its edges becomes a fan.
void addLid(const Loop& loop, vec3 normal, std::vector<Triangle>& triangles) {
    for (const Triangle& triangle : fillLoop(withoutStraightCorners(loop), normal)) {
        Loop rim;
        for (int e = 0; e < 3; ++e) {
            const Segment edge{triangle[e], triangle[(e + 1) % 3]};
            const auto first = ptrdiff_t(rim.size());
            std::ranges::copy_if(loop, std::back_inserter(rim),
                                 [&](vec3 corner) { return corner != edge.to && liesOn(corner, edge); });
            std::ranges::sort(rim.begin() + first, rim.end(), {}, [&](vec3 at) { return distance(at, edge.from); });
        }
        if (rim.size() == 3) triangles.push_back(triangle);
        for (size_t i = 0; rim.size() > 3 && i < rim.size(); ++i)
            triangles.push_back({{triangle.centre(), rim[i], rim[(i + 1) % rim.size()]}});
    }
}

}  // namespace

std::optional<Segment> sectionOf(const Triangle& triangle, vec4 plane) {
    std::optional<Segment> segment;
    for (int e = 0; e < 3; ++e) {
        const vec3 a = triangle[e];
        const vec3 b = triangle[(e + 1) % 3];
        const bool startsUnder = heightOver(plane, a) < 0;
        if (startsUnder == (heightOver(plane, b) < 0)) continue;
        Segment& found = segment ? *segment : segment.emplace();
        if (startsUnder)
            found.to = crossingOf(a, b, plane);
        else
            found.from = crossingOf(a, b, plane);
    }
    return segment;
}

std::vector<Loop> sectionOf(const Polyhedron& part, vec4 plane) {
    std::vector<Loop> loops = chainedSection(part, plane);
    for (Loop& loop : loops) loop = withoutStraightCorners(std::move(loop));
    return loops;
}

std::vector<Triangle> fillLoop(const Loop& loop, vec3 normal) {
    const mat3 frame = frameAround(normal);
    std::vector<vec2> outline;
    outline.reserve(loop.size());
    for (const vec3 corner : loop) outline.emplace_back((corner - loop[0]) * frame);
    std::vector<Triangle> triangles = fillOutline(outline);
    for (Triangle& triangle : triangles) {
        for (vec3& corner : triangle.corners)
            corner = loop[std::ranges::find(outline, vec2{corner.x, corner.z}) - outline.begin()];
        if (dot(triangle.doubleAreaNormal(), normal) < 0) triangle = triangle.flipped();
    }
    return triangles;
}

std::vector<Polyhedron> partsUnder(const Polyhedron& part, vec4 plane) {
    Volume kept;
    for (const Triangle& triangle : part.triangles()) {
        Loop face;
        for (int e = 0; e < 3; ++e) {
            const vec3 a = triangle[e];
            const vec3 b = triangle[(e + 1) % 3];
            if (heightOver(plane, a) < 0) face.push_back(a);
            if ((heightOver(plane, a) < 0) != (heightOver(plane, b) < 0)) face.push_back(crossingOf(a, b, plane));
        }
        for (size_t i = 2; i < face.size(); ++i) kept.triangles.push_back({{face[0], face[i - 1], face[i]}});
    }
    for (const Loop& loop : chainedSection(part, plane)) {
        if (signedAreaOf(loop, plane) < -kOnLine)
            throw InputError{"the cut would have a hole in it; split along another plane first"};
        addLid(loop, plane, kept.triangles);
    }
    return partsOf(kept).parts;
}

vec4 clearOfCorners(vec4 plane, std::span<const Polyhedron> parts) {
    constexpr float kClearance = 0.005f;
    constexpr int kMaxSteps = 20;
    const auto grazes = [&](const Polyhedron& part) {
        return std::ranges::any_of(part.triangles(), [&](const Triangle& triangle) {
            return std::ranges::any_of(triangle.corners,
                                       [&](vec3 corner) { return std::abs(heightOver(plane, corner)) < kClearance; });
        });
    };
    for (int step = 0; step < kMaxSteps && std::ranges::any_of(parts, grazes); ++step) plane.w += kClearance;
    return plane;
}

std::optional<Loop> footprintOf(const Polyhedron& part) {
    constexpr float kSlack = 0.002f;
    const Box& box = part.bounds();
    const auto fits = [&](const Triangle& triangle) {
        const Box own = triangle.bounds();
        return own.max.y < box.min.y + kSlack || own.min.y > box.max.y - kSlack ||
               std::abs(triangle.normal().y) * box.size().y < kSlack;
    };
    if (!std::ranges::all_of(part.triangles(), fits)) return {};
    std::vector<Loop> loops = sectionOf(part, {0, 1, 0, -box.centre().y});
    if (loops.size() != 1) return {};
    for (vec3& corner : loops[0]) corner.y = box.min.y;
    return loops[0];
}

std::vector<Segment> creasesOf(std::span<const Triangle> triangles) {
    constexpr float kFlat = 0.94f;  // the cosine of 20 degrees: a round column has no line at each facet
    struct Edge {
        Segment segment;
        vec3 normal;
        bool isCrease = true;
    };
    const auto keyOf = [](vec3 corner) {
        const glm::i64vec3 steps{round(corner / kOnLine)};
        return std::array{steps.x, steps.y, steps.z};
    };
    std::map<std::pair<std::array<int64_t, 3>, std::array<int64_t, 3>>, Edge> edges;
    for (const Triangle& triangle : triangles) {
        for (int e = 0; e < 3 && triangle.area() > 0; ++e) {
            const Segment segment{triangle[e], triangle[(e + 1) % 3]};
            const std::array ends{keyOf(segment.from), keyOf(segment.to)};
            const auto [entry, isNew] =
                edges.try_emplace(std::minmax(ends[0], ends[1]), Edge{segment, triangle.normal()});
            if (!isNew) entry->second.isCrease = dot(entry->second.normal, triangle.normal()) < kFlat;
        }
    }
    std::vector<Segment> creases;
    for (const auto& [key, edge] : edges)
        if (edge.isCrease) creases.push_back(edge.segment);
    return creases;
}

}  // namespace lt
