#include "geometry/box_tree.h"

#include <algorithm>
#include <future>
#include <numeric>

namespace lt {

BoxTree::BoxTree(const std::vector<Box>& boxes) {
    std::vector<uint> items(boxes.size());
    std::iota(items.begin(), items.end(), 0);
    if (items.empty()) return;
    nodes_.resize(2 * items.size() - 1);
    build(boxes, items, 0);
}

void BoxTree::build(const std::vector<Box>& boxes, std::span<uint> items, size_t index) {
    Box bounds;
    Box centres;
    for (const uint item : items) {
        bounds.add(boxes[item]);
        centres.add(boxes[item].centre());
    }
    nodes_[index] = {bounds, uint(index + 2 * items.size() - 1), items[0]};
    if (items.size() == 1) return;
    const vec3 extent = centres.size();
    const int axis = largestAxis(extent);
    const size_t half = items.size() / 2;
    std::ranges::nth_element(items, items.begin() + ptrdiff_t(half), {},
                             [&](uint item) { return boxes[item].min[axis] + boxes[item].max[axis]; });
    constexpr size_t kWorthAThread = 100'000;
    std::future<void> first;
    if (items.size() > kWorthAThread)
        first = std::async(std::launch::async, [&] { build(boxes, items.first(half), index + 1); });
    else
        build(boxes, items.first(half), index + 1);
    build(boxes, items.subspan(half), index + 2 * half);
}

TriangleSet::TriangleSet(std::vector<Triangle> triangles) : triangles_{std::move(triangles)} {
    std::vector<Box> boxes;
    boxes.reserve(triangles_.size());
    for (const Triangle& triangle : triangles_) boxes.push_back(triangle.bounds());
    tree_ = BoxTree{boxes};
}

std::optional<TriangleSet::Hit> TriangleSet::firstHit(vec3 from, vec3 to) const {
    std::optional<Hit> first;
    tree_.forEach({min(from, to), max(from, to)}, [&](uint i) {
        const float t = triangles_[i].intersect(from, to - from).value_or(-1);
        if (t >= 0 && t <= (first ? first->fraction : 1)) first = Hit{t, i};
    });
    return first;
}

bool TriangleSet::blocks(vec3 from, vec3 to) const {
    return tree_.any({min(from, to), max(from, to)}, [&](uint i) {
        const float t = triangles_[i].intersect(from, to - from).value_or(-1);
        return t >= 0 && t <= 1;
    });
}

}  // namespace lt
