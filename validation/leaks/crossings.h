#pragma once

#include "validation/leaks/checks.h"

namespace lt {

/// A clear line that leaves a room's own air, and its area, through no portal.
struct Crossing {
    vec3 point;      ///< where the area ends
    vec3 direction;  ///< out of the room
    vec3 inside;     ///< a point of the line in the room
    vec3 along;      ///< square to the direction: the edge that the line was aimed past, if any
    AreaId area;
    bool isSlanting;      ///< to the hole, so that it is a poor line to measure by
    bool isDeep = false;  ///< it was found far from the faces of its volume, by the surfaces at its two ends
};

/// Tries lines through every volume's faces, which finds openings, and past every edge near them, which finds slits
/// that no random line would. In an order that does not depend on the file's.
std::vector<Crossing> findCrossings(const LeakSearch& search);

}  // namespace lt
