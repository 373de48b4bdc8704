#pragma once

#include "geometry/geometry.h"

namespace lt {

#define SHARED inline
#include "level/trace/light_rule.glsl"
#undef SHARED

}  // namespace lt
