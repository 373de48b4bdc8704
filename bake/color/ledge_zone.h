#pragma once

#include "bake/generator.h"

namespace lt {

/// The cells round the lit ledges of some areas, and the surfaces that read them.
class LedgeZone {
public:
    /// A small piece of a surface.
    struct Patch {
        Triangle triangle;
        AreaId area;
        float weight;  ///< the surface that it stands for, in faces of a cell
        /// The faces that its middle reads, as places in CellColors, with their weights.
        std::vector<std::pair<size_t, float>> faces;
    };

    LedgeZone(const GeneratorInput& input, std::span<const AreaId> areas);

    const std::vector<Patch>& patches() const { return patches_; }
    /// Whether the cell is one of its own. The patches at its border read others too.
    bool holds(const CellSite& site) const;

private:
    void addPatches(const GeneratorInput& input, const Triangle& triangle, AreaId area,
                    std::vector<Patch>& patches) const;

    std::vector<std::pair<AreaId, Box>> centres_;  ///< boxes round its cells' centres
    BoxTree readers_;                              ///< of those boxes, grown to where the cells are read
    std::vector<Patch> patches_;
};

}  // namespace lt
