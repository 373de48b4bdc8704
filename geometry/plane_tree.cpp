#include "geometry/plane_tree.h"

#include <string_view>
#include <utility>

namespace lt {

PlaneTrees::Graft PlaneTrees::append(std::span<const Node> others, int firstLeaf) {
    const Graft graft{int(nodes.size()), firstLeaf};
    for (const Node& node : others) nodes.push_back(graft(node));
    return graft;
}

int PlaneTree::branchOver(const Box& box) const {
    int link = root;
    while (link >= 0) {
        const vec2 heights = heightsOf(box.centre(), box.size(), nodes[link].plane);
        if (heights.x <= 0 && heights.y > 0) break;
        link = heights.x > 0 ? nodes[link].above : nodes[link].below;
    }
    return link;
}

int& PlaneTreeWriter::placeOf(const PlaneTrees::Node& node) {
    const size_t mask = known_.size() - 1;
    size_t place = std::hash<std::string_view>{}({reinterpret_cast<const char*>(&node), sizeof node}) & mask;
    while (known_[place] >= 0 && trees_.nodes[known_[place]] != node) place = (place + 1) & mask;
    return known_[place];
}

int PlaneTreeWriter::fork(vec4 plane, int above, int below) {
    if (above == kAny || above == below) return below;
    if (below == kAny) return above;
    const PlaneTrees::Node node{plane + 0.0f, above, below};  // the sum has no -0, whose bytes differ
    if (2 * knownCount_ >= known_.size())
        for (const int index : std::exchange(known_, std::vector(std::max(4 * known_.size(), size_t{64}), -1)))
            if (index >= 0) placeOf(trees_.nodes[index]) = index;
    int& index = placeOf(node);
    if (index >= 0) return index;
    ++knownCount_;
    trees_.nodes.push_back(node);
    return index = int(trees_.nodes.size()) - 1;
}

int PlaneTreeWriter::copy(const PlaneTree& tree, const std::function<int(int)>& replace) {
    constexpr int kUnseen = kAny + 1;
    std::vector<int> copies(tree.nodes.size(), kUnseen);
    const auto visit = [&](const auto& self, int link) -> int {
        if (link < 0) return replace(-1 - link);
        if (copies[link] != kUnseen) return copies[link];
        const PlaneTrees::Node& node = tree.nodes[link];
        const int above = self(self, node.above);
        return copies[link] = fork(node.plane, above, self(self, node.below));
    };
    return visit(visit, tree.root);
}

}  // namespace lt
