#pragma once

#include "bake/bake_memory.h"
#include "bake/cells/gpu_cells.h"
#include "bake/generator.h"
#include "bake/gpu/gpu_facets.h"
#include "level/bounds.h"

namespace lt {

/// What is the same in every run of a bake, on the GPU.
struct GpuLevel {
    /// `earlier` is as for GpuFacets.
    GpuLevel(const Level& level, const CellPlan& plan, bool visAreas, GpuFacets* earlier);

    std::weak_ptr<const Scene> madeFromScene;
    std::weak_ptr<const CellLayout> madeFromLayout;
    FinePixels pixels;
    Box reach;  ///< of all that a list or a sample may touch
    GpuFacets facets;
    GpuLayout layout;
    gl::Buffer sites;
    /// For rays, once any are traced: the hierarchy of the facets, and the shadow that each casts.
    gl::Buffer bvh, shadows;
};

/// That in the memory, which is made anew if it is of another level or other cells.
GpuLevel& gpuLevelFor(const GeneratorInput& input, BakeMemory& memory);

/// The tables of a run's door terms; none if it has none.
class GpuTerms {
public:
    explicit GpuTerms(const TermPlan* terms);

    void bind() const;

private:
    gl::Buffer starts_, cells_, portalMasks_;
};

/// Whether the driver has the storage buffers for every kind of kernel.
bool hasAllSlots();

/// The lines that go before a kernel's own. Throws MachineError if the driver has too few storage buffers for them.
std::string kernelDefines(bool inColor, bool hasTerms);

inline bool isCoarse(const CellSite& site) {
    return site.grid != site.area;
}

}  // namespace lt
