#include "bake/doors/affected_bricks.h"

#include "lsao/cells.h"

namespace lt {

AffectedBricks::AffectedBricks(const AreaMap& map, const CellPlan& plan, const Zones& zones, Test isLit)
    : map_{map},
      plan_{plan},
      isLit_{std::move(isLit)},
      hasBrick_(plan.layout->bricks.size()),
      hasGrid_(plan.layout->grids.size()) {
    for (uint grid = 0; grid < hasGrid_.size(); ++grid)
        if (!zones.lets(grid < map.names().size() ? AreaId(grid) : AreaId::Exterior, {})) addGrid(grid);
    for (const PortalId door : map.doors()) {
        const Portal& portal = map.portals()[door];
        for (const AreaId area : {portal.back, portal.front}) addAt(area, portal.centre);
    }
}

void AffectedBricks::add(uint brick) {
    if (hasBrick_[brick]) return;
    for (const uint own : withCopies(*plan_.layout, brick)) {
        if (!hasBrick_[own] && isLit_(own)) bricks_.push_back(own);
        hasBrick_[own] = true;
    }
}

void AffectedBricks::addGrid(uint grid) {
    if (hasGrid_[grid]) return;
    hasGrid_[grid] = true;
    const LsaoGrid& own = plan_.layout->grids[grid];
    for (uint b = 0; b < brickCountOf(own); ++b) add(own.bricks.w + b);
}

std::vector<uint> AffectedBricks::bricksAt(AreaId area, vec3 point) const {
    const LsaoGrid& grid = plan_.layout->grids[size_t(area)];
    return bricksAround(*plan_.layout, grid, CellSampler{*plan_.layout, {}}.lsaoGridPosition(grid, point));
}

void AffectedBricks::addAt(AreaId area, vec3 point) {
    if (area != AreaId::Exterior) return addGrid(uint(area));
    for (const uint brick : bricksAt(area, point)) add(brick);
}

void AffectedBricks::addCell(uint cell) {
    addAt(AreaId(plan_.sites[cell].area), plan_.sites[cell].centre);
}

bool AffectedBricks::grow(const Test& dependsOnDoors) {
    const size_t before = bricks_.size();
    const LsaoGrid& outdoors = plan_.layout->grids[0];
    for (size_t i = 0; i < before; ++i) {
        const CellSite& site = plan_.sites[plan_.layout->bricks[bricks_[i]].firstCell];
        if (site.grid != 0 || !dependsOnDoors(bricks_[i])) continue;
        const ivec3 at = SiteSampler{*plan_.layout, {}}.cellOfSite(site) >> 2;
        for (int side = 0; side < 6; ++side) {
            ivec3 next = at;
            next[side / 2] += side % 2 == 0 ? 1 : -1;
            if (const auto brick = brickAt(outdoors, next)) add(*brick);
        }
    }
    for (const Portal& portal : map_.portals())
        for (const auto& [from, to] : {std::pair{portal.back, portal.front}, {portal.front, portal.back}})
            if (portal.passesLight() && !hasGrid_[size_t(to)] &&
                std::ranges::any_of(bricksAt(from, portal.centre), dependsOnDoors))
                addAt(to, portal.centre);
    return bricks_.size() > before;
}

}  // namespace lt
