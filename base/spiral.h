#pragma once

#include <glm/glm.hpp>

#include "base/random.h"

namespace lt {

using glm::vec2;
using glm::vec3;

#define SHARED inline
#include "base/spiral.glsl"
#undef SHARED

}  // namespace lt
