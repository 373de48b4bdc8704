#pragma once

#include "level/level.h"
#include "validation/finding.h"

namespace lt {

struct LeakSearch;

/// Takes the findings of a moving room's own level, whose exterior is an even sky of 1, and gives those that hold where
/// the room really goes. `outer` searches the level that it moves through.
std::vector<Finding> findingsOnItsWay(std::vector<Finding> own, const MovingRoom& room, const LeakSearch& outer);

/// The moving room that a finding is in, if any. Its positions are then those of the room at rest.
const MovingRoom* movingRoomOf(const Finding& finding, const Level& level);

}  // namespace lt
