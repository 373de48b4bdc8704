#pragma once

#include "infer/infer.h"
#include "validation/finding.h"

namespace lt {

/// Changes inferred volumes so that the faults which the leak checks have found in them go away. `level` was resolved
/// with those volumes, which follow the side file's `savedVolumes` own. It covers openings with portals; where that
/// cannot work, or if it `joinsRooms`, it makes the two rooms one. Gives the boxes in which something has changed.
std::vector<Box> repairVolumes(Inference& inference, size_t savedVolumes, const Level& level,
                               const std::vector<Finding>& faults, bool joinsRooms);

}  // namespace lt
