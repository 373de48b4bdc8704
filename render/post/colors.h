#pragma once

#include "base/spiral.h"
#include "geometry/geometry.h"

namespace lt {

#define SHARED inline
#include "render/post/colors.glsl"
#undef SHARED

}  // namespace lt
