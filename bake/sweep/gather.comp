// For each cell and line, finds the facing pair round the cell's sample and adds the ends that light may come from.
#include "base/gl/threads.glsl"
#include "bake/cells/cell_state.glsl"
#include "level/facets.glsl"
#include "level/trace/light_rule.glsl"
#include "bake/sweep/lists.glsl"
#define LSAO_TABLES_ONLY
#include "lsao/lsao.glsl"

layout(std430, binding = 0) readonly buffer Grids { LsaoGrid grids[]; };
layout(std430, binding = kActiveSlot) readonly buffer Active { uint activeCells[]; };
layout(std430, binding = kSumSlot) buffer Sums { CellSums sums[]; };
layout(std430, binding = kTileSlot) readonly buffer Tiles { Tile tiles[]; };
layout(std430, binding = kChainSlot) readonly buffer Chains { uvec4 chains[]; };
layout(std430, binding = kHeadSlot) readonly buffer Heads { uint heads[]; };
layout(std430, binding = kSiteSlot) readonly buffer Sites { CellSite sites[]; };
layout(std430, binding = kFaultSlot) buffer Faults { uint unfinishedWalks; };

uniform uint firstSlot;
uniform uint slotCount;
uniform uint slotsALane;
uniform uint firstTile;
uniform uint lastTile;
uniform float belowHorizon;

const uint kNothing = 0xffffffffu;
const uint kNoArea = 0x10000u;

/// What lies nearest to the sample in one of the line's two directions. x is an entry, with all its bits turned over
/// when looking back so that smaller is always nearer; y is its marker, or the portal's areas.
struct End {
    uvec2 surface;
    uvec2 portal;
    uint turned;
};

/// Equal entries are ordered by what they come with, so the list's order never matters.
bool isNearer(uvec2 a, uvec2 b) {
    return a.x < b.x || (a.x == b.x && a.y < b.y);
}

bool isSky(End end) {
    return end.surface.x == kNothing;
}

bool isBack(End end) {
    return !isSky(end) && (end.surface.x & kFacesBack) == 0u;
}

uint areaOf(End end) {
    return isSky(end) ? 0u : isBack(end) ? kNoArea : end.surface.y >> kDepthShift;
}

/// The area that the first thing on this side, a surface or a portal's face, says that the sample is in.
uint nearestArea(End end) {
    return end.portal.x < end.surface.x ? end.portal.y & 0xffffu : areaOf(end);
}

bool leavesPortal(End end) {
    return end.portal.x != kNothing && (end.portal.x & kFacesBack) == 0u;
}

/// Follows the portals between the sample and the end, nearest first. They lie together at the head of the list.
bool hasRoute(End end, End opposite, uint area, uint head) {
    uint goal = areaOf(end);
    if (goal == area) return true;
    uint route = routeFrom(area);
    if (leavesPortal(opposite)) route = routeThrough(route, opposite.portal.y);  // the sample is inside a portal
    if (leavesPortal(end)) route = routeThrough(route, end.portal.y);
    for (uvec2 crossed = end.portal; !routeHolds(route, goal) && crossed.x < end.surface.x;) {
        route = routeThrough(route, crossed.y);
        if (routeHolds(route, goal)) break;
        uvec2 next = uvec2(kNothing);
        for (uint link = head; link != 0u;) {
            uvec4 chain = chains[link];
            if ((chain.x & kBrightnessMask) != kPortalEntry) break;
            uvec2 portal = uvec2(chain.x ^ end.turned, chain.y);
            if (isNearer(crossed, portal) && isNearer(portal, next)) next = portal;
            link = chain.z;
        }
        crossed = next;
    }
    return routeHolds(route, goal);
}

float brightnessOf(End end, float rise) {
    if (isSky(end)) return rise < 0.0 ? belowHorizon : 1.0;
    float root = float((end.surface.x ^ end.turned) & kBrightnessMask) / float(kWhite);
    return root * root * root * root;
}

uint kindOf(End end) {
    if (isSky(end)) return kEndsInSky;
    if (isBack(end)) return (end.surface.y & kOpenBack) != 0u ? kEndsOnOpenBack : kEndsInside;
    return areaOf(end) == kHiddenArea ? kEndsInside : kEndsOnFront;
}

bool endAllowsAir(End end, End other, uint area, float depth, float cellDepth) {
    float away = abs(float((end.surface.x ^ end.turned) >> kDepthShift) - depth);
    return allowsAir(kindOf(end), away / cellDepth, kindOf(other), area);
}

void main() {
    if (threadIndex() >= slotCount) return;
    uint slot = firstSlot + threadIndex();
    uint lane = gl_GlobalInvocationID.z;
    CellSite site = sites[activeCells[slot]];
    mat3 toGrid = transpose(mat3(grids[site.grid].axisX.xyz, grids[site.grid].axisY.xyz, grids[site.grid].axisZ.xyz));
    CellSums sum = sums[lane * slotsALane + slot];

    uint t = firstTile;
    bool finished = true;
    for (; t < lastTile; ++t) {
        if ((tiles[t].line & (gl_NumWorkGroups.z - 1u)) != lane) continue;
        Tile tile = tiles[t];
        // Snapping to a pixel already spreads the samples over one pixel; a larger cell needs the rest as jitter.
        float pixelSize = tile.jitter.w;
        float cellPixels = site.size / pixelSize;
        vec2 centre = vec2(dot(tile.toX.xyz, site.centre) + tile.toX.w, dot(tile.toY.xyz, site.centre) + tile.toY.w);
        vec2 pixel = floor(centre + tile.jitter.xy * sqrt(max(cellPixels * cellPixels - 1.0, 0.0)) + 0.5);
        uvec2 within = uvec2(ivec2(pixel) - tile.rect.xy);
        if (any(greaterThanEqual(within, uvec2(tile.rect.zw)))) continue;

        float depthScale = length(tile.toDepth.xyz);
        float depth = dot(tile.toDepth.xyz, site.centre) + tile.toDepth.w + tile.jitter.z * site.size * depthScale;
        uint sampleEntry = uint(clamp(depth, 0.0, float(kMaxDepth))) << kDepthShift;
        uint head = heads[tile.firstHead + within.y * uint(tile.rect.z) + within.x];
        End ahead = End(uvec2(kNothing), uvec2(kNothing), 0u);
        End behind = End(uvec2(kNothing), uvec2(kNothing), kNothing);
        uint link = head;
        while (link != 0u) {
            uvec4 chain = chains[link];
            link = chain.z;
            bool isPortal = (chain.x & kBrightnessMask) == kPortalEntry;
            uvec2 item = isPortal ? chain.xy : chain.yx;
            bool isAhead = item.x >= sampleEntry;
            item.x = isAhead ? item.x : ~item.x;
            if (isPortal) {
                if (isAhead && isNearer(item, ahead.portal)) ahead.portal = item;
                if (!isAhead && isNearer(item, behind.portal)) behind.portal = item;
            } else {
                if (isAhead && isNearer(item, ahead.surface)) ahead.surface = item;
                if (!isAhead && isNearer(item, behind.surface)) behind.surface = item;
            }
        }
        finished = finished && link == 0u;

        float cellDepth = site.size * depthScale;
        if (!endAllowsAir(ahead, behind, site.area, depth, cellDepth) || !endAllowsAir(behind, ahead, site.area, depth, cellDepth)) continue;

        // Whose air is it? The two sides vote, and the cell's own map of its area settles a draw.
        vec3 direction = tile.toDepth.xyz / depthScale;
        vec3 offset = (tile.toX.xyz * (pixel.x - centre.x) + tile.toY.xyz * (pixel.y - centre.y)) * (pixelSize * pixelSize) +
                      direction * (tile.jitter.z * site.size);
        int votes = int(nearestArea(ahead) == site.area) + int(nearestArea(behind) == site.area);
        if (votes < 2) {
            ivec3 part = clamp(ivec3(floor(toGrid * offset * (3.0 / site.size) + 1.5)), 0, 2);
            bool isSure = votes == 1 || (site.ownAir & kAllOwnAir) != 0u;
            if (!isSure || (site.ownAir >> (part.x + 3 * part.y + 9 * part.z) & 1u) == 0u) continue;
        }

        float lightAhead = hasRoute(ahead, behind, site.area, head) ? brightnessOf(ahead, direction.y) : 0.0;
        float lightBehind = hasRoute(behind, ahead, site.area, head) ? brightnessOf(behind, -direction.y) : 0.0;
        vec3 cosines = toGrid * direction;
        for (int face = 0; face < 6; ++face) {
            float cosine = face % 2 == 0 ? cosines[face / 2] : -cosines[face / 2];
            float weight = face == 2 && site.centre.y + offset.y < site.ground ? 0.0 : abs(cosine);
            sum.light[face] += weight * (cosine < 0.0 ? lightBehind : lightAhead);
            sum.weight[face] += weight;
        }
    }
    if (!finished || t < lastTile) unfinishedWalks = 1u;  // llvmpipe ends long loops without a word
    sums[lane * slotsALane + slot] = sum;
}
