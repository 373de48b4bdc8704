#pragma once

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

    bool operator==(const FinePixels& other) const {
        return size == other.size && coarseSize == other.coarseSize && bounds.min == other.bounds.min &&
               bounds.max == other.bounds.max;
    }
};

/// A level's facets as the GPU has them, cut to a few pixels each: the surfaces', the panes' filters, and the panes'
/// parts that reflect.
class SmallFacets {
public:
    struct Piece {
        Facet facet;
        uint color = 0;
        const Surface* surface = nullptr;
    };
    using Visit = std::function<void(size_t index, const Piece&)>;

    /// The level must outlive it.
    SmallFacets(const Level& level, const FinePixels& pixels);

    size_t size() const { return starts_.back(); }
    /// On all cores.
    void forEach(const Visit& visit) const { forEach(0, starts_.size() - 1, visit); }
    /// The same, a few megabytes at a time. `begin(first, count)` comes before each run of them, and `end()` after it.
    void forEachInRuns(const std::function<void(size_t, size_t)>& begin, const Visit& visit,
                       const std::function<void()>& end) const;

private:
    Piece whole(size_t index) const;
    void forEach(size_t firstBlock, size_t lastBlock, const Visit& visit) const;

    const Level& level_;
    FinePixels pixels_;
    std::vector<size_t> reflectingPanes_;
    size_t wholeCount_ = 0;
    std::vector<size_t> starts_;  ///< where each block of facets starts once they are cut, and where the last one ends
};

/// Those of the portals' faces alone.
std::vector<Facet> smallPortalFaces(const Level& level, const FinePixels& pixels);

}  // namespace lt
