#pragma once

#include "bake/parts/ledges.h"
#include "base/settings.h"
#include "base/table.h"
#include "level/trace/tracer.h"

namespace lt {

#include "bake/cells/cell_state.glsl"

static_assert(sizeof(CellSite) == 48 && sizeof(CellReport) == 16);

/// The C++ build of site_parts.glsl.
struct SiteSampler : CellSampler {
    using CellSampler::CellSampler;

#include "bake/parts/site_parts.glsl"
};

/// A cell that lies wholly in another area is only there to be interpolated, and is filled from its neighbours.
inline bool mayHaveOwnAir(const CellSite& site) {
    return site.ownAir != kOneArea;
}

class OpenGround;

/// The cells that a level gets. A brick's cells follow each other, and so do the grids of one cell size.
struct CellPlan {
    std::shared_ptr<const CellLayout> layout;
    SharedTable<CellSite> sites;
    /// For the plan after an edit; only planCells() gives them. The first two are by area.
    std::vector<Screens> screens;
    std::vector<double> surfaceAreas;
    std::shared_ptr<const OpenGround> openGround;
};

struct EarlierPlan;

/// Whether a point of the box may read a cell of the grid, which has the world's axes. For a large box it may err
/// towards yes.
bool mayHaveCellsIn(const CellLayout& layout, const LsaoGrid& grid, const Box& box);

/// Throws InputError if the level would need too many cells. An `earlier` plan saves time, and the result shares
/// its layout and its sites if both are the same. Only the grid of a large exterior may differ from a fresh plan's,
/// as it stays where it was.
CellPlan planCells(const Level& level, const Tracer& tracer, const BakeSettings& settings,
                   const EarlierPlan* earlier = nullptr);

/// For the cells of a bake of the level, which may be a stored one.
CellPlan planOf(std::shared_ptr<const CellLayout> layout, const Level& level, const Tracer& tracer,
                const BakeSettings& settings);

}  // namespace lt
