#pragma once

#include "scene/scene.h"

namespace lt {

/// Gives the role `sky` to each box, dome or sphere that faces inward round the whole level, and names it in a warning.
/// Instances that a tag has given a role keep it.
void findSkies(Scene& scene, const std::vector<bool>& hasOwnRole);

}  // namespace lt
