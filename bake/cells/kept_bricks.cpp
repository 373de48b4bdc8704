#include "bake/cells/kept_bricks.h"

#include "bake/cells/cell_set.h"
#include "base/parallel.h"

namespace lt {
namespace {

/// A cell's parts follow from the air in the cells round it, and its neighbours from their parts. So it depends on the
/// lattice as far as this many cells away, which is less than a brick.
constexpr int kDependentCells = 2;

bool liesAs(const LsaoGrid& grid, const GridFrame& frame, ivec3 bricks) {
    const auto axis = [&](int i) { return vec4{frame.axes[i], -frame.offset[i]}; };
    return grid.axisX == axis(0) && grid.axisY == axis(1) && grid.axisZ == axis(2) && grid.cellSize == frame.cellSize &&
           ivec3{grid.bricks} == bricks;
}

bool areSameScreens(const Screens& a, const Screens& b) {
    const auto cornersOf = [](const Facet& facet) { return triangleOf(facet).corners; };
    return a.throughLedge == b.throughLedge && std::ranges::equal(a.facets, b.facets, {}, cornersOf, cornersOf);
}

/// The first of a brick's entries in CellLayout::splits. Its trees follow.
const LsaoBrick* splitOf(const CellLayout& layout, const LsaoBrick& brick) {
    return layout.splits.data() + (brick.split - layout.bricks.size());
}

/// The bricks that hold its cells' further parts.
std::span<const LsaoBrick> copiesOf(const CellLayout& layout, const LsaoBrick& brick) {
    if (brick.split == 0) return {};
    return std::span{layout.bricks}.subspan(splitOf(layout, brick)->firstCell, splitOf(layout, brick)->split);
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
    : plan{cells}, change{earlier, level}, isReached(level.areas->names().size()) {
    for (const AreaId area : reachedAreas(level, change)) isReached[size_t(area)] = true;
    for (const AreaId area : reachedAreas(earlier, change)) isReached[size_t(change.renumbered({area}).area)] = true;
}

const LsaoGrid* EarlierPlan::unchangedGridOf(AreaId room) const {
    const std::optional<AreaId> old = change.earlierArea(room);
    if (room == AreaId::Exterior || !old || isReached[size_t(room)]) return nullptr;
    const LsaoGrid& grid = plan.layout->grids[size_t(*old)];
    return change.reaches(boundsOfGrid(grid).grown(2 * grid.cellSize)) ? nullptr : &grid;
}

KeptBricks::KeptBricks(const EarlierPlan& earlier, uint grid, const GridFrame& frame, ivec3 bricks,
                       std::span<const uint64_t> masks, const Screens& screens)
    : earlier_{&earlier.plan} {
    const CellLayout& layout = *earlier.plan.layout;
    if (grid == earlier.isReached.size()) {
        earlierGrid_ = &layout.grids.back();
    } else if (const std::optional<AreaId> area = earlier.change.earlierArea(AreaId(grid));
               area && areSameScreens(screens, earlier.plan.screens[size_t(*area)])) {
        earlierGrid_ = &layout.grids[size_t(*area)];
    }
    if (!earlierGrid_ || !liesAs(*earlierGrid_, frame, bricks)) return;

    isKept_.assign(masks.size(), 1);
    isNeeded_.resize(masks.size());
    const auto forEachBrick = [&](ivec3 first, ivec3 last, const auto& visit) {
        for (int z = std::max(first.z, 0); z <= std::min(last.z, bricks.z - 1); ++z)
            for (int y = std::max(first.y, 0); y <= std::min(last.y, bricks.y - 1); ++y)
                for (int x = std::max(first.x, 0); x <= std::min(last.x, bricks.x - 1); ++x)
                    visit((size_t(z) * bricks.y + y) * bricks.x + x);
    };
    const auto dropAround = [&](const Box& cells) {
        const Box within{vec3{-1}, vec3{bricks * kLsaoBrickSide}};
        const Box reach = cells.grown(kDependentCells);
        if (!reach.overlaps(within)) return;
        const ivec3 first = ivec3{ceil(max(reach.min, within.min))} >> 2;
        const ivec3 last = ivec3{floor(min(reach.max, within.max))} >> 2;
        forEachBrick(first, last, [&](size_t brick) { isKept_[brick] = 0; });
        forEachBrick(first - 1, last + 1, [&](size_t brick) { isNeeded_[brick] = 1; });
    };
    // A cell asks about the level as far as its own size from its centre.
    const Box near = boundsOfGrid(*earlierGrid_).grown(kLsaoBrickSide * kDependentCells * frame.cellSize);
    for (const Box& box : earlier.change.boxes()) {
        if (!box.overlaps(near)) continue;
        Box cells;
        for (int i = 0; i < 8; ++i) cells.add(frame.toCells(box.grown(frame.cellSize).corner(i)));
        dropAround(cells);
    }
    for (size_t brick = 0; brick < masks.size(); ++brick) {
        if (masks[brick] == maskOf(layout.bricks[earlierGrid_->bricks.w + brick])) continue;
        const vec3 corner{ivec3{brick % bricks.x, brick / bricks.x % bricks.y, brick / bricks.x / bricks.y} *
                          kLsaoBrickSide};
        dropAround({corner, corner + float(kLsaoBrickSide - 1)});
    }
}

std::vector<uint64_t> KeptBricks::neededOf(std::vector<uint64_t> masks) const {
    for (size_t brick = 0; brick < isNeeded_.size(); ++brick)
        if (isNeeded_[brick] == 0) masks[brick] = 0;
    return masks;
}

std::vector<uint64_t> KeptBricks::othersOf(std::vector<uint64_t> masks) const {
    for (size_t brick = 0; brick < isKept_.size(); ++brick)
        if (has(brick)) masks[brick] = 0;
    return masks;
}

void KeptBricks::restoreParts(std::vector<BrickParts>& parts) const {
    if (isKept_.empty()) return;
    const CellLayout& layout = *earlier_->layout;
    const auto oldBricks = layout.bricks.begin() + earlierGrid_->bricks.w;
    const std::vector<BrickParts> fresh = std::exchange(parts, {});
    const auto freshOf = [&](size_t brick) {
        const auto found = std::ranges::lower_bound(fresh, brick, {}, &BrickParts::brick);
        return found != fresh.end() && found->brick == brick ? &*found : nullptr;
    };
    const std::vector<uint> bricks = parallelCollect<uint>(isKept_.size(), 1 << 14, [&](size_t brick, auto& list) {
        if (has(brick) ? oldBricks[ptrdiff_t(brick)].split != 0 : freshOf(brick) != nullptr)
            list.push_back(uint(brick));
    });
    resizeInParallel(parts, bricks.size());
    parallelFor(bricks.size(), [&](size_t i) {
        const uint brick = bricks[i];
        if (!has(brick)) {
            parts[i] = *freshOf(brick);
            return;
        }
        const auto old = oldBricks + brick;
        const auto next = std::find_if(old + 1, layout.bricks.end(), [](const LsaoBrick& b) { return b.split != 0; });
        const LsaoBrick* end = next == layout.bricks.end() ? &layout.splits.back() + 1 : splitOf(layout, *next);
        const LsaoBrick* split = splitOf(layout, *old);
        BrickParts& kept = parts[i] = {.brick = brick, .withTrees = maskOf(*split)};
        kept.storedTrees = {split + 1, end};
        for (const LsaoBrick& copy : copiesOf(layout, *old)) kept.copies.push_back(maskOf(copy));
    });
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
