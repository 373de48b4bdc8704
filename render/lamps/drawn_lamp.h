#pragma once

#include "level/lights/lamp.h"

namespace lt {

#include "render/lamps/drawn_lamp.glsl"

static_assert(sizeof(DrawnLamp) == 80);  // the std430 stride

}  // namespace lt
