#include "bake/gpu/gpu_level.h"

namespace lt {
namespace {

GpuLevel::SiteBounds boundsOfSites(std::span<const CellSite> sites) {
    const auto add = [&](size_t i, std::vector<GpuLevel::SiteBounds>& blocks) {
        GpuLevel::SiteBounds& bounds = blocks.empty() ? blocks.emplace_back() : blocks.back();
        Box& centres = isCoarse(sites[i]) ? bounds.coarse : bounds.fine;
        centres.add(sites[i].centre);
        bounds.all.add(Box{sites[i].centre, sites[i].centre}.grown(sites[i].size));
    };
    GpuLevel::SiteBounds whole;
    for (const auto& [fine, coarse, all] : parallelCollect<GpuLevel::SiteBounds>(sites.size(), 1 << 14, add)) {
        whole.fine.add(fine);
        whole.coarse.add(coarse);
        whole.all.add(all);
    }
    return whole;
}

/// The exterior's, which most facets face; but no facet may span too many of the finest pixels. The coarse cells get
/// pixels of their own if they cover far more ground than the others.
FinePixels finePixelsOf(const CellPlan& plan, const GpuLevel::SiteBounds& bounds) {
    const std::vector<LsaoGrid>& grids = plan.layout->grids;
    const float size = std::min(grids[0].cellSize, 8 * std::ranges::min(grids, {}, &LsaoGrid::cellSize).cellSize);
    if (!bounds.fine.empty() && length(bounds.coarse.size()) < 3 * length(bounds.fine.size()) + 100) return {size};
    return {size, bounds.fine, grids.back().cellSize};
}

}  // namespace

GpuLevel::GpuLevel(const Level& level, const CellPlan& plan, bool visAreas, GpuLevel* earlier)
    : madeFromScene{level.scene},
      madeFromLayout{plan.layout},
      siteBounds{earlier && earlier->madeFromLayout.lock() == plan.layout ? earlier->siteBounds
                                                                          : boundsOfSites(plan.sites)},
      pixels{finePixelsOf(plan, siteBounds)},
      reach{siteBounds.all},
      facets{level, pixels, visAreas, earlier ? &earlier->facets : nullptr} {
    reach.add(level.bounds);
    reach = reach.grown(1);
    if (earlier) {
        layout = std::move(earlier->layout);
        sites = std::move(earlier->sites);
        if (facets.hasKeptSurfaces) hierarchy = std::move(earlier->hierarchy);
        hierarchy.isCurrent = false;
    }
    if (earlier && earlier->madeFromLayout.lock() == plan.layout) return;
    layout.assign(*plan.layout);
    sites.assign("the cells' sites", plan.sites);
}

GpuLevel& gpuLevelFor(const GeneratorInput& input, BakeMemory& memory) {
    std::shared_ptr<GpuLevel>& kept = memory.level;
    if (kept && kept->madeFromScene.lock() == input.level.scene && kept->madeFromLayout.lock() == input.plan.layout)
        return *kept;
    const std::shared_ptr<GpuLevel> earlier = std::move(kept);  // it is of no more use, even if this fails
    kept = std::make_shared<GpuLevel>(input.level, input.wholePlan(), input.settings.visAreas, earlier.get());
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
