#pragma once

#include "bake/cells/cell_plan.h"
#include "bake/doors/zones.h"

namespace lt {

/// The bricks whose light doors may change. It starts beside the doors, and grows as far as their light turns out to
/// matter. A room is taken whole.
class AffectedBricks {
public:
    using Test = std::function<bool(uint brick)>;

    /// Bricks that are not `isLit` are never taken. The map and the plan must outlive it.
    AffectedBricks(const AreaMap& map, const CellPlan& plan, const Zones& zones, Test isLit);

    /// In the order in which they were taken.
    const std::vector<uint>& bricks() const { return bricks_; }
    void addCell(uint cell);
    /// Takes what lies next to the bricks that depend on doors. Says whether that was any.
    bool grow(const Test& dependsOnDoors);

private:
    void add(uint brick);
    void addGrid(uint grid);
    void addAt(AreaId area, vec3 point);
    /// Of the cells round a point.
    std::vector<uint> bricksAt(AreaId area, vec3 point) const;

    const AreaMap& map_;
    const CellPlan& plan_;
    Test isLit_;
    std::vector<uint> bricks_;
    std::vector<bool> hasBrick_, hasGrid_;
};

}  // namespace lt
