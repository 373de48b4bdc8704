#include "bake/kept/kept_bricks.h"

#include "base/parallel.h"

namespace lt {
namespace {

/// A cell's parts follow from the air in the cells round it, and its neighbours from their parts. So it depends on the
/// lattice as far as this many cells away, which is less than a brick.
constexpr int kDependentCells = 2;

bool areSameScreens(const Screens& a, const Screens& b) {
    const auto cornersOf = [](const Facet& facet) { return triangleOf(facet).corners; };
    return a.throughLedge == b.throughLedge && std::ranges::equal(a.facets, b.facets, {}, cornersOf, cornersOf);
}

/// The areas of one of the two levels whose cells are placed round something that the change reaches.
std::vector<AreaId> reachedAreas(const Level& level, const ZoningChange& change) {
    const AreaMap& map = *level.areas;
    const std::vector<Surface>& surfaces = level.geometry->surfaces;
    const auto addAreasOfSurface = [&](size_t index, std::vector<AreaId>& list) {
        const Surface& surface = surfaces[change.surfaces()[index]];
        for (int side = 0; side < surface.sideCount(); ++side) {
            level.forEachPatch(surface, side, [&](const Triangle&, Place place) {
                list.push_back(place.area);
                if (place.portal != kNoPortal)
                    list.insert(list.end(), {map.portals()[place.portal].back, map.portals()[place.portal].front});
            });
        }
    };
    std::vector<AreaId> areas = parallelCollect<AreaId>(change.surfaces().size(), 4096, addAreasOfSurface);
    for (const Box& box : change.boxes()) {
        map.partTree().forEach(box, [&](uint part) { areas.push_back(map.parts()[part].area); });
        map.portalTree().forEach(
            box, [&](uint i) { areas.insert(areas.end(), {map.portals()[i].back, map.portals()[i].front}); });
    }
    return areas;
}

}  // namespace

EarlierPlan::EarlierPlan(const CellPlan& cells, const Level& earlier, const Level& level)
    : plan{cells}, change{changeBetween(earlier, level)}, isReached(level.areas->names().size()) {
    for (const AreaId area : reachedAreas(level, *change)) isReached[size_t(area)] = true;
    for (const AreaId area : reachedAreas(earlier, *change))
        isReached[size_t(change->renumbered(Place{area}).area)] = true;
}

const LsaoGrid* EarlierPlan::unchangedGridOf(AreaId room) const {
    const std::optional<AreaId> old = change->earlierArea(room);
    if (room == AreaId::Exterior || !old || isReached[size_t(room)]) return nullptr;
    const LsaoGrid& grid = plan.layout->grids[size_t(*old)];
    return change->reaches(boundsOfGrid(grid).grown(2 * grid.cellSize)) ? nullptr : &grid;
}

KeptBricks::KeptBricks(const EarlierPlan& earlier, uint grid, const CellSet& cells, const Screens& screens)
    : earlier_{&earlier.plan} {
    const GridFrame& frame = cells.frame;
    const ivec3 bricks = cells.bricks;
    const CellLayout& layout = *earlier.plan.layout;
    if (grid == earlier.isReached.size()) {
        earlierGrid_ = &layout.grids.back();
    } else if (const std::optional<AreaId> area = earlier.change->earlierArea(AreaId(grid));
               area && areSameScreens(screens, earlier.plan.screens[size_t(*area)])) {
        earlierGrid_ = &layout.grids[size_t(*area)];
    }
    if (!earlierGrid_ || !liesAs(*earlierGrid_, frame, bricks)) return;

    isKept_.assign(cells.masks.size(), 1);
    const auto forEachBrick = [&](ivec3 first, ivec3 last, const auto& visit) {
        for (int z = std::max(first.z, 0); z <= std::min(last.z, bricks.z - 1); ++z)
            for (int y = std::max(first.y, 0); y <= std::min(last.y, bricks.y - 1); ++y)
                for (int x = std::max(first.x, 0); x <= std::min(last.x, bricks.x - 1); ++x)
                    visit((size_t(z) * bricks.y + y) * bricks.x + x);
    };
    const auto dropAround = [&](const Box& inCells) {
        const Box within{vec3{-1}, vec3{bricks * kLsaoBrickSide}};
        const Box reach = inCells.grown(kDependentCells);
        if (!reach.overlaps(within)) return;
        const ivec3 first = ivec3{ceil(max(reach.min, within.min))} >> 2;
        const ivec3 last = ivec3{floor(min(reach.max, within.max))} >> 2;
        forEachBrick(first, last, [&](size_t brick) {
            if (std::exchange(isKept_[brick], 0) != 0) others_.push_back(uint(brick));
        });
    };
    // A cell asks about the level as far as its own size from its centre.
    const Box near = boundsOfGrid(*earlierGrid_).grown(kLsaoBrickSide * kDependentCells * frame.cellSize);
    for (const Box& box : earlier.change->boxes()) {
        if (!box.overlaps(near)) continue;
        Box inCells;
        for (int i = 0; i < 8; ++i) inCells.add(frame.toCells(box.grown(frame.cellSize).corner(i)));
        dropAround(inCells);
    }
    const auto addIfChanged = [&](size_t brick, std::vector<vec3>& corners) {
        if (cells.masks[brick] != maskOf(layout.bricks[earlierGrid_->bricks.w + brick]))
            corners.emplace_back(cornerOfBrick(bricks, brick));
    };
    for (const vec3 corner : parallelCollect<vec3>(cells.masks.size(), 1 << 14, addIfChanged))
        dropAround({corner, corner + float(kLsaoBrickSide - 1)});
    for (const uint other : others_) {
        const ivec3 at = cornerOfBrick(bricks, other) / kLsaoBrickSide;
        forEachBrick(at - 1, at + 1, [&](size_t brick) { needed_.push_back(uint(brick)); });
    }
}

std::vector<uint64_t> KeptBricks::only(std::span<const uint> bricks, std::span<const uint64_t> masks) const {
    if (isKept_.empty()) return {masks.begin(), masks.end()};
    std::vector<uint64_t> some(masks.size());
    for (const uint brick : bricks) some[brick] = masks[brick];
    return some;
}

void KeptBricks::restoreSites(const CellLayout& layout, uint grid, uint area, std::span<CellSite> sites) const {
    const auto copy = [&](const LsaoBrick& from, const LsaoBrick& to) {
        for (uint i = 0; i < cellCountOf(to); ++i) {
            CellSite& site = sites[to.firstCell + i] = earlier_->sites[from.firstCell + i];
            site.grid = grid;
            site.area = area;
        }
    };
    parallelFor(isKept_.size(), [&](size_t brick) {
        if (!has(brick)) return;
        const LsaoBrick& from = earlier_->layout->bricks[earlierGrid_->bricks.w + brick];
        const LsaoBrick& to = layout.bricks[layout.grids[grid].bricks.w + brick];
        copy(from, to);
        const std::span<const LsaoBrick> copies = copiesOf(layout, to);
        for (size_t i = 0; i < copies.size(); ++i) copy(copiesOf(*earlier_->layout, from)[i], copies[i]);
    });
}

}  // namespace lt
