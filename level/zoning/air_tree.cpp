// The branches of a large tree are written apart, on all cores. They lie in different places, and so would share few
// nodes.
#include "level/zoning/air_tree.h"

#include <bit>

#include "base/parallel.h"

namespace lt {
namespace {

/// Follows the links for `depth` levels, and forks between what `atEnd(link)` gives for those where it stops.
int foldTree(const PlaneTree& tree, int link, int depth, const auto& fork, const auto& atEnd) {
    if (link < 0 || depth == 0) return atEnd(link);
    const PlaneTree::Node& node = tree.nodes[link];
    const int above = foldTree(tree, node.above, depth - 1, fork, atEnd);
    return fork(node.plane, above, foldTree(tree, node.below, depth - 1, fork, atEnd));
}

}  // namespace

PlaneTree relabelled(const PlaneTree& tree, const std::function<int(int)>& linkOf) {
    constexpr size_t kWorthSplitting = 200'000;
    constexpr int kMaxDepth = 11;
    constexpr int kToLeaves = -1;
    const int depth = std::min(3 * int(std::bit_width(tree.nodes.size() / kWorthSplitting)), kMaxDepth);
    std::vector<int> roots;
    foldTree(
        tree, tree.root, depth, [](vec4, int, int) { return 0; }, [&](int link) { return roots.emplace_back(link); });

    std::vector<PlaneTree> branches(roots.size());
    parallelFor(roots.size(), [&](size_t i) {
        PlaneTreeWriter writer{branches[i]};
        branches[i].root = foldTree(tree, roots[i], kToLeaves, std::bind_front(&PlaneTreeWriter::fork, &writer),
                                    [&](int leaf) { return linkOf(-1 - leaf); });
    });

    PlaneTree whole;
    size_t count = branches.size();
    for (const PlaneTree& branch : branches) count += branch.nodes.size();
    whole.nodes.reserve(count);
    touchPages(whole.nodes.data(), count * sizeof(PlaneTree::Node));
    PlaneTreeWriter writer{whole};
    auto branch = branches.begin();
    whole.root = foldTree(tree, tree.root, depth, std::bind_front(&PlaneTreeWriter::fork, &writer), [&](int) {
        const PlaneTree& own = *branch++;
        return whole.append(own.nodes)(own.root);
    });
    return whole;
}

}  // namespace lt
