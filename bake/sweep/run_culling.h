#pragma once

#include "bake/gpu/gpu_facets.h"
#include "base/gl/program.h"

namespace lt {

/// Tells raster.comp which runs of facets each tile may touch. The cells that an edit reaches are a small part of a
/// large level, so their lines miss nearly all of it.
class RunCulling {
public:
    /// It takes the slot of the facets.
    explicit RunCulling(const GpuFacets& facets);

    uint runCount() const { return runCount_; }
    /// For the tiles that are bound. It binds their masks.
    void cull(size_t tileCount);

private:
    uint runCount_;
    gl::Program cull_{"bake/sweep/cull_runs.comp"};
    gl::Buffer spheres_, masks_;
};

}  // namespace lt
