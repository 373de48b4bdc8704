#include "bake/gpu/gpu_level.h"

namespace lt {
namespace {

Box reachOf(const Level& level, const CellPlan& plan) {
    Box box = boundsOver(plan.sites.size(), [&](size_t i) {
        return Box{plan.sites[i].centre, plan.sites[i].centre}.grown(plan.sites[i].size);
    });
    box.add(level.bounds);
    return box.grown(1);
}

/// The exterior's, which most facets face; but no facet may span too many of the finest pixels. The coarse cells get
/// pixels of their own if they cover far more ground than the others.
FinePixels finePixelsOf(const CellPlan& plan) {
    const std::vector<LsaoGrid>& grids = plan.layout->grids;
    const float size = std::min(grids[0].cellSize, 8 * std::ranges::min(grids, {}, &LsaoGrid::cellSize).cellSize);
    const auto boundsOfCells = [&](bool areCoarse) {
        return boundsOver(plan.sites.size(), [&](size_t i) {
            const CellSite& site = plan.sites[i];
            return isCoarse(site) == areCoarse ? Box{site.centre, site.centre} : Box{};
        });
    };
    const Box fine = boundsOfCells(false);
    if (!fine.empty() && length(boundsOfCells(true).size()) < 3 * length(fine.size()) + 100) return {size};
    return {size, fine, grids.back().cellSize};
}

}  // namespace

GpuLevel::GpuLevel(const Level& level, const CellPlan& plan, bool visAreas, GpuFacets* earlier)
    : madeFromScene{level.scene},
      madeFromLayout{plan.layout},
      pixels{finePixelsOf(plan)},
      reach{reachOf(level, plan)},
      facets{level, pixels, visAreas, earlier},
      layout{*plan.layout},
      sites{"the cells' sites", plan.sites} {}

GpuLevel& gpuLevelFor(const GeneratorInput& input, BakeMemory& memory) {
    std::shared_ptr<GpuLevel>& kept = memory.level;
    if (kept && kept->madeFromScene.lock() == input.level.scene && kept->madeFromLayout.lock() == input.plan.layout)
        return *kept;
    std::optional<GpuFacets> facets;
    if (kept) facets = std::move(kept->facets);
    kept.reset();  // or both would be held at once
    kept = std::make_shared<GpuLevel>(input.level, input.wholePlan(), input.settings.visAreas,
                                      facets ? &*facets : nullptr);
    return *kept;
}

GpuTerms::GpuTerms(const TermPlan* terms) {
    if (!terms) return;
    starts_ = {"each cell's first term", terms->termStarts};
    cells_ = {"the term cells' doors", terms->termCells};
    portalMasks_ = {"the portals' doors", terms->portalMasks};
}

void GpuTerms::bind() const {
    if (starts_.id() == 0) return;
    starts_.bindStorage(kTermStartSlot);
    cells_.bindStorage(kTermCellSlot);
    portalMasks_.bindStorage(kPortalMaskSlot);
}

bool hasAllSlots() {
    return uint(gl::limitOf(GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS)) >= kSlotCount;
}

std::string kernelDefines(bool inColor, bool hasTerms) {
    if (inColor || hasTerms)
        gl::requireLimit(GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS, hasTerms ? kSlotCount : kFacetColorSlot + 1,
                         "storage buffers in a compute shader");
    return std::string{inColor ? "#define COLOR\n" : ""} + (hasTerms ? "#define TERMS\n" : "");
}

}  // namespace lt
