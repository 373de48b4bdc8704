#include "bake/cell_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <bit>

#include "bake/grid_frame.h"
#include "base/error.h"
#include "base/parallel.h"

namespace lt {
namespace {

constexpr double kMaxCells = 48e6;
constexpr double kMaxBricks = 64e6;
constexpr float kTallestCoveredAir = 6;  ///< metres; an untagged room up to this high has fine cells throughout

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
    bool has(ivec3 cell) const { return (masks[brickOf(cell)] & bitOf(cell)) != 0; }
    void mark(ivec3 cell) { std::atomic_ref{masks[brickOf(cell)]}.fetch_or(bitOf(cell), std::memory_order_relaxed); }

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

private:
    size_t brickOf(ivec3 cell) const {
        return (size_t(cell.z >> 2) * bricks.y + (cell.y >> 2)) * bricks.x + (cell.x >> 2);
    }
    static uint64_t bitOf(ivec3 cell) { return uint64_t{1} << ((cell.x & 3) | (cell.y & 3) << 2 | (cell.z & 3) << 4); }
};

/// For each area, the patches that read its cells.
std::vector<std::vector<Triangle>> patchesByArea(const Level& level, bool visAreas) {
    std::vector<std::vector<Triangle>> patches(visAreas ? level.areas->names().size() : 1);
    for (const Surface& surface : level.surfaces) {
        for (int side = 0; side < surface.sideCount(); ++side) {
            level.forEachPatch(surface, side, [&](const Triangle& patch, Place place) {
                patches[visAreas ? size_t(place.area) : 0].push_back(patch);
                if (!visAreas || place.portal == kNoPortal) return;
                const Portal& portal = level.areas->portals()[place.portal];
                patches[size_t(place.area == portal.front ? portal.back : portal.front)].push_back(patch);
            });
        }
    }
    return patches;
}

Box boundsInCells(const GridFrame& frame, std::span<const Triangle> triangles) {
    Box box;
    for (const Triangle& triangle : triangles)
        for (const vec3 corner : triangle.corners) box.add(frame.toCells(corner));
    return box;
}

/// Near its surfaces, and throughout its volumes and portals.
CellSet interiorCells(const Level& level, std::span<const Triangle> patches,
                      const std::vector<const Polyhedron*>& shapes, float cellSize) {
    const GridFrame frame = fitGrid(patches, cellSize, false);
    Box box = boundsInCells(frame, patches);
    for (const Polyhedron* shape : shapes) box.add(boundsInCells(frame, shape->triangles()));
    if (const dvec3 size{box.size()}; size.x * size.y * size.z > 4 * kMaxCells) refuse(level, cellSize);
    CellSet cells{frame, box, level};
    for (const Triangle& patch : patches) cells.markAround(patch, 0);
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
                const bool covered = below >= 0 && float(cell.y - below) * cellSize <= kTallestCoveredAir;
                for (ivec3 between{cell.x, below + 1, cell.z}; covered && between.y < cell.y; ++between.y)
                    if (!visAreas || level.areas->placeAt(cells.frame.toWorld(between)).area == AreaId::Exterior)
                        cells.mark(between);
                below = cell.y;
            }
        });
    });
    return cells;
}

/// All over the level, for what moves through open air.
CellSet coarseCells(const Level& level, float fineSize) {
    constexpr float kMostCells = 200000;
    const vec3 size = level.bounds.size() + 8 * fineSize;
    const GridFrame frame{.cellSize = std::max(4 * fineSize, std::cbrt(size.x * size.y * size.z / kMostCells))};
    const Box box{frame.toCells(level.bounds.min), frame.toCells(level.bounds.max)};
    CellSet cells{frame, box, level};
    cells.forEachIn(floor(cells.frame.toCells(level.bounds.min)),
                    floor(cells.frame.toCells(level.bounds.max)) + vec3{1, 2, 1},
                    [&](ivec3 cell) { cells.mark(cell); });
    return cells;
}

uint findOwnAir(const AreaMap& map, const CellSite& site, const mat3& axes) {
    constexpr uint kAllParts = (1u << 27) - 1;
    const float radius = 0.87f * site.size;
    const Box around = Box{site.centre, site.centre}.grown(radius);
    const bool nearBorder = map.portalTree().any(around) || map.partTree().any(around, [&](uint i) {
        return std::abs(map.parts()[i].shape.nearestFace(site.centre).height) < radius + 1.1f * kGrowth;
    });
    if (!nearBorder) return map.placeAt(site.centre).area == AreaId(site.area) ? kAllOwnAir | kAllParts : kAllOwnAir;
    uint mask = 0;
    for (int i = 0; i < 27; ++i) {
        const ivec3 part{i % 3, i / 3 % 3, i / 9};
        if (map.placeAt(site.centre + axes * vec3{part - 1} * (site.size / 3)).area == AreaId(site.area))
            mask |= 1u << i;
    }
    return mask;
}

/// The air under the level's lowest surface looks up at that surface's underside. No floor should read that, or open
/// ground on a sheet or a thin slab would not be 1.
float findGround(const Tracer& tracer, const CellSite& site) {
    float ground = kNoGround;
    for (const vec2 offset : {vec2{0}, vec2{-0.5f, -0.5f}, vec2{0.5f, -0.5f}, vec2{-0.5f, 0.5f}, vec2{0.5f, 0.5f}}) {
        const vec3 below{site.centre.x + offset.x * site.size, tracer.level().bounds.min.y - 1,
                         site.centre.z + offset.y * site.size};
        const Sight sight = tracer.look(below, {0, 1, 0});
        const bool inReach = std::abs(sight.point.y - site.centre.y) < (offset == vec2{0} ? 1.0f : 1.5f) * site.size;
        if (sight.kind != Sight::Kind::Sky && sight.normal.y < -0.5f && inReach)
            ground = std::max(ground, sight.point.y);
    }
    return ground;
}

void addGrid(const CellSet& cells, uint grid, uint area, CellLayout& layout, std::vector<CellSite>& sites) {
    const GridFrame& frame = cells.frame;
    const auto axis = [&](int i) { return vec4{frame.axes[i], -frame.offset[i]}; };
    layout.grids[grid] = {axis(0), axis(1), axis(2), ivec4{cells.bricks, layout.bricks.size()}, frame.cellSize, -1};
    for (size_t b = 0; b < cells.masks.size(); ++b) {
        layout.bricks.push_back({uint(cells.masks[b]), uint(cells.masks[b] >> 32), uint(sites.size())});
        const size_t row = b / cells.bricks.x;
        const ivec3 corner = ivec3{b % cells.bricks.x, row % cells.bricks.y, row / cells.bricks.y} * kLsaoBrickSide;
        for (uint64_t left = cells.masks[b]; left != 0; left &= left - 1) {
            const int bit = std::countr_zero(left);
            sites.push_back({frame.toWorld(corner + ivec3{bit & 3, bit >> 2 & 3, bit >> 4}), grid, area, ~0u, kNoGround,
                             frame.cellSize});
        }
    }
}

}  // namespace

CellPlan planCells(const Tracer& tracer, const BakeSettings& settings) {
    const Level& level = tracer.level();
    const AreaMap& map = *level.areas;
    const auto patches = patchesByArea(level, settings.visAreas);
    std::vector<std::vector<const Polyhedron*>> shapes(map.names().size());
    for (const AreaPart& part : map.parts()) shapes[size_t(part.area)].push_back(&part.shape);
    for (const Portal& portal : map.portals())
        for (const Polyhedron& part : portal.parts)
            for (const AreaId area : {portal.back, portal.front}) shapes[size_t(area)].push_back(&part);

    std::vector<CellSet> sets(patches.size());
    parallelFor(sets.size(), [&](size_t area) {
        const float size = level.cellSizes[area].value_or(settings.cellSize);
        sets[area] = area == 0 ? exteriorCells(level, patches[0], size, settings.visAreas)
                               : interiorCells(level, patches[area], shapes[area], size);
    });
    double count = 0;
    std::vector<std::pair<float, uint>> bySize;
    for (const CellSet& set : sets) {
        for (const uint64_t mask : set.masks) count += std::popcount(mask);
        bySize.emplace_back(set.frame.cellSize, uint(bySize.size()));
    }
    if (count > kMaxCells) refuse(level, settings.cellSize);
    std::ranges::sort(bySize);

    CellLayout layout;
    CellPlan plan;
    const auto coarse = uint(map.names().size());
    layout.grids.resize(coarse + 1);
    for (const auto& [size, area] : bySize) {
        if (area == 0) addGrid(coarseCells(level, size), coarse, 0, layout, plan.sites);
        addGrid(sets[area], area, area, layout, plan.sites);
    }
    layout.grids[0].coarser = int(coarse);
    layout.grids[0].outdoors = 1;
    layout.grids[0].belowHorizon = settings.belowHorizon;
    if (!settings.visAreas) std::fill_n(layout.grids.begin(), coarse, LsaoGrid{layout.grids[0]});
    for (const Portal& portal : map.portals()) layout.portals.push_back(blendingOf(portal));
    layout.cellCount = uint(plan.sites.size());

    parallelFor(plan.sites.size(), [&](size_t i) {
        CellSite& site = plan.sites[i];
        if (settings.visAreas)
            site.ownAir = findOwnAir(map, site, site.area == 0 ? mat3{1} : sets[site.area].frame.axes);
        if (site.area == 0) site.ground = findGround(tracer, site);
    });
    plan.layout = std::make_shared<CellLayout>(std::move(layout));
    return plan;
}

}  // namespace lt
