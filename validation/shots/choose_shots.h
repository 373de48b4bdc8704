#pragma once

#include "validation/shots/posed_level.h"
#include "validation/shots/shot_list.h"

namespace lt {

struct ChosenShots {
    std::vector<Shot> shots;
    size_t rooms = 0;      ///< that the level has
    size_t roomsSeen = 0;  ///< that have a shot of their own
    /// The share of the rooms' surfaces that is in view and near enough to judge; with no rooms, of the outdoors'.
    float coverage = 0;
};

/// At most `maxCount`: one for each room, the darkest first, and then those that add most. One more shows the outdoors,
/// whose light tells the engine's exposure.
ChosenShots chooseShots(const PosedLevel& posed, size_t maxCount, ivec2 size, const Progress& progress = {});

}  // namespace lt
