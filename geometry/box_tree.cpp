// The tree is built from the top down by the surface area heuristic, with the boxes' centres in bins.
#include "geometry/box_tree.h"

#include <algorithm>
#include <future>

namespace lt {
namespace {

struct BoxedItem {
    Box box;
    uint index;
};

/// Items that will be one child of a node.
struct Branch {
    std::span<BoxedItem> items;
    Box bounds;
};

float halfAreaOf(const Box& box) {
    const vec3 size = box.size();
    return box.empty() ? 0 : size.x * size.y + size.y * size.z + size.z * size.x;
}

Branch branchOf(std::span<BoxedItem> items) {
    Branch branch{items};
    for (const BoxedItem& item : items) branch.bounds.add(item.box);
    return branch;
}

/// Halves, of which the first fills whole nodes.
std::array<Branch, 2> splitEvenly(const Branch& branch) {
    const int axis = largestAxis(branch.bounds.size());
    const size_t first = (branch.items.size() + 7) / 8 * 4;
    std::ranges::nth_element(branch.items, branch.items.begin() + ptrdiff_t(first), {},
                             [&](const BoxedItem& item) { return item.box.min[axis] + item.box.max[axis]; });
    return {branchOf(branch.items.first(first)), branchOf(branch.items.subspan(first))};
}

/// Where the two parts' areas, each times its count, are least. A sample of the items is enough to tell.
std::array<Branch, 2> splitByArea(const Branch& branch) {
    constexpr int kBins = 12;
    constexpr size_t kSamples = 256;
    struct Bin {
        Box bounds;
        float count = 0;

        void add(const Bin& other) {
            bounds.add(other.bounds);
            count += other.count;
        }
    };
    const size_t stride = branch.items.size() / kSamples + 1;
    Box centres;
    for (size_t i = 0; i < branch.items.size(); i += stride) centres.add(branch.items[i].box.centre());
    const vec3 scale = float(kBins) / (centres.size() + 1e-6f);
    const auto binOf = [&](const BoxedItem& item, int axis) {
        const float at = (0.5f * (item.box.min[axis] + item.box.max[axis]) - centres.min[axis]) * scale[axis];
        return at > 0 ? int(std::min(at, float(kBins - 1))) : 0;
    };
    std::array<std::array<Bin, kBins>, 3> bins;
    for (size_t i = 0; i < branch.items.size(); i += stride)
        for (int axis = 0; axis < 3; ++axis) bins[axis][binOf(branch.items[i], axis)].add({branch.items[i].box, 1});

    float least = kInfinity;
    int bestAxis = 0;
    int bestBin = 0;
    for (int axis = 0; axis < 3; ++axis) {
        std::array<Bin, kBins> from = bins[axis];
        for (int bin = kBins - 2; bin > 0; --bin) from[bin].add(from[bin + 1]);
        Bin before;
        for (int bin = 1; bin < kBins; ++bin) {
            before.add(bins[axis][bin - 1]);
            const float cost =
                halfAreaOf(before.bounds) * before.count + halfAreaOf(from[bin].bounds) * from[bin].count;
            if (before.count > 0 && from[bin].count > 0 && cost < least)
                std::tie(least, bestAxis, bestBin) = std::tuple{cost, axis, bin};
        }
    }
    if (bestBin == 0) return splitEvenly(branch);
    const auto second =
        std::ranges::partition(branch.items, [&](const BoxedItem& item) { return binOf(item, bestAxis) < bestBin; });
    return {branchOf(branch.items.first(branch.items.size() - second.size())), branchOf(second)};
}

/// Up to four; the others have no items.
std::array<Branch, 4> childrenOf(const Branch& whole, bool mustBeEven) {
    constexpr size_t kMinForBins = 32;
    std::array<Branch, 4> children{whole};
    size_t count = 1;
    for (; count < 4; ++count) {
        Branch& widest = *std::ranges::max_element(children, {}, [&](const Branch& child) {
            return child.items.size() <= 4 ? -1 : mustBeEven ? float(child.items.size()) : halfAreaOf(child.bounds);
        });
        if (widest.items.size() <= 4) break;
        const auto halves = mustBeEven || widest.items.size() < kMinForBins ? splitEvenly(widest) : splitByArea(widest);
        widest = halves[0];
        children[count] = halves[1];
    }
    // A few items that fit into the places that are left need no node of their own.
    for (Branch& child : children) {
        if (child.items.size() < 2 || count + child.items.size() - 1 > 4) continue;
        for (size_t i = 1; i < child.items.size(); ++i) children[count++] = branchOf(child.items.subspan(i, 1));
        child = branchOf(child.items.first(1));
    }
    return children;
}

/// From the point to the triangle, if the square of that is under `square`, which it then becomes.
std::optional<vec3> offsetIfNearer(const Triangle& t, vec3 point, float& square) {
    const dvec3 normal = cross(dvec3{t[1]} - dvec3{t[0]}, dvec3{t[2]} - dvec3{t[0]});
    const double height = dot(normal, dvec3{point} - dvec3{t[0]});
    if (height * height > square * dot(normal, normal)) return {};  // even its plane is too far
    const vec3 offset = t.offsetFrom(point);
    if (!(dot(offset, offset) < square)) return {};
    square = dot(offset, offset);
    return offset;
}

}  // namespace

class BoxTree::Builder {
public:
    /// Adds the branch's nodes, and gives the first.
    static uint build(const Branch& branch, size_t depth, std::vector<Node>& nodes) {
        constexpr size_t kWorthAThread = 20'000;
        constexpr size_t kEvenLevels = 17;  // these can hold all the items that there may be
        const std::array<Branch, 4> children = childrenOf(branch, depth + kEvenLevels >= kMaxDepth);
        std::array<std::future<std::vector<Node>>, 4> apart;
        for (size_t i = 1; i < 4; ++i)
            if (children[i].items.size() > kWorthAThread)
                apart[i] = std::async([&, i] {
                    std::vector<Node> own;
                    build(children[i], depth + 1, own);
                    return own;
                });

        const size_t index = nodes.size();
        nodes.emplace_back();
        Node node{};
        for (size_t i = 0; i < 4; ++i) {
            const auto& [items, bounds] = children[i];
            for (int axis = 0; axis < 3; ++axis) {
                node.min[axis][i] = items.empty() ? std::numeric_limits<float>::quiet_NaN() : bounds.min[axis];
                node.max[axis][i] = bounds.max[axis];
            }
            if (items.size() == 1) node.children[i] = kItemBit + items[0].index;
            if (items.size() > 1)
                node.children[i] =
                    apart[i].valid() ? append(apart[i].get(), nodes) : build(children[i], depth + 1, nodes);
        }
        nodes[index] = node;
        return uint(index);
    }

private:
    static uint append(const std::vector<Node>& branch, std::vector<Node>& nodes) {
        const auto first = uint(nodes.size());
        nodes.insert(nodes.end(), branch.begin(), branch.end());
        for (Node& node : std::span{nodes}.subspan(first))
            for (uint& child : node.children) child += child < kItemBit ? first : 0;
        return first;
    }
};

BoxTree::BoxTree(const std::vector<Box>& boxes) {
    std::vector<BoxedItem> items;
    items.reserve(boxes.size());
    for (uint i = 0; i < boxes.size(); ++i)
        if (!boxes[i].empty()) items.push_back({boxes[i], i});
    if (items.empty()) return;
    nodes_.reserve(items.size() * 2 / 5 + 1);
    Builder::build(branchOf(items), 0, nodes_);
}

TriangleSet::TriangleSet(std::vector<Triangle> triangles) {
    std::vector<Box> boxes;
    boxes.reserve(triangles.size());
    for (const Triangle& triangle : triangles) boxes.push_back(triangle.bounds());
    shared_ = std::make_shared<Shared>(Shared{std::move(triangles), BoxTree{boxes}});
}

std::optional<TriangleSet::Hit> TriangleSet::firstHit(vec3 from, vec3 to) const {
    std::optional<Hit> first;
    tree().forEachAlong({from, to}, [&](uint i) {
        const std::optional<float> t = fractionTo(triangles()[i], from, to);
        if (t && (!first || *t < first->fraction || (*t == first->fraction && i > first->triangle))) first = Hit{*t, i};
    });
    return first;
}

bool TriangleSet::blocks(vec3 from, vec3 to) const {
    return tree().any({min(from, to), max(from, to)},
                      [&](uint i) { return fractionTo(triangles()[i], from, to).has_value(); });
}

std::optional<vec3> TriangleSet::nearest(vec3 point, float reach) const {
    float square = reach * reach;
    std::optional<vec3> found;
    tree().forEachNear(point, square, [&](uint index) {
        if (const std::optional<vec3> offset = offsetIfNearer(triangles()[index], point, square))
            found = point + *offset;
    });
    return found;
}

float TriangleSet::distanceFrom(vec3 point, float reach, uint& likely) const {
    float square = reach * reach;
    const uint first = likely;
    if (first < triangles().size()) offsetIfNearer(triangles()[first], point, square);
    tree().forEachNear(point, square, [&](uint index) {
        if (index != first && offsetIfNearer(triangles()[index], point, square)) likely = index;
    });
    return std::sqrt(square);
}

}  // namespace lt
