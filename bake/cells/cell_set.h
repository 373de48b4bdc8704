#pragma once

#include <atomic>

#include "bake/cells/lattice.h"

namespace lt {

constexpr double kMaxCells = 48e6;

/// Throws the InputError for a level that would need too many.
[[noreturn]] void refuseCellSize(const Level& level, float cellSize);

/// The cells chosen for one grid. Marking is safe from many threads.
class CellSet {
public:
    CellSet() = default;
    /// With room for the cells round a box in the frame's cells.
    CellSet(const GridFrame& fitted, const Box& box, const Level& level);

    ivec3 size() const { return bricks * kLsaoBrickSide; }
    size_t brickOf(ivec3 cell) const {
        return (size_t(cell.z >> 2) * bricks.y + (cell.y >> 2)) * bricks.x + (cell.x >> 2);
    }
    bool has(ivec3 cell) const { return (masks[brickOf(cell)] & bitInBrick(cell)) != 0; }
    void markIf(ivec3 cell, const auto& isWanted) {
        const std::atomic_ref mask{masks[brickOf(cell)]};
        if ((mask.load(std::memory_order_relaxed) & bitInBrick(cell)) == 0 && isWanted())
            mask.fetch_or(bitInBrick(cell), std::memory_order_relaxed);
    }
    void mark(ivec3 cell) {
        markIf(cell, [] { return true; });
    }

    void forEachIn(ivec3 first, ivec3 last, const auto& visit) const {
        first = max(first, 0);
        last = min(last, size() - 1);
        for (int z = first.z; z <= last.z; ++z)
            for (int y = first.y; y <= last.y; ++y)
                for (int x = first.x; x <= last.x; ++x) visit(ivec3{x, y, z});
    }

    /// Marks the cells that some point of the patch reads, also when pushed `push` cells along its normal.
    void markAround(const Triangle& patch, float push);
    /// Marks those that some point of the shape reads.
    void markThroughout(const Polyhedron& shape);

    GridFrame frame;
    ivec3 bricks{0};
    std::vector<uint64_t> masks;
};

using Shapes = std::vector<const Polyhedron*>;

/// Near its surfaces, and throughout its air and the `shapes` of its volumes and portals.
CellSet interiorCells(const Level& level, AreaId area, std::span<const Triangle> patches, const Shapes& shapes,
                      float cellSize);

/// Near its surfaces, throughout its portals, and in the air between a floor and what covers it.
CellSet exteriorCells(const Level& level, std::span<const Triangle> patches, const Shapes& portals, float cellSize,
                      bool visAreas);

/// The same in the `earlier` cells' grid, which keep theirs but for the bricks over and under a box. The patches and
/// portals must be all within two bricks of that. It gives nothing if the grid is too small for them.
std::optional<CellSet> exteriorCellsWithin(const Box& box, CellSet earlier, const Level& level,
                                           std::span<const Triangle> patches, const Shapes& portals);

/// All over the level, for open ground and for what moves through open air. They cost a fraction of the fine cells.
CellSet coarseCells(const Level& level, float fineSize, double fineCount);

Box boundsOfGrid(const LsaoGrid& grid);

GridFrame frameOf(const LsaoGrid& grid);

bool liesAs(const LsaoGrid& grid, const GridFrame& frame, ivec3 bricks);

CellSet storedCells(const CellLayout& layout, const LsaoGrid& grid);

}  // namespace lt
