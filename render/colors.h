#pragma once

#include "lsao/geometry.h"

namespace lt {

#define SHARED inline
#include "render/colors.glsl"
#undef SHARED

}  // namespace lt
