#pragma once

#include "level/lights/daylight.h"
#include "render/frame.h"

namespace lt {

#include "render/constants.glsl"

static_assert(sizeof(FrameConstants) == 352 && sizeof(ShadowConstants) == 288 &&
              sizeof(MaterialConstants) == 272);                          // std140
static_assert(sizeof(DrawnVertex) == 32 && sizeof(DrawnTriangle) == 24);  // std430

void setCamera(FrameConstants& constants, const Camera& camera, ivec2 size, float near);

/// The camera, the sun and the sky. `near` is the near plane.
FrameConstants frameConstants(const Frame& frame, const RenderSettings& settings, const Daylight& day, ivec2 size,
                              float near);

}  // namespace lt
