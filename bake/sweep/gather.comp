// The sweep's last step: it turns the per-pixel lists into light in the cells (Cole, LSAO part 2).
//
// A pixel's list holds every surface and portal face along one line through the whole level. The stretch between two
// neighbouring surfaces is all air or all solid. If it is air, each point of it sees those two surfaces, one each way.
// So one list serves every cell that its line passes, and no cell traces a ray of its own.
//
// A thread takes one cell. For each direction it:
//   1. picks a sample point in the cell, and the list whose line runs through it;
//   2. walks that list for the nearest surface and portal face on either side of the sample;
//   3. drops the sample unless it is in air, and that air is the cell's own area's and its own part's;
//   4. takes the brightness of each end, or 0 if no route through portals leads there, and filters it by any panes,
//      which add what they reflect;
//   5. adds the two ends to the cell's six faces.
// What counts as air, as light and as a route is the light rule, which the tracers share.
// With TERMS, a thread takes one door term of a cell, and in step 4 only the light that has passed that term's doors.
#include "base/gl/threads.glsl"
#include "bake/gpu/channels.glsl"
#include "level/facets.glsl"
#include "bake/gpu/own_air.glsl"
#include "bake/gpu/route.glsl"
#include "bake/gpu/slots.glsl"
#include "level/lights/sky_image.glsl"
#include "bake/sweep/lists.glsl"
#include "bake/sweep/reflector.glsl"
#include "bake/sweep/sample_pixel.glsl"

// OpenGL promises no more than eight storage blocks, which these and the grids are, so the bricks come as a texture.
layout(binding = kBrickUnit) uniform usamplerBuffer brickTexture;
layout(std430, binding = kActiveSlot) readonly buffer Active { uint activeCells[]; };
layout(std430, binding = kSumSlot) buffer Sums { CellSums sums[]; };
layout(std430, binding = kTileSlot) readonly buffer Tiles { ListTile tiles[]; };
layout(std430, binding = kNodeSlot) readonly buffer ListNodes { uvec4 nodes[]; };
layout(std430, binding = kHeadSlot) readonly buffer Heads { uint heads[]; };
layout(std430, binding = kSiteSlot) readonly buffer Sites { CellSite sites[]; };
layout(std430, binding = kFaultSlot) buffer Faults { uint unfinishedWalks; };

#define LSAO_BRICK(index) LSAO_BRICK_OF(texelFetch(brickTexture, int(index)))
#define LSAO_CELLS_ONLY
#include "lsao/lsao.glsl"
#include "bake/parts/site_parts.glsl"
#ifdef TERMS
#include "bake/sweep/term_light.glsl"
#endif

uniform uint firstSlot;   // a slot is a cell's place in activeCells
uniform uint slotCount;
uniform uint slotsALane;  // with few cells, each gets several threads, its lanes, which share out the directions
uniform uint firstTile;
uniform uint lastTile;
uniform uint maxNodes;
uniform float belowHorizon;
layout(binding = kSkyRadianceUnit) uniform sampler2D skyRadiance;  // for a colour layer

// Without the code for panes, a thread needs fewer registers, and the GPU runs more at once.
#ifdef PANES
const bool kHasPanes = true;
#else
const bool kHasPanes = false;
#endif

const uint kNothing = 0xffffffffu;
const uint kNoArea = 0x10000u;

/// Where a line passes through a cell.
struct Sample {
    uint head;        // of the line's list
    vec3 direction;   // of the line, towards greater depths
    vec3 offset;      // from the cell's centre, in metres
    float depth;      // in the steps of an entry's depth
    float cellDepth;  // the cell's size in those steps
};

/// What lies nearest to the sample in one of the line's two directions. In `surface` and `portal`, x is the entry and y
/// is what comes with it: its marker, or the portal's two areas.
///
/// Behind the sample, every bit of an entry is inverted. That reverses both its depth and its facing, so the same code
/// serves both directions: smaller is nearer, and kFacesBack means that the face looks at the sample.
struct End {
    uvec2 surface;  // kNothing for the sky
    uvec2 portal;
    uint inverted;  // x ^ inverted is the entry as it is stored
    uint color;     // the surface's light, for a colour layer; for terms its facet
    uint node;      // the surface's, for terms
    uint pane;      // the nearest one's entry
    uint paneSide;  // that of the nearest reflecting side that looks at the sample
};

/// Equal entries are ordered by what they come with, so the list's order never matters.
bool isNearer(uvec2 a, uvec2 b) {
    return a.x < b.x || (a.x == b.x && a.y < b.y);
}

bool winsColor(uvec2 item, uint color, End end) {
    return isNearer(item, end.surface) || (item == end.surface && color < end.color);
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

/// As the light rule takes it.
uint kindOf(End end) {
    if (isSky(end)) return kEndsInSky;
    if (isBack(end)) return (end.surface.y & kOpenBack) != 0u ? kEndsOnOpenBack : kEndsInside;
    return areaOf(end) == kHiddenArea ? kEndsInside : kEndsOnFront;
}

/// Step 1. It fails if the sample's pixel belongs to another tile of this direction.
bool placeSample(CellSite site, ListTile tile, out Sample point) {
    vec2 centre = centreInTile(site, tile);
    vec2 pixel = pixelOfSample(site, tile);
    uint head = headOfPixel(tile, pixel);
    point.head = head == kNoList ? kNoList : heads[head];
    if (point.head == kNoList) return false;

    float pixelSize = tile.jitter.w;
    float depthScale = length(tile.toDepth.xyz);
    point.direction = tile.toDepth.xyz / depthScale;
    point.offset = (tile.toX.xyz * (pixel.x - centre.x) + tile.toY.xyz * (pixel.y - centre.y)) * (pixelSize * pixelSize) +
                   point.direction * (tile.jitter.z * site.size);
    point.depth = dot(tile.toDepth.xyz, site.centre) + tile.toDepth.w + tile.jitter.z * site.size * depthScale;
    point.cellDepth = site.size * depthScale;
    return true;
}

/// Step 2. A list is in no order, so all of it is read. It fails if the driver ends the loop early, as llvmpipe does
/// without a word after 65,535 rounds.
bool findEnds(Sample point, out End ahead, out End behind) {
    uint sampleEntry = uint(clamp(point.depth, 0.0, float(kMaxDepth))) << kDepthShift;
    ahead = End(uvec2(kNothing), uvec2(kNothing), 0u, 0u, 0u, kNothing, kNothing);
    behind = End(uvec2(kNothing), uvec2(kNothing), kNothing, 0u, 0u, kNothing, kNothing);
    uint link = point.head;
    while (link != 0u) {
        uvec4 node = nodes[link];  // first, second, next and facet, in one load
        uint index = link;
        link = node.z;
        bool isPortal = (node.x & kBrightnessMask) == kPortalEntry;
        bool isPane = kHasPanes && (node.x & kBrightnessMask) == kPaneEntry;
        uvec2 item = isPortal || isPane ? node.xy : node.yx;
        bool isAhead = item.x >= sampleEntry;
        item.x = isAhead ? item.x : ~item.x;
        if (isPortal) {
            if (isAhead && isNearer(item, ahead.portal)) ahead.portal = item;
            if (!isAhead && isNearer(item, behind.portal)) behind.portal = item;
        } else if (isPane) {
            if (isAhead) ahead.pane = min(ahead.pane, item.x);
            if (!isAhead) behind.pane = min(behind.pane, item.x);
        } else if (kHasPanes && (node.x & kBrightnessMask) == kPaneSideMarker) {
            uint entry = (item.x & kFacesBack) != 0u ? item.x : kNothing;
            if (isAhead) ahead.paneSide = min(ahead.paneSide, entry);
            if (!isAhead) behind.paneSide = min(behind.paneSide, entry);
        } else {
#if defined(COLOR) || defined(TERMS)
            if (isAhead && winsColor(item, node.w, ahead)) {
                ahead.color = node.w;
                ahead.node = index;
            }
            if (!isAhead && winsColor(item, node.w, behind)) {
                behind.color = node.w;
                behind.node = index;
            }
#endif
            if (isAhead && isNearer(item, ahead.surface)) ahead.surface = item;
            if (!isAhead && isNearer(item, behind.surface)) behind.surface = item;
        }
    }
    return link == 0u;
}

float cellsAway(End end, Sample point) {
    return abs(float((end.surface.x ^ end.inverted) >> kDepthShift) - point.depth) / point.cellDepth;
}

/// The area that the first thing on this side, a surface or a portal's face, says that the sample is in.
uint nearestArea(End end) {
    return end.portal.x < end.surface.x ? end.portal.y & 0xffffu : areaOf(end);
}

/// Step 3.
bool isOwnAir(CellSite site, mat3 toGrid, Sample point, End ahead, End behind) {
    if (!isInAir(kindOf(ahead), cellsAway(ahead, point), kindOf(behind), cellsAway(behind, point), site.area)) return false;
    // Depths are rounded, so a sample that nearly touches a sheet may be on its other side.
    const float kTouching = 0.003;
    if (site.isSplit != 0u && min(cellsAway(ahead, point), cellsAway(behind, point)) < kTouching) return false;
    vec3 offset = toGrid * point.offset / site.size;
    return isOwnPart(site, offset) && isOwnArea(site, offset, nearestArea(ahead), nearestArea(behind));
}

bool leavesPortal(End end) {
    return end.portal.x != kNothing && (end.portal.x & kFacesBack) == 0u;
}

/// The route past a portal's face on the side of `end`.
Route routePastFace(Route route, uvec2 face, End end, uint head) {
    uint door = 0u;
#ifdef TERMS
    for (uint link = head; link != 0u && (nodes[link].x & kBrightnessMask) == kPortalEntry; link = nodes[link].z)
        if (uvec2(nodes[link].x ^ end.inverted, nodes[link].y) == face) door = max(door, nodes[link].w);
#endif
    return routePast(route, face.y, maskOfDoorCode(door));
}

/// Follows the portals between the sample and the end, nearest first. They lie together at the head of the list, in no
/// order, so each further one takes another look through those few. Most lines need none.
bool hasRoute(End end, End opposite, uint area, uint head, out uvec2 doors) {
    doors = uvec2(0u);
    uint goal = areaOf(end);
    if (goal == area) return true;
    Route route = routeStartingIn(area);
    if (leavesPortal(opposite)) route = routePastFace(route, opposite.portal, opposite, head);  // the sample is inside a portal
    if (leavesPortal(end)) route = routePastFace(route, end.portal, end, head);
    for (uvec2 crossed = end.portal; !routeHolds(route.areas, goal) && crossed.x < end.surface.x;) {
        route = routePastFace(route, crossed, end, head);
        if (routeHolds(route.areas, goal)) break;
        uvec2 next = uvec2(kNothing);
        for (uint link = head; link != 0u;) {
            uvec4 node = nodes[link];
            if ((node.x & kBrightnessMask) != kPortalEntry) break;
            uvec2 portal = uvec2(node.x ^ end.inverted, node.y);
            if (isNearer(crossed, portal) && isNearer(portal, next)) next = portal;
            link = node.z;
        }
        crossed = next;
    }
    doors = doorsTo(route, goal);
    return routeHolds(route.areas, goal);
}

/// What the panes between the sample and the end let through. Few lines have any, and those look through the list again.
vec3 throughPanes(End end, uint head) {
    // A sum of whole numbers does not depend on the list's order, as a product would.
    const float kStepsAStop = 1024.0;
    ivec3 steps = ivec3(0);
    for (uint link = end.pane < end.surface.x ? head : 0u; link != 0u;) {
        uvec4 node = nodes[link];
        uint entry = node.x ^ end.inverted;
        if ((node.x & kBrightnessMask) == kPaneEntry && entry >= end.pane && entry < end.surface.x)
            steps += ivec3(round(log2(max(lsaoDecodeColor(node.y), 1e-12)) * kStepsAStop));
        link = node.z;
    }
    return exp2(vec3(steps) / kStepsAStop);
}

/// Step 4. `direction` is towards the end.
vec3 lightFrom(End end, End opposite, uint area, uint head, vec3 direction) {
    uvec2 doors;
    if (!givesLight(kindOf(end)) || !hasRoute(end, opposite, area, head, doors)) return vec3(0.0);
#ifdef TERMS
    if (!isSky(end)) return termLightOf(end.node, doors);
    if (!isOwnTerm(doors)) return vec3(0.0);
#endif
#ifdef COLOR
    if (isSky(end)) return texelFetch(skyRadiance, ivec2(skyCoordinates(direction, 0.0) * vec2(textureSize(skyRadiance, 0))), 0).rgb;
    return lsaoDecodeColor(end.color);
#else
    if (isSky(end)) return vec3(skyBrightness(direction.y, belowHorizon));
    float root = float((end.surface.x ^ end.inverted) & kBrightnessMask) / float(kWhite);
    return vec3(root * root * root * root);
#endif
}

/// The end's light, and that of each reflecting side before it. Those are added nearest first, whatever the list's order.
vec3 lightAlong(End end, End opposite, uint area, uint head, vec3 direction) {
    vec3 light = lightFrom(end, opposite, area, head, direction);
    if (!kHasPanes) return light;
    light *= throughPanes(end, head);
    for (uint entry = end.paneSide; entry < end.surface.x;) {
        End side = end;
        uint next = kNothing;
        for (uint link = head; link != 0u;) {
            uvec4 node = nodes[link];
            uint index = link;
            link = node.z;
            uvec2 item = uvec2(node.y ^ end.inverted, node.x);
            if ((node.x & kBrightnessMask) != kPaneSideMarker || (item.x & kFacesBack) == 0u) continue;
            if (item.x > (entry | kBrightnessMask)) next = min(next, item.x);
            if (item.x != entry || !winsColor(item, node.w, side)) continue;
            side.surface = item;
            side.color = node.w;
            side.node = index;
        }
        light += lightFrom(side, opposite, area, head, direction) * throughPanes(side, head);
        entry = next;
    }
    return light;
}

void main() {
    if (threadIndex() >= slotCount || nodes[kCountNode].x >= maxNodes) return;  // lists that overflowed are made again
    uint slot = firstSlot + threadIndex();
    uint lane = gl_GlobalInvocationID.z;
    CellSite site = sites[activeCells[slot]];
#ifdef TERMS
    ownTerm = activeCells[slot];
#endif
    mat3 toGrid = transpose(mat3(lsaoGrids[site.grid].axisX.xyz, lsaoGrids[site.grid].axisY.xyz, lsaoGrids[site.grid].axisZ.xyz));
    CellSums sum = sums[lane * slotsALane + slot];

    uint t = firstTile;
    bool finished = true;
    for (; t < lastTile; ++t) {
        if ((tiles[t].line & (gl_NumWorkGroups.z - 1u)) != lane) continue;
        Sample point;
        if (!placeSample(site, tiles[t], point)) continue;
        End ahead;
        End behind;
        finished = findEnds(point, ahead, behind) && finished;
        if (!isOwnAir(site, toGrid, point, ahead, behind)) continue;
        vec3 lightAhead = lightAlong(ahead, behind, site.area, point.head, point.direction);
        vec3 lightBehind = lightAlong(behind, ahead, site.area, point.head, -point.direction);

        // Step 5. Each face sees one of the two ends. One that gives 0 still adds its weight, and so darkens the cell.
        vec3 inGrid = toGrid * point.direction;
        for (int face = 0; face < 6; ++face) {
            float cosine = faceCosine(face, inGrid);
            float weight = tiles[t].weight * faceWeight(face, cosine, site.centre.y + point.offset.y < site.ground);
            for (int c = 0; c < kChannels; ++c) sum.light[face * kChannels + c] += weight * (cosine < 0.0 ? lightBehind[c] : lightAhead[c]);
            sum.weight[face] += weight;
        }
    }
    if (!finished || t < lastTile) unfinishedWalks = 1u;  // the host then refuses the bake
    sums[lane * slotsALane + slot] = sum;
}
