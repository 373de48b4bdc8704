// A light tree (Conty Estevez and Kulla, 2018). Each node bounds the places, the normals and the power of its emitters.
// A sample walks down from the root, and takes each child by the light that it could give.
//
// Distance says nothing of walls, so each area also has a tree of its own emitters, which gets most of its samples.
#include "level/lights/emitter_tree.h"

#include <algorithm>
#include <numeric>

#include "base/random.h"

namespace lt {
namespace {

struct Direction {
    vec3 unit;
    float solidAngle;  ///< the inverse of its density
};

/// Picks a direction towards a triangle, which is given relative to the point that looks at it.
Direction directionTowards(const Triangle& t, vec2 chances) {
    const vec3 centre = t.centre();
    if (const float size = t.edgeLength(t.longestEdge()); 4 * size * size < dot(centre, centre)) {
        // From afar, an even spread over its area is nearly as good, and costs much less.
        const float root = std::sqrt(chances.x);
        const vec3 point = t.at({1 - root, root * chances.y, root * (1 - chances.y)});
        const float away = length(point);
        return {point / away, std::abs(dot(t.doubleAreaNormal(), point)) / (2 * away * away * away)};
    }
    // Evenly over the spherical triangle (Arvo, 1995): the first number cuts off a part of its area at a point of the
    // edge from a to c, and the second picks a point of the arc from b to there.
    const dvec3 a = normalize(dvec3{t[0]});
    const dvec3 b = normalize(dvec3{t[1]});
    const dvec3 c = normalize(dvec3{t[2]});
    const auto across = [](dvec3 from, dvec3 towards) { return normalize(towards - from * dot(from, towards)); };
    const double solidAngle = 2 * std::atan2(std::abs(dot(a, cross(b, c))), 1 + dot(a, b) + dot(b, c) + dot(c, a));
    const double cosAlpha = std::clamp(dot(across(a, b), across(a, c)), -1.0, 1.0);
    const double alpha = std::acos(cosAlpha);
    const double sine = std::sin(chances.x * solidAngle - alpha);
    const double cosine = std::cos(chances.x * solidAngle - alpha);
    const double u = cosine - cosAlpha;
    const double v = sine + std::sin(alpha) * dot(a, b);
    const double q =
        std::clamp(((v * cosine - u * sine) * cosAlpha - v) / ((v * sine + u * cosine) * std::sin(alpha)), -1.0, 1.0);
    const dvec3 cut = q * a + std::sqrt(1 - q * q) * across(a, c);
    const double z = 1 - chances.y * (1 - dot(cut, b));
    return {z * b + std::sqrt(std::max(1 - z * z, 0.0)) * across(b, cut), float(solidAngle)};
}

}  // namespace

EmitterTree::EmitterTree(std::vector<Emitter> emitters) : emitters_{std::move(emitters)} {
    if (emitters_.empty()) return;
    std::vector<uint> all(emitters_.size());
    std::iota(all.begin(), all.end(), 0);
    std::map<AreaId, std::vector<uint>> byArea;
    for (const uint i : all) byArea[emitters_[i].area].push_back(i);
    build(all);
    for (auto& [area, own] : byArea) roots_[area] = byArea.size() == 1 ? 0 : build(own);
}

uint EmitterTree::build(std::span<uint> emitters) {
    const auto index = uint(nodes_.size());
    Node node{.area = emitters_[emitters[0]].area, .emitter = emitters[0]};
    Box centres;
    for (const uint i : emitters) {
        const Emitter& emitter = emitters_[i];
        node.bounds.add(emitter.triangle.bounds());
        node.normals.add(emitter.triangle.normal());
        node.power += emitter.triangle.area() * dot(emitter.radiance, vec3{1});
        if (node.area != emitter.area) node.area.reset();
        centres.add(emitter.triangle.centre());
    }
    nodes_.push_back(node);
    if (emitters.size() == 1) return index;

    // Cutting space in the middle keeps the pieces of one fitting together. Pieces in one spot are cut by their number.
    const vec3 size = centres.size();
    const int axis = largestAxis(size);
    const auto isLow = [&](uint i) { return emitters_[i].triangle.centre()[axis] < centres.centre()[axis]; };
    size_t low = size_t(std::stable_partition(emitters.begin(), emitters.end(), isLow) - emitters.begin());
    if (low == 0 || low == emitters.size()) low = emitters.size() / 2;
    build(emitters.first(low));
    const uint second = build(emitters.subspan(low));
    nodes_[index].second = second;
    return index;
}

float EmitterTree::importance(const Node& node, vec3 point, std::optional<AreaId> except) const {
    if (except && node.area == except) return 0;
    // The greatest height that the point can have over any of its emitters.
    const vec3 low = point - node.bounds.max;
    const vec3 high = point - node.bounds.min;
    const vec3 heights =
        max(max(node.normals.min * low, node.normals.min * high), max(node.normals.max * low, node.normals.max * high));
    const float height = heights.x + heights.y + heights.z;
    if (height <= 0) return 0;
    const vec3 offset = point - node.bounds.centre();
    const float near = dot(node.bounds.size(), node.bounds.size()) / 4 + 1e-6f;
    // A point that is among the emitters may see one fill its sky, however low it is over it.
    if (dot(offset, offset) < near) return node.power / near;
    return node.power * std::min(height / length(offset), 1.0f) / dot(offset, offset);
}

std::optional<EmitterTree::Sample> EmitterTree::sample(vec3 point, AreaId area, vec3 chances) const {
    if (empty()) return {};
    double left = chances.x;
    double chance = 1;
    // Takes the first of two ways with the chance `first`, and stretches the number back to its whole range.
    const auto takesFirst = [&](double first) {
        const bool takes = left < first;
        left = std::min(takes ? left / first : (left - first) / (1 - first), 1 - 1e-12);
        chance *= takes ? first : 1 - first;
        return takes;
    };

    uint index = 0;
    std::optional<AreaId> except;
    if (const auto own = roots_.find(area); own != roots_.end() && own->second != 0) {
        constexpr double kOwnShare = 0.7;
        if (takesFirst(kOwnShare))
            index = own->second;
        else
            except = area;
    }
    while (nodes_[index].second != 0) {
        const double first = importance(nodes_[index + 1], point, except);
        const double both = first + importance(nodes_[nodes_[index].second], point, except);
        if (!(both > 0)) return {};
        index = takesFirst(first / both) ? index + 1 : nodes_[index].second;
    }

    const Emitter& emitter = emitters_[nodes_[index].emitter];
    const Triangle& t = emitter.triangle;
    const vec3 normal = nodes_[index].normals.min;
    const float height = dot(normal, point - t[0]);
    if (height < kLift / 2) return {};
    const Direction towards = directionTowards({{t[0] - point, t[1] - point, t[2] - point}}, {chances.y, chances.z});
    const float approach = -dot(towards.unit, normal);
    if (!(approach > 0 && towards.solidAngle > 0)) return {};
    // The ray stops just over the emitter, at any slant.
    return Sample{towards.unit, (height - kLift / 4) / approach, emitter.area,
                  emitter.radiance * float(towards.solidAngle / (kPi * chance)), emitter.group};
}

}  // namespace lt
