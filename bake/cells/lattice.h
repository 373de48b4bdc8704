#pragma once

#include "bake/parts/ledges.h"
#include "bake/parts/point_set.h"
#include "level/trace/tracer.h"
#include "level/zoning/grid_frame.h"

namespace lt {

/// Points in each of a grid's cells, and which of them see each other. It tells how the air hangs together there.
class Lattice {
public:
    /// Along a cell. The point (0, 0, 0) is the first of cell (0, 0, 0).
    static constexpr int kPoints = 4;

    /// `masks` are the bricks' cells. The `screens` count as walls too.
    Lattice(const Level& level, const Tracer& tracer, AreaId area, const GridFrame& placed, ivec3 size,
            std::vector<uint64_t> cellMasks, Screens screens = {});

    /// 8 x 8 x 8 of the points.
    struct Block {
        PointSet air;
        PointSet own;      ///< air that hangs together with the area's in its cell
        PointSet reading;  ///< that and the rest of the air in the area's portals, which reads its cells too
        std::array<PointSet, 3> open;  ///< those that see the next along each axis

        /// With the points that those see.
        PointSet grown(const PointSet& set) const;
        /// With all that those reach within `bounds`.
        PointSet flooded(PointSet set, const PointSet& bounds) const;
        /// Calls `visit(body)` for the air that hangs together within `bounds`, and has some of the `seeds`.
        void forEachBody(PointSet seeds, const PointSet& bounds, const auto& visit) const {
            while (!seeds.empty()) {
                const PointSet body = flooded(seeds.first(), bounds);
                seeds = seeds - body;
                visit(body);
            }
        }
    };
    Block blockAt(ivec3 firstPoint) const;

    /// In cells. It is a little off the round numbers at which people build.
    static vec3 positionOf(ivec3 point) {
        return (vec3{point} - 1.5f) / float(kPoints) + vec3{0.0031f, 0.0047f, 0.0039f};
    }

    /// The cell's number among the grid's, or kLsaoNoCell.
    uint indexOf(ivec3 cell) const;
    size_t cellCount() const { return cells_.size(); }
    ivec3 cornerOf(size_t brick) const { return cornerOfBrick(bricks, brick); }
    /// Calls `visit(cell)` for the set bits of a mask of that brick.
    void forEachCell(size_t brick, uint64_t mask, const auto& visit) const {
        forEachCellOf(mask, [&](ivec3 offset) { visit(cornerOf(brick) + offset); });
    }

    /// The first wall on the way of these `steps` from a point. Leaves and wires are none, and a bright blind is one.
    Hit wallAlong(ivec3 point, vec3 steps) const;
    const Screens& screens() const { return screens_; }
    /// The panes are numbered after the level's facets, and the screens after those.
    Triangle triangleAt(FacetId facet) const;
    /// The larger facets of sheets, which may have air behind them, near the space between a cell and the seven after
    /// it. They are in cells from the first, and their order depends on their corners alone.
    struct Sheets {
        std::vector<Triangle> facets;
        bool areAlone = true;  ///< no other wall comes between the points in and round that space
    };
    Sheets sheetsBetween(ivec3 first) const;
    /// Between two positions, in cells.
    bool isClear(vec3 from, vec3 to) const;

    GridFrame frame;
    ivec3 bricks;
    std::vector<uint64_t> masks;

private:
    /// A bit for each point, as a brick has one for each cell.
    struct Cell {
        uint64_t air = 0;
        uint64_t own = 0;
        uint64_t reading = 0;
        std::array<uint64_t, 3> open{};
    };

    Hit surfaceAlong(vec3 from, vec3 direction, float reach) const;
    Hit blindAlong(vec3 from, vec3 direction, float reach) const;
    /// Not where its ledge itself is.
    bool hasScreenAt(FacetId screen, vec3 point) const;
    void findWalls(size_t brick);
    void findOwnAir(ivec3 cell, AreaId area);

    const Level& level_;
    const Tracer& tracer_;
    Screens screens_;
    std::optional<RayCaster> screenCaster_;  ///< if there are any
    std::vector<uint> firstCells_;           ///< by brick
    std::vector<Cell> cells_;
};

}  // namespace lt
