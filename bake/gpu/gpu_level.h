#pragma once

#include "bake/bake_memory.h"
#include "bake/cells/gpu_cells.h"
#include "bake/generator.h"
#include "bake/gpu/gpu_facets.h"
#include "level/bounds.h"

namespace lt {

/// What rays need of the facets, once any are traced. The part for the surfaces outlasts an edit.
struct GpuHierarchy {
    gl::Buffer nodes;    ///< the root, then the surfaces', and then those of the portals' faces
    gl::Buffer shadows;  ///< the one that each facet casts
    uint firstPortalNode = 0;
    uvec2 surfaces{0};  ///< the root's words for them
    Fittings fittings;  ///< that the shadows go by
    bool isCurrent = false;
};

/// What is the same in every run of a bake, on the GPU.
struct GpuLevel {
    /// It takes the buffers of an `earlier` one, and writes only what differs.
    GpuLevel(const Level& level, const CellPlan& plan, bool visAreas, GpuLevel* earlier);

    /// Of the centres of the fine and of the coarse cells, and of all that the cells sample.
    struct SiteBounds {
        Box fine, coarse, all;
    };

    std::weak_ptr<const Scene> madeFromScene;
    std::weak_ptr<const CellLayout> madeFromLayout;
    SiteBounds siteBounds;
    FinePixels pixels;
    Box reach;  ///< of all that a list or a sample may touch
    GpuFacets facets;
    GpuLayout layout;
    gl::Buffer sites;
    GpuHierarchy hierarchy;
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

/// Those that gather.comp needs besides.
inline std::string paneDefines(const Level& level) {
    return level.geometry->panes.empty() ? "" : "#define PANES\n";
}

inline bool isCoarse(const CellSite& site) {
    return site.grid != site.area;
}

}  // namespace lt
