#include "bake/cells/cell_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <map>
#include <numeric>
#include <ranges>
#include <utility>

#include "bake/cells/cell_sites.h"
#include "bake/cells/kept_bricks.h"
#include "bake/cells/open_ground.h"
#include "bake/parts/edge_parts.h"
#include "bake/parts/ledges.h"
#include "base/error.h"
#include "base/parallel.h"
#include "level/bounds.h"
#include "level/zoning/grid_frame.h"

namespace lt {
namespace {

constexpr float kUsualCellSize = 1;
constexpr double kMaxCells = 48e6;
constexpr double kMaxBricks = 64e6;
constexpr float kMaxCoveredHeight = 6;  ///< metres; an untagged room up to this high has fine cells throughout

[[noreturn]] void refuse(const Level& level, float cellSize) {
    throw InputError{
        level.scene->path,
        fmt::format("it is {:.0f} m across, which takes too many cells of {} m; raise bake.cellSize, or if "
                    "it is not in metres set scene.scale",
                    maxOf(level.bounds.size()), cellSize)};
}

/// The cells chosen for one grid. Marking is safe from many threads.
class CellSet {
public:
    CellSet() = default;
    /// With room for the cells round a box in the frame's cells.
    CellSet(const GridFrame& fitted, const Box& box, const Level& level) : frame{fitted} {
        if (box.empty()) return;
        const vec3 first = floor(box.min) - 2.0f;
        frame.offset += first * frame.cellSize;
        const dvec3 count = ceil((box.max - first + 3.0f) / float(kLsaoBrickSide));
        if (count.x * count.y * count.z > kMaxBricks) refuse(level, frame.cellSize);
        bricks = count;
        masks.resize(size_t(bricks.x) * bricks.y * bricks.z);
    }

    ivec3 size() const { return bricks * kLsaoBrickSide; }
    size_t brickOf(ivec3 cell) const {
        return (size_t(cell.z >> 2) * bricks.y + (cell.y >> 2)) * bricks.x + (cell.x >> 2);
    }
    bool has(ivec3 cell) const { return (masks[brickOf(cell)] & bitInBrick(cell)) != 0; }
    void mark(ivec3 cell) {
        std::atomic_ref{masks[brickOf(cell)]}.fetch_or(bitInBrick(cell), std::memory_order_relaxed);
    }

    void forEachIn(ivec3 first, ivec3 last, const auto& visit) const {
        first = max(first, 0);
        last = min(last, size() - 1);
        for (int z = first.z; z <= last.z; ++z)
            for (int y = first.y; y <= last.y; ++y)
                for (int x = first.x; x <= last.x; ++x) visit(ivec3{x, y, z});
    }

    /// Marks the cells that some point of the patch reads, also when pushed `push` cells along its normal.
    void markAround(const Triangle& patch, float push) {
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

    GridFrame frame;
    ivec3 bricks{0};
    std::vector<uint64_t> masks;
};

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

/// By area. Finer cells follow the light more closely. A small level can afford them, and its rooms are where it shows.
/// A large one may still afford them in the rooms with lit ledges, where a usual cell is too coarse to tell the air
/// over a cove from that under it. Where an emissive surface lights the ledge, the cells also hold its direct light,
/// whose edge needs finer ones still.
std::vector<float> automaticCellSizes(const std::vector<std::vector<Triangle>>& patches,
                                      const std::vector<std::vector<vec3>>& sources, const Tracer& tracer) {
    constexpr float kFineCellSize = 0.5f;
    constexpr float kFinestCellSize = 0.25f;
    constexpr double kMaxFineFaces = 24'000;  // cells' faces of surface, props too: a mansion at the fine size
    std::vector<float> sizes(patches.size(), kUsualCellSize);
    std::vector<uint> rooms(patches.size() - 1);
    std::iota(rooms.begin(), rooms.end(), 1);
    const auto giveIfAffordable = [&](float size) {
        double surface = 0;
        for (const uint room : rooms)
            for (const Triangle& patch : patches[room]) surface += patch.area();
        if (surface > kMaxFineFaces * size * size) return false;
        for (const uint room : rooms) sizes[room] = size;
        return true;
    };
    const auto keepThoseWithLedges = [&](const std::vector<std::vector<vec3>>& points) {
        std::erase_if(rooms, [&](uint room) {
            return extendLedges(tracer, AreaId(room), {.cellSize = kFineCellSize}, points[room]).facets.empty();
        });
    };
    if (!giveIfAffordable(kFineCellSize)) {
        keepThoseWithLedges(sources);
        giveIfAffordable(kFineCellSize);
    }
    keepThoseWithLedges(findGlowPoints(tracer.level()));
    giveIfAffordable(kFinestCellSize);
    return sizes;
}

/// The size at which an area has about `count` cells: a layer on each side of its surfaces, and some throughout.
float cellSizeForCount(int count, std::span<const Triangle> patches, const std::vector<const Polyhedron*>& shapes) {
    constexpr float kMaxCellSize = 8;
    double surface = 0;
    double volume = 0;
    for (const Triangle& patch : patches) surface += patch.area();
    for (const Polyhedron* shape : shapes) volume += shape->volume();
    return std::min(float(std::max(std::sqrt(2 * surface / count), std::cbrt(volume / count))), kMaxCellSize);
}

Box boundsInCells(const GridFrame& frame, std::span<const Triangle> triangles) {
    return boundsOver(triangles.size(), [&](size_t i) {
        const Triangle& t = triangles[i];
        return Triangle{{frame.toCells(t[0]), frame.toCells(t[1]), frame.toCells(t[2])}}.bounds();
    });
}

/// Near its surfaces, and throughout its air, its volumes and its portals.
CellSet interiorCells(const Level& level, AreaId area, std::span<const Triangle> patches,
                      const std::vector<const Polyhedron*>& shapes, float cellSize) {
    const GridFrame frame = fitGrid(patches, cellSize, false);
    Box box = boundsInCells(frame, patches);
    for (const Polyhedron* shape : shapes) box.add(boundsInCells(frame, shape->triangles()));
    if (const dvec3 size{box.size()}; size.x * size.y * size.z > 4 * kMaxCells) refuse(level, cellSize);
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

/// Near its surfaces, and in the air between a floor and what covers it.
CellSet exteriorCells(const Level& level, std::span<const Triangle> patches, float cellSize, bool visAreas) {
    double area = 0;
    for (const Triangle& patch : patches) area += patch.area();
    if (area / (cellSize * cellSize) > 2 * kMaxCells) refuse(level, cellSize);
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

/// All over the level, for open ground and for what moves through open air. They cost a fraction of the fine cells.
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
    if (count > kMaxCells) refuse(level, outdoorSize);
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
