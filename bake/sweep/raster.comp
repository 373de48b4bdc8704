// Links each facet into the lists of the pixels that it covers. Facets are at most a few pixels across, so a thread
// takes a whole one. Brightness and markers are left to shade.comp, whose threads all have work.
#include "bake/sweep/tiles.glsl"
#define WITHOUT_CUTS
#include "level/zoning/side_codes.glsl"

layout(std430, binding = kHeadSlot) buffer Heads { uint heads[]; };
layout(std430, binding = kCountSlot) readonly buffer Counts { uint counts[]; };  // of the batches that the host has not checked
layout(std430, binding = kRunMaskSlot) readonly buffer Masks { uint masks[]; };  // as cull_runs.comp writes them

uniform uint runCount;  // 0 if nothing has been culled
uniform uint firstFacet;
uniform uint facetCount;
uniform uint tileCount;
uniform uint tilesAThread;
uniform uint maxNodes;
uniform bool areSomeUnwanted;
uniform uint batchesBefore;
uniform uint maxNodesBefore;  // of the last of those

void link(uint tileIndex, uint head, uint pixel, uint facet, float depth, bool facesBack) {
    uint node = atomicAdd(nodes[kCountNode].first, 1u) + 1u;
    if (node >= maxNodes) return;  // the count tells the host, which redoes the batch smaller
    uint entry = uint(clamp(depth, 1.0, float(kMaxDepth - 1u))) << kDepthShift | (facesBack ? kFacesBack : 0u);
    nodes[node] = ListNode(tileIndex << kPixelBits | pixel, entry, atomicExchange(heads[head + pixel], node), facet);
}

vec2 project(ListTile tile, vec3 p) {
    // `precise` gives two facets the very same value at a shared corner.
    precise vec2 pixel = vec2(p.x * tile.toX.x + p.y * tile.toX.y + p.z * tile.toX.z + tile.toX.w,
                              p.x * tile.toY.x + p.y * tile.toY.y + p.z * tile.toY.z + tile.toY.w);
    return pixel;
}

void rasterise(uint index, Facet facet, uint tileIndex) {
    ListTile tile = tiles[tileIndex];
    vec2 a = project(tile, facet.a);
    vec2 b = project(tile, facet.b);
    vec2 c = project(tile, facet.c);
    ivec2 first = max(ivec2(ceil(min(a, min(b, c)))), tile.rect.xy);
    ivec2 last = min(ivec2(floor(max(a, max(b, c)))), tile.rect.xy + tile.rect.zw - 1);
    if (first.x > last.x || first.y > last.y) return;

    uint kind = facetKind(facet.bits);
    bool isMasked = kind != kPane && facetCoverage(facet.bits) < 255u;
    for (ivec2 at = first; at.y <= last.y; at = at.x < last.x ? ivec2(at.x + 1, at.y) : ivec2(first.x, at.y + 1)) {
        vec2 p = vec2(at);
        vec3 weights = cornerWeights(a - p, b - p, c - p);
        float area = weights.x + weights.y + weights.z;
        if (area == 0.0 || any(lessThan(weights * sign(area), vec3(0.0)))) continue;
        uint pixel = uint((at.y - tile.rect.y) * tile.rect.z + at.x - tile.rect.x);
        if (areSomeUnwanted && heads[tile.firstHead + pixel] == kNoList) continue;
        if (isMasked && !facetStops(facet.bits, hashBits(index + hashBits(tile.random + uint(at.x + at.y * 40503))))) continue;

        vec3 point = facet.a + ((facet.b - facet.a) * weights.y + (facet.c - facet.a) * weights.z) / area;
        float depth = packDepth(tile, dot(tile.toDepth.xyz, point) + tile.toDepth.w);
        bool facesBack = area < 0.0;  // x, y and depth are right-handed
        float bias = tieBias(tile, kind, normalOf(facet), facesBack);
        link(tileIndex, tile.firstHead, pixel, index, depth + bias, facesBack);
        if (hasTwoFronts(kind)) link(tileIndex, tile.firstHead, pixel, index, depth - bias, !facesBack);
    }
}

void main() {
    if (threadIndex() >= facetCount) return;
    // After an overflow the next batches fail too, so that a cell adds up its lines in one order whatever the memory.
    if (batchesBefore > 0u && counts[batchesBefore - 1u] >= maxNodesBefore) {
        nodes[kCountNode].first = maxNodes;
        return;
    }
    uint index = firstFacet + threadIndex();
    uint firstTile = gl_GlobalInvocationID.z * tilesAThread;
    uint left = ~0u >> (kTilesAMask - min(tilesAThread, tileCount - firstTile));
    if (runCount > 0u) left &= masks[firstTile / kTilesAMask * runCount + index / kFacetsARun] >> (firstTile % kTilesAMask);
    if (left == 0u) return;
    Facet facet = facets[index];
    for (; left != 0u; left &= left - 1u) rasterise(index, facet, firstTile + uint(findLSB(left)));
}
