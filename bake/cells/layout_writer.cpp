// A layout's tables are written in runs of bricks, on all cores. Each run first counts what it needs, and so learns
// where its part of each table begins.
#include "bake/cells/layout_writer.h"

#include "base/parallel.h"

namespace lt {
namespace {

/// Counts of a layout's items, or places among them.
struct Counts {
    uint cells = 0;
    uint copies = 0;  ///< bricks that hold further parts
    uint copiedCells = 0;
    size_t entries = 0;  ///< in CellLayout::splits
};

struct BrickRun {
    uint grid;
    uint first;
    uint end;
    Counts counts;
    Counts starts;
};

std::vector<BrickRun> runsOf(std::span<const GridCells> grids, const auto& order) {
    constexpr uint kBricksARun = 1024;
    std::vector<BrickRun> runs;
    for (const uint grid : order) {
        const auto count = uint(grids[grid].cells.masks.size());
        for (uint first = 0; first == 0 || first < count; first += kBricksARun)
            runs.push_back({grid, first, std::min(first + kBricksARun, count)});
    }
    return runs;
}

/// Those that the lattice gave.
auto newPartsIn(auto& grid, const BrickRun& run) {
    const auto from = [&](uint brick) { return std::ranges::lower_bound(grid.parts, brick, {}, &BrickParts::brick); };
    return std::span{from(run.first), from(run.end)};
}

/// Calls `visit(brick, its parts or null)`. `parts` are the run's new ones.
void forEachBrick(const GridCells& grid, const BrickRun& run, std::span<const BrickParts> parts, const auto& visit) {
    BrickParts kept;
    auto next = parts.begin();
    for (uint brick = run.first; brick < run.end; ++brick) {
        const BrickParts* own = next != parts.end() && next->brick == brick ? &*next++ : nullptr;
        if (grid.kept.has(brick)) own = grid.kept.findParts(brick, kept) ? &kept : nullptr;
        visit(brick, own);
    }
}

Counts countsOf(const GridCells& grid, const BrickRun& run, std::span<const BrickParts> newParts) {
    Counts counts;
    forEachBrick(grid, run, newParts, [&](uint brick, const BrickParts* parts) {
        counts.cells += std::popcount(grid.cells.masks[brick]);
        if (!parts) return;
        counts.copies += uint(parts->copies.size());
        for (const uint64_t mask : parts->copies) counts.copiedCells += std::popcount(mask);
        counts.entries += countSplitEntries(*parts);
    });
    return counts;
}

LsaoGrid gridOf(const CellSet& cells, uint firstBrick) {
    const GridFrame& frame = cells.frame;
    const auto axis = [&](int i) { return vec4{frame.axes[i], -frame.offset[i]}; };
    return {axis(0), axis(1), axis(2), ivec4{cells.bricks, firstBrick}, frame.cellSize, -1};
}

/// Gives the runs their starts, and the layout its grids and room for the rest. A grid's own bricks and their cells
/// come before its copies and theirs.
void placeRuns(std::span<const GridCells> grids, std::span<BrickRun> runs, CellLayout& layout) {
    const auto take = [](auto& next, auto count) { return std::exchange(next, next + count); };
    uint bricks = 0;
    size_t entries = 0;
    layout.grids.resize(grids.size());
    for (auto first = runs.begin(); first != runs.end();) {
        const uint grid = first->grid;
        const std::span own{first, std::find_if(first, runs.end(), [&](const BrickRun& r) { return r.grid != grid; })};
        layout.grids[grid] = gridOf(grids[grid].cells, take(bricks, own.back().end));
        for (BrickRun& run : own) run.starts.cells = take(layout.cellCount, run.counts.cells);
        for (BrickRun& run : own) {
            run.starts.copies = take(bricks, run.counts.copies);
            run.starts.copiedCells = take(layout.cellCount, run.counts.copiedCells);
            run.starts.entries = take(entries, run.counts.entries);
        }
        first += ptrdiff_t(own.size());
    }
    layout.bricks.resize(bricks);
    layout.splits.resize(entries);
}

void writeRun(const GridCells& grid, const BrickRun& run, std::span<const BrickParts> newParts, CellLayout& layout) {
    const auto brickOf = [](uint64_t mask, uint& nextCell) {
        return LsaoBrick{uint(mask), uint(mask >> 32), std::exchange(nextCell, nextCell + std::popcount(mask)), 0};
    };
    Counts next = run.starts;
    forEachBrick(grid, run, newParts, [&](uint brick, const BrickParts* parts) {
        LsaoBrick& own = layout.bricks[layout.grids[run.grid].bricks.w + brick];
        own = brickOf(grid.cells.masks[brick], next.cells);
        if (!parts) return;
        own.split = uint(layout.bricks.size() + next.entries);
        writeSplitEntries(*parts, next.copies, std::span{layout.splits}.subspan(next.entries));
        next.entries += countSplitEntries(*parts);
        for (const uint64_t mask : parts->copies) layout.bricks[next.copies++] = brickOf(mask, next.copiedCells);
    });
}

bool hasParts(const CellLayout& layout, uint brick, const BrickParts* parts) {
    BrickParts stored;
    if (!findStoredParts(layout, brick, stored)) return parts == nullptr;
    if (!parts || parts->copies != stored.copies || parts->withTrees != stored.withTrees) return false;
    std::vector<LsaoBrick> entries(countSplitEntries(*parts));
    writeSplitEntries(*parts, 0, entries);
    return std::ranges::equal(std::as_bytes(std::span{entries}.subspan(1)), std::as_bytes(stored.storedTrees));
}

}  // namespace

CellLayout writeLayout(std::span<GridCells> grids, std::span<const uint> order) {
    std::vector<BrickRun> runs = runsOf(grids, order);
    std::vector<std::span<BrickParts>> newParts(runs.size());
    parallelFor(runs.size(), [&](size_t i) {
        newParts[i] = newPartsIn(grids[runs[i].grid], runs[i]);
        runs[i].counts = countsOf(grids[runs[i].grid], runs[i], newParts[i]);
    });
    CellLayout layout;
    placeRuns(grids, runs, layout);
    parallelFor(runs.size(), [&](size_t i) {
        writeRun(grids[runs[i].grid], runs[i], newParts[i], layout);
        for (BrickParts& parts : newParts[i]) parts = {};
    });
    return layout;
}

bool areAsIn(const CellLayout& earlier, std::span<const GridCells> grids) {
    const auto liesAsBefore = [](const GridCells& grid, const LsaoGrid& old) {
        return liesAs(old, grid.cells.frame, grid.cells.bricks) && grid.kept.areAllFrom(old);
    };
    if (!std::ranges::equal(grids, earlier.grids, liesAsBefore)) return false;
    const std::vector<BrickRun> runs = runsOf(grids, std::views::iota(0u, uint(grids.size())));
    std::atomic<bool> areSame = true;
    parallelFor(runs.size(), [&](size_t i) {
        const GridCells& grid = grids[runs[i].grid];
        if (grid.kept.hasAll()) return;
        forEachBrick(grid, runs[i], newPartsIn(grid, runs[i]), [&](uint brick, const BrickParts* parts) {
            const uint old = earlier.grids[runs[i].grid].bricks.w + brick;
            if (!grid.kept.has(brick) &&
                (grid.cells.masks[brick] != maskOf(earlier.bricks[old]) || !hasParts(earlier, old, parts)))
                areSame = false;
        });
    });
    return areSame;
}

}  // namespace lt
