#pragma once

#include "air/meetings.h"

namespace lt {

/// Less glass than this, in square metres, is the edge of a pane.
constexpr float kMinGlassArea = 0.01f;

/// The box of a portal.
struct Opening {
    std::array<Owner, 2> between;  ///< its back and its front
    mat3 axes;                     ///< z runs through it
    Box box;                       ///< along the axes
    bool isGlazed = false;
};

/// Boxes that cover the glass among the meetings, and the gaps that are too wide to be cracks.
std::vector<Opening> findOpenings(const AirMap& map, const std::vector<Meeting>& meetings);

/// Axes with z square to the meetings, and x level or along their edges.
mat3 axesThrough(const AirCells& air, const std::vector<Meeting>& meetings, std::span<const uint> group);

}  // namespace lt
