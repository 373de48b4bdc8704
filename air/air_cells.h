#pragma once

#include "air/walls.h"
#include "base/progress.h"
#include "base/table.h"
#include "geometry/plane_tree.h"

namespace lt {

/// A narrower gap is a joint between two pieces, and no air passes it.
constexpr float kMinGapWidth = 0.0006f;
/// Clearance is measured no further.
constexpr float kMaxClearance = 6;

/// A convex piece of space that no wall crosses.
struct AirCell {
    vec3 centre{0};
    float volume = 0;
    float clearance = 0;  ///< from its centre to the nearest wall
    float leeway = 0;     ///< the same, but that props do not count
    /// Square metres of its boundary that are walls' fronts and backs, and the sum of those backs' area normals.
    float fronts = 0;
    float backs = 0;
    vec3 backNormal{0};
    float reverses = 0;     ///< the part of `fronts` that is the far side of double-sided walls, by their winding
    bool isSolid = false;   ///< then it has no links
    bool isAtEdge = false;  ///< of the map, which is in the open
};

/// A polygon through which two cells meet.
struct AirLink {
    std::array<uint, 2> cells;  ///< the polygon faces the second
    vec3 point;                 ///< its middle
    float clearance;            ///< from there to the nearest wall; 0 if the polygon is glass
    float leeway;               ///< the same, but that props do not count
    float area;
    uint firstCorner : 27;
    uint cornerCount : 5;

    bool isGlass() const { return clearance == 0; }
    uint other(uint cell) const { return cells[0] + cells[1] - cell; }
};

struct CutBatch;

/// All of a level's space, cut into convex cells along its walls.
struct AirCells {
    /// Throws Cancelled if `progress` says so.
    AirCells(const Walls& walls, const Progress& progress);

    uint cellAt(vec3 point) const { return uint(tree.at(point)); }
    /// `link` is one of `links`.
    std::span<const vec3> polygonOf(const AirLink& link) const;
    std::span<const uint> linksOf(size_t cell) const {
        return {cellLinks_.data() + firstLinks_[cell], firstLinks_[cell + 1] - firstLinks_[cell]};
    }

    PlaneTree tree;
    mat3 axes{1};  ///< its upper planes are square to these
    Table<AirCell> cells;
    Table<AirLink> links;

private:
    void takeCells(std::vector<CutBatch>& batches, size_t divisions);
    void takeLinks(std::vector<CutBatch>& batches);
    void listLinksByCell();

    /// The links' corners are most of the map, so they stay in the lists in which they were made.
    std::vector<std::vector<vec3>> cornerLists_;
    std::vector<uint> firstLinksOfLists_;
    std::vector<uint> firstLinks_;  ///< by cell, into `cellLinks_`
    Table<uint> cellLinks_;
};

}  // namespace lt
