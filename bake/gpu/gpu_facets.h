#pragma once

#include "bake/gpu/small_facets.h"
#include "base/gl/objects.h"

namespace lt {

/// A level's SmallFacets on the GPU. Those of its surfaces belong to its geometry, so an edit only gives them new
/// sides.
class GpuFacets {
public:
    /// It takes the buffers of `earlier` ones, and keeps the surfaces in them if they fit.
    GpuFacets(const Level& level, const FinePixels& pixels, bool hasPortals, GpuFacets* earlier = nullptr);

    uint surfaceCount = 0;
    uint portalFaceCount = 0;
    bool hasKeptSurfaces = false;
    gl::Buffer facets, colors, cuts;

private:
    void writeSurfaces(const Level& level, size_t spare);
    void setSides(const Level& level);

    std::weak_ptr<const Geometry> geometry_;
    FinePixels pixels_;
    gl::Buffer surfaces_;  ///< the one that each facet is part of
    gl::Buffer sides_;     ///< by surface, after an edit
};

}  // namespace lt
