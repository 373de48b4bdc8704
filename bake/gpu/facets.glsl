// The level's facets, as GpuFacets holds them.
#include "level/facets.glsl"
#include "bake/gpu/pane_kinds.glsl"
#include "bake/gpu/slots.glsl"

layout(std430, binding = kFacetSlot) readonly buffer Facets { Facet facets[]; };

bool hasTwoFronts(uint kind) {
    return kind == kSheet || kind == kReflectingSheet;
}

vec3 normalOf(Facet facet) {
    return normalize(cross(facet.b - facet.a, facet.c - facet.a) * 1e4);
}

/// `precise` gives two facets the very same value along a shared edge, so no line slips between them.
float edge(vec2 a, vec2 b) {
    precise float area = a.x * b.y - a.y * b.x;
    return area;
}

/// Of a projected triangle's corners at the origin, times twice its signed area.
vec3 cornerWeights(vec2 a, vec2 b, vec2 c) {
    return vec3(edge(b, c), edge(c, a), edge(a, b));
}
