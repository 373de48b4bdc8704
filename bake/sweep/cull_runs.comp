// Gives each run of facets a bit for each tile that it may touch. With SPHERES it finds the runs' bounds.
#include "bake/sweep/tiles.glsl"

layout(std430, binding = kRunSphereSlot) buffer Spheres { vec4 spheres[]; };

uniform uint runCount;

#ifdef SPHERES

uniform uint facetCount;

void main() {
    uint run = threadIndex();
    if (run >= runCount) return;
    vec3 low = facets[run * kFacetsARun].a;
    vec3 high = low;
    for (uint i = run * kFacetsARun; i < min((run + 1u) * kFacetsARun, facetCount); ++i) {
        low = min(min(low, facets[i].a), min(facets[i].b, facets[i].c));
        high = max(max(high, facets[i].a), max(facets[i].b, facets[i].c));
    }
    spheres[run] = vec4((low + high) / 2.0, distance(low, high) / 2.0);
}

#else

layout(std430, binding = kRunMaskSlot) writeonly buffer Masks { uint masks[]; };

uniform uint tileCount;

void main() {
    uint run = threadIndex();
    if (run >= runCount) return;
    vec4 centre = vec4(spheres[run].xyz, 1.0);
    uint firstTile = gl_GlobalInvocationID.z * kTilesAMask;
    uint mask = 0u;
    for (uint t = firstTile; t < min(firstTile + kTilesAMask, tileCount); ++t) {
        vec2 reach = vec2(tiles[t].rect.zw) / 2.0;
        vec2 away = vec2(dot(tiles[t].toX, centre), dot(tiles[t].toY, centre)) - vec2(tiles[t].rect.xy) - reach;
        float radius = spheres[run].w / tiles[t].jitter.w + 1.0;  // a pixel more, for rounding
        if (all(lessThanEqual(abs(away), reach + radius))) mask |= 1u << (t - firstTile);
    }
    masks[gl_GlobalInvocationID.z * runCount + run] = mask;
}

#endif
