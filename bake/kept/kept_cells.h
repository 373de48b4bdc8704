#pragma once

#include "bake/cells/host_cells.h"
#include "bake/kept/twins.h"
#include "lsao/bake.h"

namespace lt {

/// What a bake takes over from an earlier one.
struct KeptCells {
    Table<uint8_t> isKept;        ///< by cell; empty if none is
    std::vector<uint> cellWords;  ///< as Generator::cellWords() gives them, and 0 for the others

    bool has(size_t cell) const { return !isKept.empty() && isKept[cell] != 0; }
};

/// The light of an earlier bake, in the cells of a plan with other areas and portals.
class EarlierLight {
public:
    /// All three must outlive it.
    EarlierLight(const AreaMap& map, const CellPlan& plan, const Bake& earlier);

    /// The cells that no change to the areas and portals can reach. The earlier bake must be finished, and of the same
    /// surfaces and settings.
    KeptCells keptAmbient() const;
    /// The same for one of that bake's layers, or lamp groups, whose sources have not changed. `skyBeside`, times the
    /// ambient, is the light that hides a small change in it.
    KeptCells keptColors(const ColorLayer& layer, float skyBeside) const;

    /// Its colour layers, in the cells that lie where its own did. They stand in until they are baked again.
    std::array<std::shared_ptr<const ColorLayer>, 2> standInLayers() const;

private:
    /// By cell, whether it has a twin whose light the change leaves as it is. What is seen in an opening may change by
    /// `brightness`, as a multiple of the open sky's.
    Table<uint8_t> findUnreached(float brightness) const;
    /// The six colours of the twin of a brick's cell; none if it has no twin, or that is dark.
    std::span<const uint> colorsOfTwin(const ColorLayer& layer, size_t brick, uint cell) const;
    std::vector<uint> standInWordsOf(const ColorLayer& layer) const;

    const AreaMap& map_;
    const CellPlan& plan_;
    const Bake& earlier_;
    MapChange change_;
    Twins twins_;
    Table<uint8_t> isUnreached_;  ///< for the ambient
};

}  // namespace lt
