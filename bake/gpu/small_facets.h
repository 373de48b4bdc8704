#pragma once

#include "base/gl/objects.h"
#include "base/parallel.h"
#include "level/level.h"

namespace lt {

#include "bake/gpu/pane_kinds.glsl"
#include "bake/gpu/slots.glsl"

/// The usual size of the sweep's pixels in a box, and their size outside it. Facets are cut to suit.
struct FinePixels {
    float size;
    Box bounds = kEverywhere;
    float coarseSize = 0;
};

/// A level's facets as the GPU has them, cut to a few pixels each: the surfaces', the panes' filters, the panes' parts
/// that reflect, and last the portals' faces.
class SmallFacets {
public:
    struct Piece {
        Facet facet;
        uint color = 0;
        const Surface* surface = nullptr;  ///< null for a portal's face
    };
    using Visit = std::function<void(size_t index, const Piece&)>;

    /// The level must outlive it.
    SmallFacets(const Level& level, const FinePixels& pixels, bool hasPortals);

    size_t size() const { return starts_.back(); }
    size_t portalFaceCount() const { return portalFaceCount_; }
    /// On all cores.
    void forEach(const Visit& visit) const { forEach(0, starts_.size() - 1, visit); }
    /// Fills the buffers a few megabytes at a time, so that the host never holds them all.
    void write(gl::Buffer& facets, gl::Buffer& colors) const;

private:
    Piece whole(size_t index) const;
    void forEach(size_t firstBlock, size_t lastBlock, const Visit& visit) const;

    const Level& level_;
    FinePixels pixels_;
    std::vector<size_t> reflectingPanes_;
    size_t wholeCount_ = 0;
    size_t portalFaceCount_ = 0;
    std::vector<size_t> starts_;  ///< where each block of facets starts once they are cut, and where the last one ends
};

struct GpuFacets {
    GpuFacets(const SmallFacets& small, const Level& level);

    uint surfaceCount;
    uint portalFaceCount;
    gl::Buffer facets, colors, cuts;
};

}  // namespace lt
