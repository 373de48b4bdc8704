// Follows a side's cuts.
#include "level/facets.glsl"
#include "render/constants.glsl"

layout(std430, binding = kCutsSlot) readonly buffer Cuts { Cut cuts[]; };

#ifndef LSAO_CONST
#define LSAO_CONST
#endif
#include "level/zoning/side_codes.glsl"
