// Has the blocks cut on all cores, and puts what comes of that together.
#include "air/air_cells.h"

#include <atomic>
#include <numeric>
#include <utility>

#include "air/block_cutter.h"
#include "base/error.h"
#include "base/parallel.h"

namespace lt {
namespace {

/// Enough batches to keep all cores busy. In a large level they are then large too, and the system gets their memory
/// back.
size_t blocksABatch(size_t blocks) {
    return std::max<size_t>(blocks / 2048, 32);
}

/// Where each batch's items begin when they follow `first` others, and then where they all end.
std::vector<uint> startsOf(const std::vector<CutBatch>& batches, size_t first, const auto& countOf) {
    constexpr size_t kMaxItems = size_t{1} << 31;
    std::vector<uint> starts{uint(first)};
    for (const CutBatch& batch : batches) {
        if (starts.back() + countOf(batch) >= kMaxItems)
            throw MachineError{"the level has too many walls for the map of its air; split it"};
        starts.push_back(starts.back() + uint(countOf(batch)));
    }
    return starts;
}

}  // namespace

AirCells::AirCells(const Walls& walls, const Progress& progress) {
    constexpr const char* kStage = "mapping the air";
    report(progress, kStage, 0);
    std::vector<Splitter> splitters = findSplitters(walls);
    Blocks blocks{splitters};
    const size_t batchSize = blocksABatch(blocks.blocks.size());
    const auto blocksOf = [&](size_t batch) {
        const auto rest = std::span{blocks.blocks}.subspan(batch * batchSize);
        return rest.first(std::min(rest.size(), batchSize));
    };
    std::vector<CutBatch> batches((blocks.blocks.size() + batchSize - 1) / batchSize);
    parallelFor(batches.size(), partOf(progress, 0.1f, 0.7f), kStage, [&](size_t b) {
        batches[b] = cutBlocks(walls, splitters, blocks, blocksOf(b));
        for (Blocks::Block& block : blocksOf(b)) std::exchange(block.splitters, {});
    });
    std::exchange(splitters, {});
    tree = std::move(blocks.tree);
    axes = blocks.axes;
    const size_t divisions = tree.nodes.size();
    takeCells(batches, divisions);

    parallelFor(batches.size(), partOf(progress, 0.7f, 1), kStage, [&](size_t b) {
        CutBatch& batch = batches[b];
        for (size_t i = 0; i < batch.roots.size(); ++i)
            linkToLowerBlocks(walls, *this, blocks, int(divisions), blocksOf(b)[i], batch.roots[i], batch);
        batch.links.shrink_to_fit();
        batch.corners.shrink_to_fit();
    });
    takeLinks(batches);
    listLinksByCell();
}

std::span<const vec3> AirCells::polygonOf(const AirLink& link) const {
    const auto after = std::ranges::upper_bound(firstLinksOfLists_, uint(&link - links.data()));
    return {&cornerLists_[after - firstLinksOfLists_.begin() - 1][link.firstCorner], link.cornerCount};
}

// The blocks' trees are hung into the k-d tree, whose nodes keep their numbers.
void AirCells::takeCells(std::vector<CutBatch>& batches, size_t divisions) {
    const std::vector<uint> firstNodes =
        startsOf(batches, divisions, [](const CutBatch& batch) { return batch.trees.nodes.size(); });
    const std::vector<uint> firstCells = startsOf(batches, 0, [](const CutBatch& batch) { return batch.cells.size(); });
    const std::vector<PlaneTrees::Node> upper = std::exchange(tree.nodes, {});
    resizeInParallel(tree.nodes, firstNodes.back());
    std::ranges::copy(upper, tree.nodes.begin());
    cells.resize(firstCells.back());
    parallelFor(batches.size(), [&](size_t b) {
        CutBatch& batch = batches[b];
        for (AirLink& link : batch.links)
            for (uint& cell : link.cells) cell += firstCells[b];
        for (auto& [cell, area] : batch.besideSolid) cell += firstCells[b];
        const PlaneTree::Graft graft{int(firstNodes[b]), int(firstCells[b])};
        std::ranges::transform(std::exchange(batch.trees.nodes, {}), tree.nodes.begin() + firstNodes[b], graft);
        for (int& root : batch.roots) root = graft(root);
        std::ranges::copy(std::exchange(batch.cells, {}), cells.begin() + firstCells[b]);
    });
    const size_t batchSize = batches[0].roots.size();
    const auto hang = [&](int& link) {
        if (const size_t block = -1 - link; link < 0) link = batches[block / batchSize].roots[block % batchSize];
    };
    hang(tree.root);
    for (PlaneTrees::Node& node : std::span{tree.nodes}.first(divisions)) {
        hang(node.above);
        hang(node.below);
    }
}

void AirCells::takeLinks(std::vector<CutBatch>& batches) {
    firstLinksOfLists_ = startsOf(batches, 0, [](const CutBatch& batch) { return batch.links.size(); });
    links.resize(firstLinksOfLists_.back());
    cornerLists_.resize(batches.size());
    parallelFor(batches.size(), [&](size_t b) {
        std::ranges::copy(std::exchange(batches[b].links, {}), links.begin() + firstLinksOfLists_[b]);
        cornerLists_[b] = std::move(batches[b].corners);
    });
    for (const CutBatch& batch : batches)
        for (const auto& [cell, area] : batch.besideSolid) cells[cell].backs += area;
}

void AirCells::listLinksByCell() {
    const auto counterOf = [&](uint cell) { return std::atomic_ref{firstLinks_[cell]}; };
    firstLinks_.resize(cells.size() + 1);
    parallelFor(links.size(), [&](size_t i) {
        for (const uint cell : links[i].cells) ++counterOf(cell);
    });
    std::partial_sum(firstLinks_.begin(), firstLinks_.end(), firstLinks_.begin());
    cellLinks_.resize(2 * links.size());
    parallelFor(links.size(), [&](size_t i) {
        for (const uint cell : links[i].cells) cellLinks_[--counterOf(cell)] = uint(i);
    });
    // Their order must not be the threads'.
    parallelFor(cells.size(), [&](size_t cell) {
        std::sort(cellLinks_.begin() + firstLinks_[cell], cellLinks_.begin() + firstLinks_[cell + 1]);
    });
}

}  // namespace lt
