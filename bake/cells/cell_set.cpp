#include "bake/cells/cell_set.h"

#include <fmt/core.h>

#include "base/error.h"
#include "level/bounds.h"

namespace lt {
namespace {

constexpr double kMaxBricks = 64e6;
constexpr float kMaxCoveredHeight = 6;  ///< metres; an untagged room up to this high has fine cells throughout

Box boundsInCells(const GridFrame& frame, std::span<const Triangle> triangles) {
    return boundsOver(triangles.size(), [&](size_t i) {
        const Triangle& t = triangles[i];
        return Triangle{{frame.toCells(t[0]), frame.toCells(t[1]), frame.toCells(t[2])}}.bounds();
    });
}

}  // namespace

void refuseCellSize(const Level& level, float cellSize) {
    throw InputError{
        level.scene->path,
        fmt::format("it is {:.0f} m across, which takes too many cells of {} m; raise bake.cellSize, or if "
                    "it is not in metres set scene.scale",
                    maxOf(level.bounds.size()), cellSize)};
}

CellSet::CellSet(const GridFrame& fitted, const Box& box, const Level& level) : frame{fitted} {
    if (box.empty()) return;
    const vec3 first = floor(box.min) - 2.0f;
    frame.offset += first * frame.cellSize;
    const dvec3 count = ceil((box.max - first + 3.0f) / float(kLsaoBrickSide));
    if (count.x * count.y * count.z > kMaxBricks) refuseCellSize(level, frame.cellSize);
    bricks = count;
    masks.resize(size_t(bricks.x) * bricks.y * bricks.z);
}

void CellSet::markAround(const Triangle& patch, float push) {
    const Triangle inCells{{frame.toCells(patch[0]), frame.toCells(patch[1]), frame.toCells(patch[2])}};
    const vec3 normal = patch.normal() * frame.axes;
    const float reach = std::abs(normal.x) + std::abs(normal.y) + std::abs(normal.z);
    subdivide(inCells, 4, [&](const Triangle& piece) {
        Box box = piece.bounds();
        box.add({box.min + normal * push, box.max + normal * push});
        forEachIn(floor(box.min), floor(box.max) + 1.0f, [&](ivec3 cell) {
            const float height = dot(normal, vec3{cell} - piece[0]);
            if (height >= -reach && height <= reach + push) mark(cell);
        });
    });
}

CellSet interiorCells(const Level& level, AreaId area, std::span<const Triangle> patches,
                      const std::vector<const Polyhedron*>& shapes, float cellSize) {
    const GridFrame frame = fitGrid(patches, cellSize, false);
    Box box = boundsInCells(frame, patches);
    for (const Polyhedron* shape : shapes) box.add(boundsInCells(frame, shape->triangles()));
    if (const dvec3 size{box.size()}; size.x * size.y * size.z > 4 * kMaxCells) refuseCellSize(level, cellSize);
    CellSet cells{frame, box, level};
    for (const Triangle& patch : patches) cells.markAround(patch, 0);
    const auto isByAir = [&](ivec3 first, int side) {
        const vec3 centre = cells.frame.toWorld(vec3{first} + float(side - 1) / 2);
        const vec3 half = frame.cellReach() * float(side + 1);
        return level.air->any({centre - half, centre + half}, [&](int number) { return number == int(area); });
    };
    parallelFor(cells.masks.size(), [&](size_t b) {
        const ivec3 first =
            ivec3{b % cells.bricks.x, b / cells.bricks.x % cells.bricks.y, b / cells.bricks.x / cells.bricks.y} *
            kLsaoBrickSide;
        if (!isByAir(first, kLsaoBrickSide)) return;
        cells.forEachIn(first, first + (kLsaoBrickSide - 1), [&](ivec3 cell) {
            if (!cells.has(cell) && isByAir(cell, 1)) cells.mark(cell);
        });
    });
    for (const Polyhedron* shape : shapes) {
        const Box own = boundsInCells(cells.frame, shape->triangles());
        cells.forEachIn(floor(own.min), floor(own.max) + 1.0f, [&](ivec3 cell) {
            if (!cells.has(cell) && shape->nearestFace(cells.frame.toWorld(cell)).height < 1.5f * cellSize)
                cells.mark(cell);
        });
    }
    return cells;
}

CellSet exteriorCells(const Level& level, std::span<const Triangle> patches, float cellSize, bool visAreas) {
    double area = 0;
    for (const Triangle& patch : patches) area += patch.area();
    if (area / (cellSize * cellSize) > 2 * kMaxCells) refuseCellSize(level, cellSize);
    const GridFrame frame = fitGrid(patches, cellSize, true);
    CellSet cells{frame, boundsInCells(frame, patches), level};
    // One set of cells for everything is the stage at which the normal push is tried.
    parallelFor(patches.size(), [&](size_t i) { cells.markAround(patches[i], visAreas ? 0 : 1); });

    parallelFor(cells.bricks.z, [&](size_t slab) {
        const int z = int(slab) * kLsaoBrickSide;
        cells.forEachIn({0, 0, z}, {cells.size().x, 0, z + kLsaoBrickSide - 1}, [&](ivec3 cell) {
            for (int below = -1; cell.y < cells.size().y; ++cell.y) {
                if (!cells.has(cell)) continue;
                const bool covered = below >= 0 && float(cell.y - below) * cellSize <= kMaxCoveredHeight;
                for (ivec3 between{cell.x, below + 1, cell.z}; covered && between.y < cell.y; ++between.y)
                    if (!visAreas || level.areas->placeAt(cells.frame.toWorld(between)).area == AreaId::Exterior)
                        cells.mark(between);
                below = cell.y;
            }
        });
    });
    return cells;
}

CellSet coarseCells(const Level& level, float fineSize, double fineCount) {
    const double most = std::clamp(fineCount / 4, 4000.0, 200000.0);
    GridFrame frame{.cellSize = 4 * fineSize};
    const auto count = [&] {
        const dvec3 cells = level.bounds.size() / frame.cellSize + vec3{2, 3, 2};
        return cells.x * cells.y * cells.z;
    };
    while (count() > most) frame.cellSize *= 1.25f;
    const Box box{frame.toCells(level.bounds.min), frame.toCells(level.bounds.max)};
    CellSet cells{frame, box, level};
    cells.forEachIn(floor(cells.frame.toCells(level.bounds.min)),
                    floor(cells.frame.toCells(level.bounds.max)) + vec3{1, 2, 1},
                    [&](ivec3 cell) { cells.mark(cell); });
    return cells;
}

GridFrame frameOf(const LsaoGrid& grid) {
    return {axesOf(grid), -vec3{grid.axisX.w, grid.axisY.w, grid.axisZ.w}, grid.cellSize};
}

CellSet storedCells(const CellLayout& layout, const LsaoGrid& grid) {
    CellSet cells;
    cells.frame = frameOf(grid);
    cells.bricks = grid.bricks;
    for (const LsaoBrick& brick : std::span{layout.bricks}.subspan(grid.bricks.w, brickCountOf(grid)))
        cells.masks.push_back(maskOf(brick));
    return cells;
}

}  // namespace lt
