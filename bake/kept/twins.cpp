#include "bake/kept/twins.h"

#include "base/parallel.h"

namespace lt {

Twins::Twins(const CellPlan& plan, const CellLayout& earlier, const MapChange& change)
    : layout_{*plan.layout}, earlier_{earlier}, bricks_{tabulate<uint>(layout_.bricks.size(), [&](size_t brick) {
          return &layout_ == &earlier ? uint(brick) : kLsaoNoCell;
      })} {
    if (&layout_ == &earlier) return;
    cells_.resize(layout_.cellCount);
    const std::vector<LsaoGrid>& grids = layout_.grids;
    findIn(grids.back(), &earlier.grids.back());
    parallelFor(grids.size() - 1, [&](size_t area) {
        if (area > 0 && grids[area].outdoors != 0) return;  // it shares the exterior's cells
        const std::optional<AreaId> old = change.earlierArea(AreaId(area));
        findIn(grids[area], old ? &earlier.grids[size_t(*old)] : nullptr);
    });
}

void Twins::findIn(const LsaoGrid& grid, const LsaoGrid* old) {
    if (old && (old->cellSize != grid.cellSize ||
                distance(vec3{old->axisX}, vec3{grid.axisX}) + distance(vec3{old->axisY}, vec3{grid.axisY}) > 0.001f))
        old = nullptr;
    const CellSampler cells{layout_, {}};
    const CellSampler oldCells{earlier_, {}};
    parallelFor(brickCountOf(grid), [&](size_t number) {
        const auto brick = uint(grid.bricks.w + number);
        if (cellCountOf(layout_.bricks[brick]) == 0) return;
        const ivec3 corner = cornerOfBrick(grid.bricks, number);
        const vec3 position = old ? oldCells.lsaoGridPosition(*old, cellCentre(grid, corner)) : vec3{0};
        const ivec3 at{round(position)};
        const bool liesAlike = old && distance(position, vec3{at}) < 0.01f;
        if (liesAlike && (at & (kLsaoBrickSide - 1)) == ivec3{0})
            if (const std::optional<uint> twin = brickAt(*old, at >> 2); twin && pair(brick, *twin)) return;
        forEachCellOf(maskOf(layout_.bricks[brick]), [&](ivec3 offset) {
            for (uint part = 0; part < kLsaoMaxParts; ++part) {
                const uint cell = cells.findPart(grid, corner + offset, part);
                if (cell == kLsaoNoCell) break;
                cells_[cell] = liesAlike ? oldCells.findPart(*old, at + offset, part) : kLsaoNoCell;
            }
        });
    });
}

bool Twins::pair(uint brick, uint old) {
    const std::span<const LsaoBrick> copies = copiesOf(layout_, layout_.bricks[brick]);
    const std::span<const LsaoBrick> oldCopies = copiesOf(earlier_, earlier_.bricks[old]);
    if (maskOf(layout_.bricks[brick]) != maskOf(earlier_.bricks[old]) ||
        !std::ranges::equal(copies, oldCopies, {}, maskOf, maskOf))
        return false;
    bricks_[brick] = old;
    for (size_t i = 0; i < copies.size(); ++i)
        bricks_[&copies[i] - layout_.bricks.data()] = uint(&oldCopies[i] - earlier_.bricks.data());
    return true;
}

}  // namespace lt
