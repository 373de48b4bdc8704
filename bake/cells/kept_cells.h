#pragma once

#include "bake/cells/host_cells.h"
#include "lsao/bake.h"

namespace lt {

/// What a bake takes over from an earlier one.
struct KeptCells {
    std::vector<uint8_t> isKept;  ///< by cell; empty if none is
    std::vector<uint> cellWords;  ///< as Generator::cellWords() gives them, and 0 for the others

    bool has(size_t cell) const { return !isKept.empty() && isKept[cell] != 0; }
};

/// For each of the plan's cells, its twin: the earlier bake's that lies just where it does, or kLsaoNoCell.
std::vector<uint> findTwins(const AreaMap& map, const CellPlan& plan, const Bake& earlier);

/// Keeps the cells that no change to the areas and portals can reach. The earlier bake must be finished, and of the
/// same surfaces and settings.
KeptCells keepCells(const AreaMap& map, const CellPlan& plan, const Bake& earlier, std::span<const uint> twins);

/// The same for one of that bake's layers, or lamp groups, whose sources have not changed. `skyBeside`, times the
/// ambient, is the light that hides a small change in it.
KeptCells keepColors(const AreaMap& map, const CellPlan& plan, const Bake& earlier, const ColorLayer& layer,
                     float skyBeside);

/// The earlier bake's colour layers, in the cells that lie where its own did. They stand in until they are baked again.
std::array<std::shared_ptr<const ColorLayer>, 2> carryLayersOver(const CellPlan& plan, const Bake& earlier,
                                                                 std::span<const uint> twins);

}  // namespace lt
