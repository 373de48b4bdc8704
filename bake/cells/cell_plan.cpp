#include "bake/cells/cell_plan.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <ranges>
#include <utility>

#include "bake/cells/cell_sites.h"
#include "bake/cells/chosen_cells.h"
#include "bake/cells/kept_bricks.h"
#include "bake/parts/edge_parts.h"
#include "bake/parts/ledges.h"
#include "base/parallel.h"
#include "level/zoning/grid_frame.h"

namespace lt {
namespace {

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

/// `area` is the exterior for the coarse cells.
void addSites(const NewSites& sites, uint area, const Level& level, const Tracer& tracer, bool visAreas) {
    const LsaoGrid& grid = sites.grid;
    const auto index = uint(&grid - sites.layout.grids.data());
    const GridFrame frame = frameOf(grid);
    const CellSampler cells{sites.layout, {}};
    const ivec3 bricks{grid.bricks};
    parallelFor(size_t(bricks.x) * bricks.z, [&](size_t column) {
        std::optional<Ground> ground;
        for (ivec3 at{column % bricks.x, 0, column / bricks.x}; at.y < bricks.y; ++at.y) {
            const ivec3 corner = at * kLsaoBrickSide;
            const size_t number = (size_t(at.z) * bricks.y + at.y) * bricks.x + at.x;
            const uint64_t mask = sites.masks[number];
            if (mask == 0) continue;
            if (area == 0 && !ground) ground.emplace(level, tracer, frame, corner);
            uint next = sites.layout.bricks[grid.bricks.w + number].firstCell;
            for (uint64_t left = mask; left != 0; left &= left - 1) {
                const int bit = std::countr_zero(left);
                const ivec3 cell = corner + ivec3{bit & 3, bit >> 2 & 3, bit >> 4};
                CellSite& site = sites.all[next++];
                site = {frame.toWorld(cell), index, area, ~0u, kNoGround, frame.cellSize};
                if (visAreas) site.ownAir = findOwnAir(level, site, frame);
                if (ground) site.ground = ground->heightIn(cell, site);
                for (uint part = 1; cells.findPart(grid, cell, part) != kLsaoNoCell; ++part)
                    sites.all[cells.findPart(grid, cell, part)] = site;
            }
        }
    });
}

/// Whether an earlier plan of the same layout has just these.
bool areAsIn(const CellPlan& earlier, const NewSites& sites) {
    for (size_t brick = 0; brick < sites.masks.size(); ++brick) {
        if (sites.masks[brick] == 0) continue;
        for (const uint own : withCopies(sites.layout, uint(sites.grid.bricks.w + brick))) {
            const LsaoBrick& cells = sites.layout.bricks[own];
            if (std::memcmp(&sites.all[cells.firstCell], &earlier.sites[cells.firstCell],
                            cellCountOf(cells) * sizeof(CellSite)) != 0)
                return false;
        }
    }
    return true;
}

/// `lattices` are by area, where cells stop at walls. `kept` are by grid. An `earlier` plan has the same
/// layout, and stands for the result if it has the same sites too.
CellPlan describeCells(std::shared_ptr<const CellLayout> layout, const Level& level, const Tracer& tracer,
                       bool visAreas, const std::vector<std::optional<Lattice>>& lattices,
                       const std::vector<KeptBricks>& kept, const CellPlan* earlier) {
    std::vector<std::pair<uint, uint>> grids;  // each with its area
    grids.reserve(lattices.size() + 1);
    if (const int coarse = layout->grids[0].coarser; coarse >= 0) grids.emplace_back(coarse, 0);
    for (uint area = 0; area < lattices.size(); ++area) grids.emplace_back(area, area);

    Table<CellSite> all(layout->cellCount);
    std::atomic<bool> areAsBefore = earlier != nullptr;
    parallelFor(grids.size(), [&](size_t i) {
        const auto [index, area] = grids[i];
        if (kept[index].hasAll()) return;
        const LsaoGrid& grid = layout->grids[index];
        const NewSites sites{*layout, grid, kept[index].othersOf(storedCells(*layout, grid).masks), all};
        addSites(sites, area, level, tracer, visAreas);
        if (const std::optional<Lattice>& lattice = lattices[area]; lattice && index == area) {
            findNeighbours(*lattice, sites);
            describeEdgeParts(*lattice, sites);
        }
        if (areAsBefore && !areAsIn(*earlier, sites)) areAsBefore = false;
    });
    if (earlier && areAsBefore) return {earlier->layout, earlier->sites};
    parallelFor(grids.size(), [&](size_t i) {
        const auto [index, area] = grids[i];
        kept[index].restoreSites(*layout, index, area, all);
    });
    return {std::move(layout), SharedList{std::move(all)}};
}

bool isSameLayout(const CellLayout& a, const CellLayout& b) {
    const auto areSame = [](const auto& p, const auto& q) {
        return areSameBytes(std::as_bytes(std::span{p}), std::as_bytes(std::span{q}));
    };
    return areSame(a.grids, b.grids) && areSame(a.portals, b.portals) && areSame(a.bricks, b.bricks) &&
           areSame(a.splits, b.splits);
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
        lattices[area].emplace(level, tracer, AreaId(area), frameOf(grid), grid.bricks,
                               storedCells(*layout, grid).masks, std::move(screens[area]));
    });
    const std::vector<KeptBricks> none(layout->grids.size());
    return describeCells(std::move(layout), level, tracer, settings.visAreas, lattices, none, nullptr);
}

CellPlan planCells(const Level& level, const Tracer& tracer, const BakeSettings& settings, const EarlierPlan* earlier) {
    const AreaMap& map = *level.areas;
    const std::vector<std::vector<vec3>> sources = findSourcePoints(level);
    ChosenCells chosen = chooseCells(level, tracer, settings, sources, earlier);
    const std::vector<CellSet>& sets = chosen.sets;
    double count = 0;
    std::vector<std::pair<float, uint>> bySize;
    for (const CellSet& set : sets) {
        for (const uint64_t mask : set.masks) count += std::popcount(mask);
        bySize.emplace_back(set.frame.cellSize, uint(bySize.size()));
    }
    if (count > kMaxCells) refuseCellSize(level, sets[0].frame.cellSize);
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
    if (earlier) layout.bricks.reserve(earlier->plan.layout->bricks.size() * 9 / 8);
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

    const CellPlan* alike = earlier && isSameLayout(*earlier->plan.layout, layout) ? &earlier->plan : nullptr;
    CellPlan plan = describeCells(std::make_shared<CellLayout>(std::move(layout)), level, tracer, settings.visAreas,
                                  lattices, kept, alike);
    plan.screens = std::move(screens);
    plan.surfaceAreas = std::move(chosen.surfaceAreas);
    plan.openGround = std::move(chosen.openGround);
    return plan;
}

}  // namespace lt
