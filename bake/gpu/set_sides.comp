// Gives each facet the sides that its surface has after an edit.
#include "base/gl/threads.glsl"
#include "bake/gpu/slots.glsl"
#include "level/facets.glsl"

layout(std430, binding = kFacetSlot) buffer Facets { Facet facets[]; };
layout(std430, binding = kSurfaceSlot) readonly buffer Surfaces { uint surfaces[]; };
layout(std430, binding = kSideSlot) readonly buffer Sides { uvec2 sides[]; };

uniform uint facetCount;

void main() {
    uint facet = threadIndex();
    if (facet >= facetCount) return;
    facets[facet].front = sides[surfaces[facet]].x;
    facets[facet].back = sides[surfaces[facet]].y;
}
