// What the kernels that update cells share.
#include "base/gl/threads.glsl"
#include "bake/sweep/channels.glsl"
#include "bake/sweep/lists.glsl"
#include "lsao/lsao.glsl"

layout(std430, binding = kStateSlot) buffer States { CellState states[]; };
layout(std430, binding = kSiteSlot) readonly buffer Sites { CellSite sites[]; };

#include "bake/parts/site_parts.glsl"
#include "bake/cells/cell_update.glsl"
