#include "bake/cells/cell_set.h"

#include <fmt/core.h>

#include "base/error.h"
#include "level/bounds.h"

namespace lt {
namespace {

constexpr double kMaxBricks = 64e6;
constexpr float kMaxCoveredHeight = 6;  ///< metres; an untagged room up to this high has fine cells throughout

Box boundsInCells(const GridFrame& frame, const Triangle& t) {
    return Triangle{{frame.toCells(t[0]), frame.toCells(t[1]), frame.toCells(t[2])}}.bounds();
}

Box boundsInCells(const GridFrame& frame, const Polyhedron& shape) {
    Box box;
    for (const Triangle& face : shape.triangles()) box.add(boundsInCells(frame, face));
    return box;
}

Box boundsInCells(const GridFrame& frame, std::span<const Triangle> patches, const Shapes& shapes) {
    Box box = boundsOver(patches.size(), [&](size_t i) { return boundsInCells(frame, patches[i]); });
    for (const Polyhedron* shape : shapes) box.add(boundsInCells(frame, *shape));
    return box;
}

/// Whether one of the triangle's edges, seen along an axis, passes between it and the cube that reaches so far from
/// the cell. Without this, the cells would depend on how a surface is cut into patches.
bool liesBeside(const Triangle& t, vec3 cell, float reach) {
    constexpr float kSlack = 0.01f;
    for (int edge = 0; edge < 3; ++edge) {
        for (int axis = 0; axis < 3; ++axis) {
            const vec3 across = cross(t[(edge + 1) % 3] - t[edge], mat3{1}[axis]);
            const vec2 ends{dot(across, t[edge] - cell), dot(across, t[(edge + 2) % 3] - cell)};
            const float radius = (reach + kSlack) * dot(abs(across), vec3{1});
            if (std::min(ends.x, ends.y) > radius || std::max(ends.x, ends.y) < -radius) return true;
        }
    }
    return false;
}

/// Round the patches and the portals, and under what covers them in the columns from `first` to `last`.
void markExterior(CellSet& cells, ivec3 first, ivec3 last, const Level& level, std::span<const Triangle> patches,
                  const Shapes& portals, bool visAreas) {
    // One set of cells for everything is the stage at which the normal push is tried.
    parallelFor(patches.size(), [&](size_t i) { cells.markAround(patches[i], visAreas ? 0 : 1); });
    parallelFor(portals.size(), [&](size_t i) { cells.markThroughout(*portals[i]); });

    parallelFor((last.z + 1 - first.z) / kLsaoBrickSide, [&](size_t slab) {
        const int z = first.z + int(slab) * kLsaoBrickSide;
        cells.forEachIn({first.x, 0, z}, {last.x, 0, z + kLsaoBrickSide - 1}, [&](ivec3 cell) {
            for (int below = -1; cell.y < cells.size().y; ++cell.y) {
                if (!cells.has(cell)) continue;
                const bool covered = below >= 0 && float(cell.y - below) * cells.frame.cellSize <= kMaxCoveredHeight;
                for (ivec3 between{cell.x, below + 1, cell.z}; covered && between.y < cell.y; ++between.y)
                    if (!visAreas || level.areas->placeAt(cells.frame.toWorld(between)).area == AreaId::Exterior)
                        cells.mark(between);
                below = cell.y;
            }
        });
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
            if (height >= -reach && height <= reach + push)
                markIf(cell, [&] { return !liesBeside(piece, cell, 1 + push); });
        });
    });
}

void CellSet::markThroughout(const Polyhedron& shape) {
    const Box box = boundsInCells(frame, shape);
    forEachIn(floor(box.min), floor(box.max) + 1.0f, [&](ivec3 cell) {
        markIf(cell, [&] { return shape.nearestFace(frame.toWorld(cell)).height < 1.5f * frame.cellSize; });
    });
}

CellSet interiorCells(const Level& level, AreaId area, std::span<const Triangle> patches, const Shapes& shapes,
                      float cellSize) {
    const GridFrame frame = fitGrid(patches, cellSize, false);
    const Box box = boundsInCells(frame, patches, shapes);
    if (const dvec3 size{box.size()}; size.x * size.y * size.z > 4 * kMaxCells) refuseCellSize(level, cellSize);
    CellSet cells{frame, box, level};
    for (const Triangle& patch : patches) cells.markAround(patch, 0);
    const auto isByAir = [&](ivec3 first, int side) {
        const vec3 centre = cells.frame.toWorld(vec3{first} + float(side - 1) / 2);
        const vec3 half = frame.cellReach() * float(side + 1);
        return level.air->any({centre - half, centre + half}, [&](int number) { return number == int(area); });
    };
    parallelFor(cells.masks.size(), [&](size_t b) {
        const ivec3 first = cornerOfBrick(cells.bricks, b);
        if (!isByAir(first, kLsaoBrickSide)) return;
        cells.forEachIn(first, first + (kLsaoBrickSide - 1), [&](ivec3 cell) {
            if (!cells.has(cell) && isByAir(cell, 1)) cells.mark(cell);
        });
    });
    for (const Polyhedron* shape : shapes) cells.markThroughout(*shape);
    return cells;
}

CellSet exteriorCells(const Level& level, std::span<const Triangle> patches, const Shapes& portals, float cellSize,
                      bool visAreas) {
    double area = 0;
    for (const Triangle& patch : patches) area += patch.area();
    if (area / (cellSize * cellSize) > 2 * kMaxCells) refuseCellSize(level, cellSize);
    const GridFrame frame = fitGrid(patches, cellSize, true);
    CellSet cells{frame, boundsInCells(frame, patches, portals), level};
    markExterior(cells, ivec3{0}, cells.size() - 1, level, patches, portals, visAreas);
    return cells;
}

std::optional<CellSet> exteriorCellsWithin(const Box& box, CellSet earlier, const Level& level,
                                           std::span<const Triangle> patches, const Shapes& portals) {
    const Box within{vec3{0}, earlier.size() - 1};
    const Box needed = boundsInCells(earlier.frame, patches, portals);
    if (within.empty() || (!needed.empty() && !within.contains(needed.grown(1)))) return {};
    const auto cellAt = [&](vec3 point) { return ivec3{clamp(earlier.frame.toCells(point), within.min, within.max)}; };
    const ivec3 first = (cellAt(box.min) & ~(kLsaoBrickSide - 1)) * ivec3{1, 0, 1};
    ivec3 last = cellAt(box.max) | (kLsaoBrickSide - 1);
    last.y = earlier.size().y - 1;
    CellSet fresh = earlier;
    std::ranges::fill(fresh.masks, 0);
    markExterior(fresh, first, last, level, patches, portals, true);
    for (int z = first.z; z <= last.z; z += kLsaoBrickSide)
        for (int y = first.y; y <= last.y; y += kLsaoBrickSide)
            for (int x = first.x; x <= last.x; x += kLsaoBrickSide)
                earlier.masks[earlier.brickOf({x, y, z})] = fresh.masks[fresh.brickOf({x, y, z})];
    return earlier;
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

Box boundsOfGrid(const LsaoGrid& grid) {
    const Box cells{vec3{0}, vec3{grid.bricks * kLsaoBrickSide}};
    Box bounds;
    for (int i = 0; i < 8; ++i) bounds.add(cellCentre(grid, cells.corner(i)));
    return bounds;
}

GridFrame frameOf(const LsaoGrid& grid) {
    return {axesOf(grid), -vec3{grid.axisX.w, grid.axisY.w, grid.axisZ.w}, grid.cellSize};
}

bool liesAs(const LsaoGrid& grid, const GridFrame& frame, ivec3 bricks) {
    const GridFrame own = frameOf(grid);
    return own.axes == frame.axes && own.offset == frame.offset && own.cellSize == frame.cellSize &&
           ivec3{grid.bricks} == bricks;
}

CellSet storedCells(const CellLayout& layout, const LsaoGrid& grid) {
    CellSet cells;
    cells.frame = frameOf(grid);
    cells.bricks = grid.bricks;
    cells.masks.resize(brickCountOf(grid));
    std::ranges::transform(std::span{layout.bricks}.subspan(grid.bricks.w, cells.masks.size()), cells.masks.begin(),
                           maskOf);
    return cells;
}

}  // namespace lt
