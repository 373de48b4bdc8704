#pragma once

#include "bake/cells/cell_plan.h"

namespace lt {

/// The most that one brick has.
constexpr size_t kMaxTerms = 16;
/// No exposure shows a term that is nowhere brighter.
constexpr float kFaintTerm = 1e-7f;

/// Finished light that is to be split by doors: the ambient, or a colour layer.
struct DoorLight {
    /// With all doors open: a bake's cell words, or a layer's CellColors.
    const std::vector<uint>& words;
    bool inColor = false;
    std::vector<AreaId> sourceAreas{AreaId::Exterior};

    /// A grey value is in all three channels.
    vec3 at(size_t face) const;
};

/// The terms that a second run of the schedule bakes. A cell whose light no door changes has none.
struct TermPlan {
#include "bake/doors/terms.glsl"

    const CellPlan* whole = nullptr;
    /// The same layout, with a site for each term cell.
    CellPlan plan;
    std::vector<uint> termStarts;  ///< by cell, and one more
    std::vector<TermCell> termCells;
    std::vector<std::vector<DoorSet>> brickTerms;  ///< by brick, in the order of each cell's terms
    std::vector<uvec2> portalMasks;                ///< by portal; 0 if it is no door
    std::vector<uvec2> doorMasks;
    /// What the surfaces reflect that read cells with no terms, as DoorLight::words.
    std::vector<uint> unsplit;

    bool empty() const { return termCells.empty(); }
    uvec2 maskOf(const DoorSet& doors) const {
        uvec2 mask{0};
        for (const uint16_t door : doors) mask |= doorMasks[door];
        return mask;
    }
};

/// It is empty, and takes no time, in a level with no doors. The plan must outlive it.
TermPlan planTerms(const Level& level, const CellPlan& plan, const DoorLight& light);

}  // namespace lt
