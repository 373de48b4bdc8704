// The branches of a large tree are written apart, on all cores. They lie in different places, and so would share few
// nodes. An edit writes only those whose cells have changed, and copies the others.
#include "level/zoning/air_trees.h"

#include <bit>

#include "base/parallel.h"
#include "lsao/area_map.h"

namespace lt {
namespace {

constexpr int kToLeaves = -1;

/// Follows the links for `depth` levels, and forks between what `atEnd(link)` gives for those where it stops.
int foldTree(const PlaneTree& tree, int link, int depth, const auto& fork, const auto& atEnd) {
    if (link < 0 || depth == 0) return atEnd(link);
    const PlaneTree::Node& node = tree.nodes[link];
    const int above = foldTree(tree, node.above, depth - 1, fork, atEnd);
    return fork(node.plane, above, foldTree(tree, node.below, depth - 1, fork, atEnd));
}

/// A branch, with `linkOf(number)` in place of each leaf.
PlaneTree relabelled(const PlaneTree& tree, int root, const auto& linkOf) {
    PlaneTree branch;
    PlaneTreeWriter writer{branch};
    branch.root = foldTree(tree, root, kToLeaves, std::bind_front(&PlaneTreeWriter::fork, &writer),
                           [&](int leaf) { return linkOf(-1 - leaf); });
    return branch;
}

class AirTreeWriter {
public:
    AirTreeWriter(const PlaneTree& cells, const EarlierAir* earlier)
        : cells_{cells}, earlier_{earlier}, depth_{depthOfBranches(cells)} {
        foldTree(
            cells, cells.root, depth_, [](vec4, int, int) { return 0; },
            [&](int link) { return roots_.emplace_back(link); });
        written_.resize(roots_.size());
        branches_.list.resize(roots_.size());
        branches_.isKept.resize(roots_.size());
        if (earlier) branches_.keptFrom = earlier->branches;
    }

    AirTrees write(const mat3& axes, const std::function<int(int)>& numberOf) && {
        parallelFor(roots_.size(), [&](size_t i) { writeBranch(i, numberOf); });
        AirTrees trees;
        inParallel([&] { trees.whole = join(0); }, [&] { trees.withoutSolids = join(1); });
        if (trees.withoutSolids.root == PlaneTreeWriter::kAny) trees.withoutSolids.root = PlaneTree::leaf(0);
        branches_.axes = axes;
        trees.branches = std::move(branches_);
        return trees;
    }

private:
    static int depthOfBranches(const PlaneTree& cells) {
        constexpr size_t kNodesABranch = 2048;
        constexpr int kMaxDepth = 11;
        return std::min(int(std::bit_width(cells.nodes.size() / kNodesABranch)), kMaxDepth);
    }

    void writeBranch(size_t index, const std::function<int(int)>& numberOf) {
        AirBranches::Branch& branch = branches_.list[index];
        if (earlier_) {
            branch = earlier_->branches->list[index];
            branches_.isKept[index] = earlier_->areAsBefore(branch.firstCell, branch.lastCell);
            if (branches_.isKept[index] != 0) return;
        }
        branch = {std::numeric_limits<int>::max(), 0};
        auto& [whole, withoutSolids] = written_[index];
        whole = relabelled(cells_, roots_[index], [&](int cell) {
            branch.firstCell = std::min(branch.firstCell, cell);
            branch.lastCell = std::max(branch.lastCell, cell);
            return PlaneTree::leaf(numberOf(cell));
        });
        withoutSolids = relabelled(whole, whole.root, [](int number) {
            return number == kSolidAir ? PlaneTreeWriter::kAny : PlaneTree::leaf(number);
        });
        for (size_t which = 0; which < 2; ++which)
            branch.nodes[which] = {0, int(written_[index][which].nodes.size()), written_[index][which].root};
    }

    /// One of the two trees: its branches one after the other, and then the nodes over them.
    PlaneTree join(size_t which) {
        std::vector<int> firsts{0};
        for (const AirBranches::Branch& branch : branches_.list)
            firsts.push_back(firsts.back() + branch.nodes[which].count);
        PlaneTree tree;
        tree.nodes.reserve(size_t(firsts.back()) + roots_.size());
        resizeInParallel(tree.nodes, size_t(firsts.back()));
        parallelFor(roots_.size(), [&](size_t i) {
            const bool isKept = branches_.isKept[i] != 0;
            const PlaneTree& from = isKept ? *earlier_->trees[which] : written_[i][which];
            AirBranches::Nodes& nodes = branches_.list[i].nodes[which];
            const auto moved = [&](int link) {
                if (link >= 0) return link - nodes.first + firsts[i];
                const bool isArea = link > PlaneTree::leaf(kSolidAir);
                return isKept && isArea ? PlaneTree::leaf(int(earlier_->laterAreas[-1 - link])) : link;
            };
            for (int n = 0; n < nodes.count; ++n) {
                const PlaneTree::Node& node = from.nodes[nodes.first + n];
                tree.nodes[firsts[i] + n] = {node.plane, moved(node.above), moved(node.below)};
            }
            nodes = {firsts[i], nodes.count, moved(nodes.root)};
            written_[i][which] = {};
        });
        PlaneTreeWriter writer{tree};
        auto branch = branches_.list.begin();
        tree.root = foldTree(cells_, cells_.root, depth_, std::bind_front(&PlaneTreeWriter::fork, &writer),
                             [&](int) { return (branch++)->nodes[which].root; });
        return tree;
    }

    const PlaneTree& cells_;
    const EarlierAir* earlier_;
    int depth_;
    std::vector<int> roots_;                         ///< of the branches, in the tree of the cells
    std::vector<std::array<PlaneTree, 2>> written_;  ///< by branch, unless it is kept
    AirBranches branches_;
};

}  // namespace

AirTrees writeAirTrees(const PlaneTree& cells, const mat3& axes, const std::function<int(int)>& numberOf,
                       const EarlierAir* earlier) {
    return AirTreeWriter{cells, earlier}.write(axes, numberOf);
}

}  // namespace lt
