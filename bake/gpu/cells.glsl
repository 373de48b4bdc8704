// What the kernels that update cells share.
#include "base/gl/threads.glsl"
#include "bake/gpu/channels.glsl"
#include "bake/gpu/slots.glsl"
#include "lsao/color_codes.glsl"
#include "lsao/lsao.glsl"

layout(std430, binding = kStateSlot) buffer States { CellState states[]; };
layout(std430, binding = kSiteSlot) readonly buffer Sites { CellSite sites[]; };
layout(std430, binding = kLastReportSlot) buffer LastReports { CellReport lastReports[]; };

#ifdef TERMS
#include "bake/doors/terms.glsl"
#else
#define sameTerm(cell, term) (cell)
#endif

#include "bake/parts/site_parts.glsl"
#include "bake/cells/cell_update.glsl"
