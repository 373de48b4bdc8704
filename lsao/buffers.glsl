// A bake's tables as storage buffers, in four slots from LSAO_FIRST_SLOT, with the functions that sample them.
#include "lsao/tables.glsl"

#ifndef LSAO_FIRST_SLOT
#define LSAO_FIRST_SLOT 0
#endif

layout(std430, binding = LSAO_FIRST_SLOT) readonly buffer LsaoGrids { LsaoGrid lsaoGrids[]; };
layout(std430, binding = LSAO_FIRST_SLOT + 1) readonly buffer LsaoBricks { LsaoBrick lsaoBricks[]; };
layout(std430, binding = LSAO_FIRST_SLOT + 2) readonly buffer LsaoPortals { LsaoPortal lsaoPortals[]; };
layout(std430, binding = LSAO_FIRST_SLOT + 3) readonly buffer LsaoCells { uint lsaoCellWords[]; };

#include "lsao/sampling.glsl"
