#pragma once

#include "infer/rooms.h"

namespace lt::infer {

/// The box of a portal.
struct Opening {
    std::pair<Owner, Owner> between;
    mat3 axes;  ///< z runs through it
    Box box;    ///< along the axes
    bool isGlazed = false;
};

/// Finds the glass between two owners, and the gaps that are too wide to be cracks. Their voxels become nobody's.
std::vector<Opening> findOpenings(const Obstacles& obstacles, const Space& space, const AreaMap& tags, Rooms& rooms);

}  // namespace lt::infer
