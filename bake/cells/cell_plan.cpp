#include "bake/cells/cell_plan.h"

#include <algorithm>
#include <bit>
#include <map>
#include <ranges>
#include <utility>

#include "bake/cells/cell_set.h"
#include "bake/cells/cell_sites.h"
#include "bake/cells/cell_sizes.h"
#include "bake/cells/kept_bricks.h"
#include "bake/cells/open_ground.h"
#include "bake/parts/edge_parts.h"
#include "bake/parts/ledges.h"
#include "base/parallel.h"
#include "level/zoning/grid_frame.h"

namespace lt {
namespace {

/// For each area, the patches that read its cells.
std::vector<std::vector<Triangle>> patchesByArea(const Level& level, bool visAreas) {
    constexpr size_t kBlock = 8192;
    std::vector<std::map<AreaId, std::vector<Triangle>>> blocks((level.geometry->surfaces.size() + kBlock - 1) /
                                                                kBlock);
    parallelFor(blocks.size(), [&](size_t block) {
        const std::function<void(const Triangle&, Place)> add = [&](const Triangle& patch, Place place) {
            blocks[block][visAreas ? place.area : AreaId::Exterior].push_back(patch);
            if (!visAreas || place.portal == kNoPortal) return;
            const Portal& portal = level.areas->portals()[place.portal];
            blocks[block][place.area == portal.front ? portal.back : portal.front].push_back(patch);
        };
        for (size_t i = block * kBlock; i < std::min((block + 1) * kBlock, level.geometry->surfaces.size()); ++i)
            for (int side = 0; side < level.geometry->surfaces[i].sideCount(); ++side)
                level.forEachPatch(level.geometry->surfaces[i], side, add);
    });
    std::vector<std::vector<std::vector<Triangle>>> lists(visAreas ? level.areas->names().size() : 1);
    for (auto& block : blocks)
        for (auto& [area, list] : block) lists[size_t(area)].push_back(std::move(list));
    std::vector<std::vector<Triangle>> patches(lists.size());
    parallelFor(lists.size(), [&](size_t area) { patches[area] = joined(std::move(lists[area])); });
    return patches;
}

/// All but its entries in CellLayout::splits.
void addGrid(const CellSet& cells, std::span<BrickParts> split, uint grid, CellLayout& layout) {
    const GridFrame& frame = cells.frame;
    const auto axis = [&](int i) { return vec4{frame.axes[i], -frame.offset[i]}; };
    const size_t firstBrick = layout.bricks.size();
    layout.grids[grid] = {axis(0), axis(1), axis(2), ivec4{cells.bricks, firstBrick}, frame.cellSize, -1};
    const auto addBrick = [&](uint64_t mask) {
        layout.bricks.push_back({uint(mask), uint(mask >> 32), layout.cellCount, 0});
        layout.cellCount += std::popcount(mask);
    };
    std::ranges::for_each(cells.masks, addBrick);
    for (BrickParts& parts : split) {
        parts.firstCopy = uint(layout.bricks.size());
        std::ranges::for_each(parts.copies, addBrick);
    }
}

/// Once the layout has all its bricks. `splits` are by area, and their entries follow in the order of the `areas`.
void addSplits(std::vector<std::vector<BrickParts>> splits, const auto& areas, CellLayout& layout) {
    size_t count = 0;
    for (const uint area : areas) {
        for (BrickParts& parts : splits[area]) {
            parts.firstEntry = uint(std::exchange(count, count + countSplitEntries(parts)));
            layout.bricks[layout.grids[area].bricks.w + parts.brick].split =
                uint(layout.bricks.size()) + parts.firstEntry;
        }
    }
    resizeInParallel(layout.splits, count);
    parallelFor(splits.size(), [&](size_t area) {
        parallelFor(splits[area].size(),
                    [&](size_t i) { writeSplitEntries(std::exchange(splits[area][i], {}), layout.splits); });
    });
}

/// Describes the cells of one of the layout's grids, but for those that are kept.
void addSites(uint index, uint area, const Level& level, const Tracer& tracer, bool visAreas, const KeptBricks& kept,
              CellPlan& plan) {
    const LsaoGrid& grid = plan.layout->grids[index];
    const GridFrame frame = frameOf(grid);
    const CellSampler cells{*plan.layout, {}};
    const ivec3 bricks{grid.bricks};
    parallelFor(size_t(bricks.x) * bricks.z, [&](size_t column) {
        std::optional<Ground> ground;
        for (ivec3 at{column % bricks.x, 0, column / bricks.x}; at.y < bricks.y; ++at.y) {
            const ivec3 corner = at * kLsaoBrickSide;
            const size_t number = (size_t(at.z) * bricks.y + at.y) * bricks.x + at.x;
            if (kept.has(number)) continue;
            const LsaoBrick& brick = plan.layout->bricks[grid.bricks.w + number];
            const uint64_t mask = maskOf(brick);
            if (area == 0 && mask != 0 && !ground) ground.emplace(level, tracer, frame, corner);
            uint next = brick.firstCell;
            for (uint64_t left = mask; left != 0; left &= left - 1) {
                const int bit = std::countr_zero(left);
                const ivec3 cell = corner + ivec3{bit & 3, bit >> 2 & 3, bit >> 4};
                CellSite& site = plan.sites[next++];
                site = {frame.toWorld(cell), index, area, ~0u, kNoGround, frame.cellSize};
                if (visAreas) site.ownAir = findOwnAir(level, site, frame);
                if (ground) site.ground = ground->heightIn(cell, site);
                for (uint part = 1; cells.findPart(grid, cell, part) != kLsaoNoCell; ++part)
                    plan.sites[cells.findPart(grid, cell, part)] = site;
            }
        }
    });
}

/// `lattices` are by area, where cells stop at walls. `kept` are by grid.
CellPlan describeCells(std::shared_ptr<const CellLayout> layout, const Level& level, const Tracer& tracer,
                       bool visAreas, const std::vector<std::optional<Lattice>>& lattices,
                       const std::vector<KeptBricks>& kept) {
    CellPlan plan{std::move(layout)};
    resizeInParallel(plan.sites, plan.layout->cellCount);
    if (const int coarse = plan.layout->grids[0].coarser; coarse >= 0) {
        addSites(coarse, 0, level, tracer, visAreas, kept[coarse], plan);
        kept[coarse].restoreSites(coarse, 0, plan);
    }
    parallelFor(lattices.size(), [&](size_t area) {
        addSites(uint(area), uint(area), level, tracer, visAreas, kept[area], plan);
        if (const std::optional<Lattice>& lattice = lattices[area]) {
            findNeighbours(*lattice, plan.layout->grids[area], plan);
            describeEdgeParts(*lattice, plan.layout->grids[area], plan);
        }
        kept[area].restoreSites(uint(area), uint(area), plan);
    });
    return plan;
}

}  // namespace

bool mayHaveCellsIn(const CellLayout& layout, const LsaoGrid& grid, const Box& box) {
    constexpr float kMaxBricksSearched = 512;
    const CellSampler cells{layout, {}};
    const vec3 first = max(floor(cells.lsaoGridPosition(grid, box.min) / float(kLsaoBrickSide)), 0.0f);
    const vec3 last =
        min(floor((cells.lsaoGridPosition(grid, box.max) + 1.0f) / float(kLsaoBrickSide)), vec3{grid.bricks} - 1.0f);
    const vec3 size = max(last - first + 1.0f, 0.0f);
    const float count = size.x * size.y * size.z;
    if (count > kMaxBricksSearched) return true;
    for (int i = 0; i < int(count); ++i) {
        const ivec3 sides{size};
        const auto brick =
            brickAt(grid, ivec3{first} + ivec3{i % sides.x, i / sides.x % sides.y, i / (sides.x * sides.y)});
        if (brick && cellCountOf(layout.bricks[*brick]) > 0) return true;
    }
    return false;
}

CellPlan planOf(std::shared_ptr<const CellLayout> layout, const Level& level, const Tracer& tracer,
                const BakeSettings& settings) {
    std::vector<std::optional<Lattice>> lattices(settings.visAreas ? level.areas->names().size() : 1);
    std::vector<Screens> screens;
    if (settings.visAreas && settings.splitAtWalls) screens = findScreens(*layout, tracer);
    parallelFor(screens.size(), [&](size_t area) {
        const LsaoGrid& grid = layout->grids[area];
        std::vector<uint64_t> masks(brickCountOf(grid));
        std::ranges::transform(std::span{layout->bricks}.subspan(grid.bricks.w, masks.size()), masks.begin(), maskOf);
        lattices[area].emplace(level, tracer, AreaId(area), frameOf(grid), grid.bricks, std::move(masks),
                               std::move(screens[area]));
    });
    const std::vector<KeptBricks> none(layout->grids.size());
    return describeCells(std::move(layout), level, tracer, settings.visAreas, lattices, none);
}

CellPlan planCells(const Level& level, const Tracer& tracer, const BakeSettings& settings, const EarlierPlan* earlier) {
    const AreaMap& map = *level.areas;
    auto patches = patchesByArea(level, settings.visAreas);
    std::vector<std::vector<const Polyhedron*>> shapes(map.names().size());
    for (const AreaPart& part : map.parts()) shapes[size_t(part.area)].push_back(&part.shape);
    for (const Portal& portal : map.portals())
        for (const Polyhedron& part : portal.parts)
            for (const AreaId area : {portal.back, portal.front}) shapes[size_t(area)].push_back(&part);

    const std::vector<std::vector<vec3>> sources = findSourcePoints(level);
    const std::vector<float> sizes = settings.cellSize == kAuto ? automaticCellSizes(patches, sources, tracer)
                                                                : std::vector<float>(patches.size(), settings.cellSize);
    const float outdoorSize = sizes[0];
    patches[0] = withoutOpenGround(std::move(patches[0]), level, tracer, outdoorSize);
    std::vector<CellSet> sets(patches.size());
    parallelFor(sets.size(), [&](size_t area) {
        float size = level.cellSizes[area].value_or(sizes[area]);
        if (settings.maxAreaCells > 0)
            size = std::max(size, cellSizeForCount(settings.maxAreaCells, patches[area], shapes[area]));
        if (area == 0)
            sets[area] = exteriorCells(level, patches[0], size, settings.visAreas);
        else if (const LsaoGrid* same = earlier ? earlier->unchangedGridOf(AreaId(area), size) : nullptr)
            sets[area] = storedCells(*earlier->plan.layout, *same);
        else
            sets[area] = interiorCells(level, AreaId(area), patches[area], shapes[area], size);
    });
    patches = {};
    double count = 0;
    std::vector<std::pair<float, uint>> bySize;
    for (const CellSet& set : sets) {
        for (const uint64_t mask : set.masks) count += std::popcount(mask);
        bySize.emplace_back(set.frame.cellSize, uint(bySize.size()));
    }
    if (count > kMaxCells) refuseCellSize(level, outdoorSize);
    std::ranges::sort(bySize);

    std::vector<std::optional<Lattice>> lattices(sets.size());
    std::vector<std::vector<BrickParts>> splits(sets.size());
    std::vector<Screens> screens(sets.size());
    std::vector<KeptBricks> kept(map.names().size() + 1);
    parallelFor(settings.visAreas && settings.splitAtWalls ? sets.size() : 0, [&](size_t area) {
        const CellSet& set = sets[area];
        screens[area] = extendLedges(tracer, AreaId(area), set.frame, sources[area]);
        if (earlier) kept[area] = {*earlier, uint(area), set.frame, set.bricks, set.masks, screens[area]};
        if (!kept[area].hasAll()) {
            const Lattice& lattice = lattices[area].emplace(level, tracer, AreaId(area), set.frame, set.bricks,
                                                            kept[area].neededOf(set.masks), screens[area]);
            splits[area] = splitAtWalls(lattice);
            addEdgeParts(lattice, tracer, splits[area]);
        }
        kept[area].restoreParts(splits[area]);
    });

    CellLayout layout;
    const auto coarse = uint(map.names().size());
    const CellSet coarseSet = coarseCells(level, sets[0].frame.cellSize, count);
    if (earlier && settings.visAreas)
        kept[coarse] = {*earlier, coarse, coarseSet.frame, coarseSet.bricks, coarseSet.masks, {}};
    layout.grids.resize(coarse + 1);
    for (const auto& [size, area] : bySize) {
        if (area == 0) addGrid(coarseSet, {}, coarse, layout);
        addGrid(sets[area], splits[area], area, layout);
    }
    addSplits(std::move(splits), std::views::values(bySize), layout);
    layout.grids[0].coarser = int(coarse);
    layout.grids[0].outdoors = 1;
    layout.grids[0].belowHorizon = settings.belowHorizon;
    if (!settings.visAreas) std::fill_n(layout.grids.begin(), coarse, LsaoGrid{layout.grids[0]});
    for (const Portal& portal : map.portals()) layout.portals.push_back(blendingOf(portal));

    CellPlan plan = describeCells(std::make_shared<CellLayout>(std::move(layout)), level, tracer, settings.visAreas,
                                  lattices, kept);
    plan.screens = std::move(screens);
    return plan;
}

}  // namespace lt
