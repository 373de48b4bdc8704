#pragma once

#include <functional>
#include <vector>

#include "geometry/geometry.h"

namespace lt {

/// Groups points that a chain of steps of at most `reach` joins. `mayJoin`, if given, is asked of each step.
/// The groups come largest first.
std::vector<std::vector<uint>> groupPoints(const std::vector<vec3>& points, float reach,
                                           const std::function<bool(uint, uint)>& mayJoin = {});

/// The index of the point nearest to the middle of them all.
size_t mostCentral(const std::vector<vec3>& points);

/// The items of a group.
template <class Item>
std::vector<Item> pick(const std::vector<Item>& items, const std::vector<uint>& group) {
    std::vector<Item> picked;
    picked.reserve(group.size());
    for (const uint index : group) picked.push_back(items[index]);
    return picked;
}

/// The `point` of each item.
std::vector<vec3> pointsOf(const auto& items) {
    std::vector<vec3> points;
    points.reserve(items.size());
    for (const auto& item : items) points.push_back(item.point);
    return points;
}

inline Box boundsOf(const std::vector<vec3>& points) {
    Box box;
    for (const vec3 point : points) box.add(point);
    return box;
}

}  // namespace lt
