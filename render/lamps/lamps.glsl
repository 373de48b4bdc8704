// Finds the lamps that may light a point, and how much of each gets there.
#include "base/spiral.glsl"
#include "level/lights/lamp.glsl"
#include "render/lamps/drawn_lamp.glsl"
#include "render/shadows/sun_shadows.glsl"

// These are buffer textures, as the bake's tables take nearly all of the eight storage blocks that OpenGL promises.
layout(binding = kLampsUnit) uniform usamplerBuffer lampTexture;
/// First, where each area's list begins, and where the last ends. A list's entry is a lamp, and above that the portal
/// through which it shines in; none for the area's own lamps. A lamp's entries follow each other.
layout(binding = kLampsUnit + 1u) uniform usamplerBuffer lampListTexture;

DrawnLamp readLamp(uint index) {
    uvec4 rows[5];
    for (int i = 0; i < 5; ++i) rows[i] = texelFetch(lampTexture, 5 * int(index) + i);
    LampShape shape = LampShape(uintBitsToFloat(rows[0].xyz), uintBitsToFloat(rows[0].w), uintBitsToFloat(rows[1].xyz), rows[1].w, uintBitsToFloat(rows[2].xy));
    return DrawnLamp(shape, uintBitsToFloat(rows[3].xyz), rows[3].w, rows[4].x, rows[4].y, rows[4].z, uintBitsToFloat(rows[4].w));
}

uint lampListWord(uint index) {
    return texelFetch(lampListTexture, int(index)).x;
}

layout(binding = kLampShadowUnit) uniform sampler2D lampDepths;
layout(binding = kLampShadowUnit + 1u) uniform sampler2D movingLampDepths;
#ifdef LAMP_FILTERS
layout(binding = kFiltersUnit + 1u) uniform sampler2D lampFilters;
#endif
uniform vec4 lampAtlases;  // a tile's side and the tiles in a row, for each of the two

bool crossesPortal(uint index, vec3 from, vec3 direction, float reach) {
    const float kSlack = 0.02;
    LsaoPortal portal = lsaoPortals[index];
    vec3 at = lsaoTurn(portal.axisX, portal.axisY, portal.axisZ, from) + vec3(portal.axisX.w, portal.axisY.w, portal.axisZ.w);
    vec3 along = lsaoTurn(portal.axisX, portal.axisY, portal.axisZ, direction);
    vec3 halfSize = vec3(portal.halfSize, max(portal.halfThroat, max(-portal.blend.x, portal.blend.y))) + kSlack;
    vec3 rate = 1.0 / mix(along, vec3(1e-9), lessThan(abs(along), vec3(1e-9)));
    vec3 enters = -at * rate - halfSize * abs(rate);
    vec3 leaves = -at * rate + halfSize * abs(rate);
    return max(max(enters.x, enters.y), max(enters.z, 0.0)) <= min(min(leaves.x, leaves.y), min(leaves.z, reach));
}

/// Filters 4 x 4 texels of the face of a lamp's cube that holds the point. A texel's depth is kLampRadius over its
/// distance along the face's axis. That is linear across a plane, so each texel is compared with the surface's own
/// plane there, and next to no bias is needed.
vec3 shadowInAtlas(bool isMoving, uint firstTile, uint faces, vec3 fromLamp, vec3 faceNormal) {
    vec2 atlas = isMoving ? lampAtlases.zw : lampAtlases.xy;
    float texel = 2.0 / (atlas.x - 2.0 * kShadowGuard);  // at a depth of 1
    vec3 size = abs(fromLamp);
    fromLamp += faceNormal * (texel * max(size.x, max(size.y, size.z)) + 0.001);
    size = abs(fromLamp);
    int axis = size.x >= max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
    vec3 at = axis == 0 ? fromLamp.yzx : axis == 1 ? fromLamp.zxy : fromLamp;
    vec3 n = axis == 0 ? faceNormal.yzx : axis == 1 ? faceNormal.zxy : faceNormal;
    uint face = uint(2 * axis + int(at.z < 0.0));
    if ((faces >> face & 1u) == 0u) return vec3(1.0);

    float depth = max(abs(at.z), kLampRadius);
    vec2 slope = clamp(n.xy * (texel * depth) / min(dot(n, at), -1e-6), -0.2, 0.2);  // of the inverse depth, a texel
    uint tile = firstTile + face;
    vec2 centre = at.xy / (depth * texel) + (vec2(tile % uint(atlas.y), tile / uint(atlas.y)) + 0.5) * atlas.x - 0.5;
    vec2 scale = 1.0 / vec2(isMoving ? textureSize(movingLampDepths, 0) : textureSize(lampDepths, 0));
    vec3 lit = vec3(0.0);
    for (int block = 0; block < 4; ++block) {
        vec2 corner = floor(centre) - 1.0 + 2.0 * vec2(block & 1, block >> 1);
        vec4 x = corner.x - centre.x + vec4(0.0, 1.0, 1.0, 0.0);  // in textureGather's order
        vec4 y = corner.y - centre.y + vec4(1.0, 1.0, 0.0, 0.0);
        vec4 depths = isMoving ? textureGather(movingLampDepths, (corner + 1.0) * scale) : textureGather(lampDepths, (corner + 1.0) * scale);
        vec4 own = kLampRadius / depth * (1.0 + 0.3 * texel + x * slope.x + y * slope.y);
        vec4 open = step(depths, own) * clamp(2.0 - abs(x), 0.0, 1.0) * clamp(2.0 - abs(y), 0.0, 1.0);
#ifdef LAMP_FILTERS
        for (int i = 0; i < 4; ++i)
            lit += open[i] * (isMoving ? vec3(1.0) : filterAt(texelFetch(lampFilters, ivec2(centre + vec2(x[i], y[i]) + 0.5), 0), lampFilterDepth(own[i])));
#else
        lit += dot(open, vec4(1.0));
#endif
    }
    return lit / 9.0;
}

#ifdef SOFT_LAMPS
#include "render/lamps/soft_shadows.glsl"
#endif

/// Of what stands still, or of what moves.
vec3 shadowOfLamp(uint lamp, bool isMoving, vec3 fromLamp, vec3 faceNormal) {
    uint firstTile = isMoving ? readLamp(lamp).movingShadow : readLamp(lamp).shadow;
    uint faces = isMoving ? readLamp(lamp).movingFaces : readLamp(lamp).fixedFaces;
    vec3 lit = shadowInAtlas(isMoving, firstTile, faces, fromLamp, faceNormal);
#ifdef SOFT_LAMPS
    if (readLamp(lamp).radius > 0.0 && faces != 0u)
        lit = softened(lit, ShadowCube(isMoving, firstTile, faces), readLamp(lamp).radius, fromLamp, faceNormal);
#endif
    return lit;
}

/// `area` is as sunlight() takes it.
vec3 lampShadow(uint lamp, vec3 point, vec3 faceNormal, uint area) {
#ifdef DIRECTIONAL_LAMPS
    if (readLamp(lamp).shape.isDirectional != 0u)
        return readLamp(lamp).fixedFaces == 0u ? vec3(1.0) : sunlight(int(readLamp(lamp).shadow), point, faceNormal, area);
#endif
    vec3 fromLamp = point - readLamp(lamp).shape.position;
    vec3 lit = shadowOfLamp(lamp, false, fromLamp, faceNormal);
#ifdef MOVING_SHADOWS
    if (lit != vec3(0.0)) lit *= shadowOfLamp(lamp, true, fromLamp, faceNormal);
#endif
    return lit;
}

/// A walk along an area's list.
struct LampWalk {
    uint next;
    uint end;
    float faintest;
    uint lamp;  ///< the last that was found, with its direction and its light
    vec3 toLamp;
    vec3 color;
};

/// `baked` is the brightness that the point has anyway. Lamps are left out that could add only a few percent to it in all.
LampWalk walkLamps(uint area, float baked) {
    uint first = lampListWord(area);
    uint end = lampListWord(area + 1u);
    return LampWalk(first, end, max(0.05 * baked / float(end - first + 1u), kFaintestLamplight), ~0u, vec3(0.0), vec3(0.0));
}

/// Finds the next lamp that faces the point, and that shines in through an open portal if it is another area's.
/// Searching apart from shading lets threads that run in lockstep all shade at once.
bool findNextLamp(inout LampWalk walk, vec3 point, vec3 faceNormal) {
    while (walk.next < walk.end) {
        uint entry = lampListWord(walk.next++);
        uint lamp = entry & (kGlazedBit - 1u);
        LampShape shape = readLamp(lamp).shape;
        vec4 arriving = lampAt(shape, point);
        vec3 color = readLamp(lamp).color * (arriving.w * frame.lampIntensity);
        float brightest = max(color.r, max(color.g, color.b)) * dot(faceNormal, arriving.xyz);
        if (lamp == walk.lamp || brightest <= walk.faintest) continue;
        float reach = shape.isDirectional != 0u ? 1e30 : distance(shape.position, point);
        if (entry >> 16u != kLsaoNoPortal && !crossesPortal(entry >> 16u, point, arriving.xyz, reach)) continue;
        // A door dims the light as it shuts. With a leaf, the leaf's shadow does all but the last of that, and with a glazed one all.
        if (entry >> 16u != kLsaoNoPortal && (entry & kGlazedBit) == 0u)
            color *= min((1.0 - lsaoPortals[entry >> 16u].shut) * ((entry & kLeafBit) != 0u ? kLeafShadowGain : 1.0), 1.0);
        walk.lamp = lamp;
        walk.toLamp = arriving.xyz;
        walk.color = color * min(brightest / walk.faintest - 1.0, 1.0);
        return true;
    }
    return false;
}
