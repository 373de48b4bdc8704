#include "bake/sweep/run_culling.h"

#include "bake/sweep/list_builder.h"

namespace lt {

RunCulling::RunCulling(const GpuFacets& facets)
    : runCount_{(facets.surfaceCount + facets.portalFaceCount + kFacetsARun - 1) / kFacetsARun},
      spheres_{"the runs' spheres", runCount_ * sizeof(vec4)} {
    const gl::Program bound{"bake/sweep/cull_runs.comp", "#define SPHERES\n"};
    facets.facets.bindStorage(kFacetSlot);
    spheres_.bindStorage(kRunSphereSlot);
    bound.set("runCount", runCount_);
    bound.set("facetCount", facets.surfaceCount + facets.portalFaceCount);
    bound.dispatchThreads(runCount_);
}

void RunCulling::cull(size_t tileCount) {
    const size_t masksARun = (tileCount + kTilesAMask - 1) / kTilesAMask;
    withAtLeast(masks_, "the runs' masks", masksARun * runCount_ * sizeof(uint)).bindStorage(kRunMaskSlot);
    spheres_.bindStorage(kRunSphereSlot);
    cull_.set("runCount", runCount_);
    cull_.set("tileCount", uint(tileCount));
    cull_.dispatchThreads(runCount_, masksARun);
}

}  // namespace lt
