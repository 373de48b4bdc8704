#pragma once

#include "bake/generator_choice.h"

namespace lt {

/// The steps that put one colour layer's light into cells: into the bake's own, or into their door terms.
class LayerRun {
public:
    /// Only the marked areas get light, and their `kept` cells get no lines. `floors` are for LineBudget. All the
    /// references must outlive it.
    LayerRun(const GeneratorInput& input, GeneratorChoice& choice, const std::vector<bool>& areas,
             std::vector<float> floors, const Progress& progress, const KeptCells& kept);

    /// The emitters' direct light in the air; empty if there are none.
    CellColors emitted(const EmitterTree& emitters);
    /// The lamps' direct light on the surfaces.
    CellColors direct(std::span<const PlacedLamp> lamps);
    /// What the surfaces reflect of those sources, over all bounces, and the sky's light.
    CellColors bounced(CellColors sources, const std::function<void(Generator&)>& afterPass = {});

private:
    LineBudget budget(LineSpeed speed) const;
    std::vector<uint> cellsBeside(const EmitterTree& emitters) const;

    const GeneratorInput& input_;
    GeneratorChoice& choice_;
    const std::vector<bool>& areas_;
    std::vector<float> floors_;
    const Progress& progress_;
    const KeptCells& kept_;
    std::vector<uint> cells_;
};

/// `b` may be empty.
CellColors sumOf(CellColors a, const CellColors& b);

}  // namespace lt
