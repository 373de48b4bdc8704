#include "bake/cells/cell_plan.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <utility>

#include "bake/cells/cell_sites.h"
#include "bake/cells/chosen_cells.h"
#include "bake/cells/layout_writer.h"
#include "bake/parts/edge_parts.h"
#include "bake/parts/ledges.h"
#include "base/parallel.h"
#include "level/zoning/grid_frame.h"

namespace lt {
namespace {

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
            forEachCellOf(mask, [&](ivec3 offset) {
                const ivec3 cell = corner + offset;
                CellSite& site = sites.all[next++];
                site = {frame.toWorld(cell), index, area, ~0u, kNoGround, frame.cellSize};
                if (visAreas) site.ownAir = findOwnAir(level, site, frame);
                if (ground) site.ground = ground->heightIn(cell, site);
                for (uint part = 1; cells.findPart(grid, cell, part) != kLsaoNoCell; ++part)
                    sites.all[cells.findPart(grid, cell, part)] = site;
            });
        }
    });
}

/// Whether an earlier plan of the same layout has just these.
bool hasSites(const CellPlan& earlier, const NewSites& sites) {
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

/// `lattices` are by area, where cells stop at walls. `cells` are by grid. An `earlier` plan has the same
/// layout, and stands for the result if it has the same sites too.
CellPlan describeCells(std::shared_ptr<const CellLayout> layout, const Level& level, const Tracer& tracer,
                       bool visAreas, const std::vector<std::optional<Lattice>>& lattices,
                       std::span<const GridCells> cells, const CellPlan* earlier) {
    std::vector<std::pair<uint, uint>> grids;  // each with its area
    grids.reserve(lattices.size() + 1);
    if (const int coarse = layout->grids[0].coarser; coarse >= 0) grids.emplace_back(coarse, 0);
    for (uint area = 0; area < lattices.size(); ++area) grids.emplace_back(area, area);

    Table<CellSite> all(layout->cellCount);
    std::atomic<bool> areAsBefore = earlier != nullptr;
    parallelFor(grids.size(), [&](size_t i) {
        const auto [index, area] = grids[i];
        const KeptBricks& kept = cells[index].kept;
        if (kept.hasAll()) return;
        const LsaoGrid& grid = layout->grids[index];
        const NewSites sites{*layout, grid, kept.othersOf(cells[index].cells.masks), all};
        addSites(sites, area, level, tracer, visAreas);
        if (const std::optional<Lattice>& lattice = lattices[area]; lattice && index == area) {
            findNeighbours(*lattice, sites);
            describeEdgeParts(*lattice, sites);
        }
        if (areAsBefore && !hasSites(*earlier, sites)) areAsBefore = false;
    });
    if (earlier && areAsBefore) return {std::move(layout), earlier->sites};
    // A layout stands for its sites too, wherever plans are compared.
    if (earlier)
        layout = std::make_shared<CellLayout>(CellLayout{layout->grids, copyOf(layout->bricks), copyOf(layout->splits),
                                                         layout->portals, layout->cellCount});
    parallelFor(grids.size(), [&](size_t i) {
        const auto [index, area] = grids[i];
        cells[index].kept.restoreSites(*layout, index, area, all);
    });
    return {std::move(layout), SharedList{std::move(all)}};
}

/// `grids` are the areas', and then the coarse cells'.
CellLayout layoutOf(std::span<GridCells> grids, const BakeSettings& settings) {
    const auto coarse = uint(grids.size() - 1);
    std::vector<uint> order(settings.visAreas ? coarse : 1);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](uint area) { return grids[area].cells.frame.cellSize; });
    order.insert(std::ranges::find(order, 0), coarse);
    CellLayout layout = writeLayout(grids, order);
    layout.grids[0].coarser = int(coarse);
    layout.grids[0].outdoors = 1;
    layout.grids[0].belowHorizon = settings.belowHorizon;
    if (!settings.visAreas) std::fill_n(layout.grids.begin(), coarse, LsaoGrid{layout.grids[0]});
    return layout;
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
    std::vector<GridCells> grids(layout->grids.size());
    grids.back().cells = storedCells(*layout, layout->grids.back());
    parallelFor(lattices.size(), [&](size_t area) {
        const CellSet& set = grids[area].cells = storedCells(*layout, layout->grids[area]);
        if (!screens.empty())
            lattices[area].emplace(level, tracer, AreaId(area), set.frame, set.bricks, set.masks,
                                   std::move(screens[area]));
    });
    return describeCells(std::move(layout), level, tracer, settings.visAreas, lattices, grids, nullptr);
}

CellPlan planCells(const Level& level, const Tracer& tracer, const BakeSettings& settings, const EarlierPlan* earlier) {
    const AreaMap& map = *level.areas;
    const std::vector<std::vector<vec3>> sources = findSourcePoints(level);
    ChosenCells chosen = chooseCells(level, tracer, settings, sources, earlier);
    const size_t areas = chosen.sets.size();
    double count = 0;
    for (const CellSet& set : chosen.sets)
        for (const uint64_t mask : set.masks) count += std::popcount(mask);
    if (count > kMaxCells) refuseCellSize(level, chosen.sets[0].frame.cellSize);

    std::vector<GridCells> grids(map.names().size() + 1);
    GridCells& coarse = grids.back();
    coarse.cells = coarseCells(level, chosen.sets[0].frame.cellSize, count);
    if (earlier && settings.visAreas) coarse.kept = {*earlier, uint(grids.size() - 1), coarse.cells, {}};
    std::vector<std::optional<Lattice>> lattices(areas);
    std::vector<Screens> screens(areas);
    parallelFor(areas, [&](size_t area) {
        GridCells& grid = grids[area];
        const CellSet& set = grid.cells = std::move(chosen.sets[area]);
        if (!settings.visAreas || !settings.splitAtWalls) return;
        screens[area] = extendLedges(tracer, AreaId(area), set.frame, sources[area]);
        if (earlier) grid.kept = {*earlier, uint(area), set, screens[area]};
        if (grid.kept.hasAll()) return;
        const Lattice& lattice = lattices[area].emplace(level, tracer, AreaId(area), set.frame, set.bricks,
                                                        grid.kept.neededOf(set.masks), screens[area]);
        grid.parts = splitAtWalls(lattice);
        addEdgeParts(lattice, tracer, grid.parts);
    });

    std::vector<LsaoPortal> portals(map.portals().size());
    parallelFor(portals.size(), [&](size_t i) { portals[i] = blendingOf(map.portals()[i]); });
    const bool isAsBefore =
        earlier && haveSameBytes(portals, earlier->plan.layout->portals) && areAsIn(*earlier->plan.layout, grids);
    std::shared_ptr<const CellLayout> layout = isAsBefore ? earlier->plan.layout : nullptr;
    if (!layout) {
        const auto written = std::make_shared<CellLayout>(layoutOf(grids, settings));
        written->portals = std::move(portals);
        layout = written;
    }
    CellPlan plan = describeCells(std::move(layout), level, tracer, settings.visAreas, lattices, grids,
                                  isAsBefore ? &earlier->plan : nullptr);
    plan.screens = std::move(screens);
    plan.surfaceAreas = std::move(chosen.surfaceAreas);
    plan.openGround = std::move(chosen.openGround);
    return plan;
}

}  // namespace lt
