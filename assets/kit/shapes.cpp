#include "assets/kit/shapes.h"

#include <set>

#include "base/random.h"
#include "scene/pieces.h"

namespace lt::kit {
namespace {

Shape changed(Shape shape, const auto& change) {
    for (Vertex& vertex : shape.vertices) change(vertex);
    return shape;
}

}  // namespace

Shape& Shape::add(const Shape& other) {
    vertices.insert(vertices.end(), other.vertices.begin(), other.vertices.end());
    skin.insert(skin.end(), other.skin.begin(), other.skin.end());
    return *this;
}

Shape& Shape::add(const Triangle& triangle) {
    if (triangle.area() > 1e-10f)
        for (const vec3 corner : triangle.corners) vertices.push_back({corner, triangle.normal()});
    return *this;
}

Shape& Shape::add(const Box& box) {
    for (const Triangle& triangle : boxTriangles(box)) add(triangle);
    return *this;
}

Shape Shape::moved(vec3 offset) const {
    return changed(*this, [&](Vertex& v) { v.position += offset; });
}

Shape Shape::turned(float radians, vec3 axis) const {
    const glm::quat turn = angleAxis(radians, axis);
    return changed(*this, [&](Vertex& v) { v = {turn * v.position, turn * v.normal, v.uv, v.color}; });
}

Shape Shape::scaled(vec3 factors) const {
    return changed(*this, [&](Vertex& v) { v = {v.position * factors, normalize(v.normal / factors), v.uv, v.color}; });
}

Shape Shape::tinted(vec3 color) const {
    return changed(*this, [&](Vertex& v) { v.color = min(v.color * vec4{color, 1}, 1.0f); });
}

Shape Shape::flipped() const {
    Shape shape = changed(*this, [](Vertex& v) { v.normal = -v.normal; });
    for (size_t i = 0; i < vertices.size(); i += 3) std::swap(shape.vertices[i + 1], shape.vertices[i + 2]);
    return shape;
}

Shape Shape::mapped(float metres) const {
    Shape shape = *this;
    for (size_t i = 0; i < vertices.size(); ++i) {
        const Vertex* t = &vertices[i / 3 * 3];
        const vec3 facing = abs(cross(t[1].position - t[0].position, t[2].position - t[0].position));
        const vec3 p = vertices[i].position / metres;
        shape.vertices[i].uv[0] =
            facing.y == maxOf(facing) ? vec2{p.x, p.z} : vec2{facing.x > facing.z ? p.z : p.x, -p.y};
    }
    return shape;
}

Shape block(const Box& box) {
    return Shape{}.add(box);
}

std::vector<Box> piercedBoxes(const Box& slab, const std::vector<Box>& holes) {
    const vec3 size = slab.size();
    const int through = smallestAxis(size);
    const int along = through == 0 ? 2 : 0;
    const int up = 3 - through - along;
    std::vector<Box> own;
    std::set<float> stops{slab.min[along], slab.max[along]};
    for (const Box& hole : holes) {
        if (!hole.grown(-0.001f).overlaps(slab)) continue;
        own.push_back({max(hole.min, slab.min), min(hole.max, slab.max)});
        stops.insert({own.back().min[along], own.back().max[along]});
    }
    std::ranges::sort(own, {}, [&](const Box& hole) { return hole.min[up]; });
    std::vector<Box> boxes;
    for (auto stop = stops.begin(); std::next(stop) != stops.end(); ++stop) {
        Box strip = slab;
        strip.min[along] = *stop;
        strip.max[along] = *std::next(stop);
        for (const Box& hole : own) {
            if (hole.min[along] >= strip.max[along] || hole.max[along] <= strip.min[along]) continue;
            if (hole.min[up] > strip.min[up]) boxes.emplace_back(strip).max[up] = hole.min[up];
            strip.min[up] = std::max(strip.min[up], hole.max[up]);
        }
        if (strip.min[up] < strip.max[up]) boxes.push_back(strip);
    }
    return boxes;
}

Shape pierced(const Box& slab, const std::vector<Box>& holes) {
    Shape shape;
    for (const Box& box : piercedBoxes(slab, holes)) shape.add(box);
    return shape;
}

Shape lathe(const std::vector<vec2>& profile, int sides, bool smooth) {
    std::vector<vec2> closed{{0, profile.front().y}};
    closed.insert(closed.end(), profile.begin(), profile.end());
    closed.emplace_back(0, profile.back().y);
    const auto around = [&](vec2 point, int side) {
        const float angle = 2 * kPi * (float(side % sides) + 0.5f) / float(sides);
        return vec3{point.x * std::sin(angle), point.y, point.x * std::cos(angle)};
    };
    Shape shape;
    for (size_t i = 0; i + 1 < closed.size(); ++i) {
        const size_t first = shape.vertices.size();
        for (int side = 0; side < sides; ++side) {
            shape.add(
                Triangle{{around(closed[i], side), around(closed[i], side + 1), around(closed[i + 1], side + 1)}});
            shape.add(
                Triangle{{around(closed[i], side), around(closed[i + 1], side + 1), around(closed[i + 1], side)}});
        }
        for (size_t v = first; smooth && v < shape.vertices.size(); ++v) {
            const vec2 slope = normalize(closed[i + 1] - closed[i]);
            Vertex& vertex = shape.vertices[v];
            const vec3 out{vertex.position.x, 0, vertex.position.z};
            if (length(out) > 0) vertex.normal = normalize(out) * slope.y - vec3{0, slope.x, 0};
        }
    }
    return shape;
}

Shape prism(const std::vector<vec2>& outline, float from, float to) {
    std::vector<Triangle> cap = fillOutline(outline);
    for (Triangle& triangle : cap) {
        for (vec3& corner : triangle.corners) corner = {corner.x, corner.z, from};
        triangle = triangle.flipped();
    }
    Shape shape;
    for (const Triangle& triangle : extrude(cap, {0, 0, to - from})) shape.add(triangle);
    return shape;
}

Shape spandrel(float span, float top, float from, float to) {
    constexpr int kStones = 12;
    std::vector<vec2> outline{{-span / 2, top}, {span / 2, top}, {span / 2, 0}};
    for (int i = 1; i < kStones; ++i)
        outline.push_back(span / 2 * vec2{std::cos(kPi * float(i) / kStones), std::sin(kPi * float(i) / kStones)});
    outline.emplace_back(-span / 2, 0);
    return prism(outline, from, to);
}

float noise(vec2 at, uint seed, int period) {
    const vec2 t = smoothstep(0.0f, 1.0f, fract(at));
    const auto corner = [&](float x, float y) {
        const vec2 cell = floor(at) + vec2{x, y};
        const ivec2 wrapped{period > 0 ? mod(cell, float(period)) : cell};
        return unitFloat(hashBits(uint(wrapped.x) + hashBits(uint(wrapped.y) + hashBits(seed))));
    };
    return glm::mix(glm::mix(corner(0, 0), corner(1, 0), t.x), glm::mix(corner(0, 1), corner(1, 1), t.x), t.y);
}

float roughNoise(vec2 at, uint seed, int octaves, int period) {
    vec2 sum{0};
    for (int i = 0; i < octaves; ++i)
        sum += vec2{noise(at * float(1 << i), seed + i, period << i), 1} * std::pow(0.55f, float(i));
    return sum.x / sum.y;
}

}  // namespace lt::kit
