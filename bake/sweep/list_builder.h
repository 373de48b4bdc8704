#pragma once

#include <deque>
#include <functional>

#include "bake/bake_memory.h"
#include "bake/cells/gpu_cells.h"
#include "bake/gpu/gpu_facets.h"
#include "bake/lines.h"
#include "bake/sweep/run_culling.h"
#include "base/gl/program.h"
#include "base/settings.h"
#include "level/level.h"

namespace lt {

using std::exp2;
using std::log2;

#define SHARED inline
#include "bake/sweep/lists.glsl"
#undef SHARED

static_assert(sizeof(ListNode) == 16 && sizeof(ListTile) == 112);  // std430 strides

/// Projects a level into per-pixel linked lists, a batch of tiles at a time, within the memory budget.
class ListBuilder {
public:
    /// `reach` holds all that a list or a sample may touch. The facets must outlive it. For a colour layer or door
    /// terms, the caller binds the sources and the terms' tables.
    ListBuilder(const GpuFacets& facets, const Box& reach, const BakeSettings& settings, BakeMemory& memory,
                bool inColor = false, bool hasTerms = false);

    /// One tile for each line, that covers the box.
    std::deque<ListTile> tilesFor(const std::vector<Line>& lines, const Box& box, float pixelSize) const;

    using BatchJob = std::function<void(const std::vector<ListTile>&)>;

    /// Builds the lists of the tiles, as many at a time as fit, and calls `use` with each batch. A tile that does not
    /// fit alone is split. Surfaces are lit by `cellWords`, or are black if they are not `lit`.
    ///
    /// On a GPU it does not wait to learn whether a batch has overflowed. So the shaders that `use` runs must do
    /// nothing if the count of nodes has reached maxNodes(); those tiles come again later.
    ///
    /// With `want`, only those pixels get lists whose heads it changes from kNoList to 0.
    void build(std::deque<ListTile> queue, const GpuLayout& layout, const gl::Buffer& cellWords, bool lit,
               const BatchJob& use, const BatchJob& want = {});

    /// Binds the last batch's tiles, heads and nodes.
    void bind() const;
    uint maxNodes() const { return uint(nodes_.bytes() / sizeof(ListNode)); }
    size_t bytes() const { return heads_.bytes() + nodes_.bytes() + reflectors_.bytes(); }

    /// The last batch's list for one pixel, from its head.
    std::vector<ListNode> readList(const ListTile& tile, ivec2 pixel) const;

private:
    std::vector<ListTile> takeBatch(std::deque<ListTile>& queue);
    /// Whether most of the level lies beside the tile.
    bool isNarrow(const ListTile& tile) const;
    void rasterise(const std::vector<ListTile>& batch, const BatchJob& want);
    void shade(uint nodes, const GpuLayout& layout, const gl::Buffer& cellWords, bool lit);
    /// Learns the lists' density from the unchecked batches, and puts those that overflowed back. Gives the last one's
    /// nodes, if it fitted.
    std::optional<uint> check(std::deque<ListTile>& queue);

    struct Batch {
        std::vector<ListTile> tiles;
        uint maxNodes;
    };

    BakeSettings settings_;
    Box reach_;
    const GpuFacets& facets_;
    bool inColor_;
    bool hasTerms_;
    size_t maxHeads_;
    size_t maxNodes_;
    double nodesAPixel_ = 4;  ///< as last seen
    bool isDensityKnown_ = false;
    std::vector<Batch> unchecked_;
    gl::Program raster_{"bake/sweep/raster.comp"};
    std::optional<RunCulling> culling_;  ///< once a batch has been worth it
    gl::Program shade_;
    gl::Buffer reflectors_;  ///< by node, for door terms
    gl::Buffer tiles_;
    gl::Buffer counts_;  ///< of the unchecked batches' nodes
    gl::Buffer& heads_;
    gl::Buffer& nodes_;
};

}  // namespace lt
