// How much of the sun, which is number 0, or of a directional lamp reaches a point.
#include "render/frame.glsl"
#include "render/shadows/filters.glsl"

layout(std140, binding = kShadowBlock) uniform ShadowBlock { ShadowConstants suns[kMaxSuns]; };
layout(binding = kShadowDepthUnit) uniform sampler2DArray shadowDepths;
layout(binding = kShadowAreaUnit) uniform usampler2DArray shadowAreas;
layout(binding = kMovingShadowUnit) uniform sampler2DArray movingShadowDepths;
#ifdef SUN_FILTERS
layout(binding = kFiltersUnit) uniform sampler2DArray sunFilters;
#endif

/// Filters 4 x 4 texels. Any bias lets the sun under a wall's joint, and any filter reaches round a wall; so a texel
/// lights a room's surface only if what the sun strikes there is in that room too. rgb is the light, and a is 1 where
/// what shades the point touches its surface.
vec4 filterSun(int sun, int cascade, vec3 point, vec3 faceNormal, uint area) {
    const vec2 kTouching = vec2(4.0, 8.0);  // texels
    float texel = suns[sun].texelSizes[cascade];
    mat4 mapFromWorld = suns[sun].mapFromWorld[cascade];
    vec3 at = (mapFromWorld * vec4(point + faceNormal * (0.8 * texel), 1.0)).xyz;
    float side = float(textureSize(shadowDepths, 0).x);
    vec3 n = mat3(mapFromWorld) * faceNormal * vec3(side * texel, side * texel, 1.0);
    vec2 slope = clamp(n.xy / max(-n.z, 0.05), -8.0, 8.0) * texel;  // of the surface's own z, a texel

    vec2 centre = at.xy * side - 0.5;
    vec2 first = floor(centre) - 1.0;
    vec3 lit = vec3(0.0);
    vec4 gaps = vec4(1e9);
    for (int block = 0; block < 4; ++block) {
        vec2 corner = first + 2.0 * vec2(block & 1, block >> 1);
        vec3 where = vec3((corner + 1.0) / side, float(sun * kCascades + cascade));
        vec4 x = corner.x - centre.x + vec4(0.0, 1.0, 1.0, 0.0);  // in textureGather's order
        vec4 y = corner.y - centre.y + vec4(1.0, 1.0, 0.0, 0.0);
        vec4 depths = textureGather(shadowDepths, where);
        if (suns[sun].depthRange.z != 0.0) depths = min(depths, textureGather(movingShadowDepths, where));
        vec4 own = (at.z + x * slope.x + y * slope.y - 0.3 * texel - suns[sun].depthRange.x) / suns[sun].depthRange.y;
        vec4 open = step(min(own, 1.0), depths);
        gaps = min(gaps, mix(own - depths, gaps, equal(open, vec4(1.0))));
        if (area != kAnyArea) {
            uvec4 struck = textureGather(shadowAreas, where);
            open *= max(vec4(equal(struck, uvec4(area))), vec4(equal(struck, uvec4(kAnyArea))));
        }
        open *= clamp(2.0 - abs(x), 0.0, 1.0) * clamp(2.0 - abs(y), 0.0, 1.0);
#ifdef SUN_FILTERS
        for (int i = 0; i < 4; ++i)
            lit += open[i] * filterAt(texelFetch(sunFilters, ivec3(clamp(centre + vec2(x[i], y[i]) + 0.5, 0.0, side - 1.0), where.z), 0), own[i]);
#else
        lit += dot(open, vec4(1.0));
#endif
    }
    float gap = min(min(gaps.x, gaps.y), min(gaps.z, gaps.w)) * suns[sun].depthRange.y / texel;
    return vec4(lit / 9.0, 1.0 - smoothstep(kTouching.x, kTouching.y, gap));
}

/// In a corner, the light may be from the wall's far side. The air towards the eye is surely on the near side, so there
/// the point gets no more light than that does.
vec3 sunInCascade(int sun, int cascade, vec3 point, vec3 faceNormal, uint area) {
    const float kClearOfFilter = 5.0;  // texels
    vec4 own = filterSun(sun, cascade, point, faceNormal, area);
    if (own.rgb == vec3(0.0) || own.a == 0.0) return own.rgb;
    vec3 air = point + towardsEye(point - frame.eye.xyz) * (kClearOfFilter * suns[sun].texelSizes[cascade]);
    return mix(own.rgb, min(own.rgb, filterSun(sun, cascade, air, faceNormal, area).rgb), own.a);
}

/// `area` is kAnyArea outdoors, in a doorway and on what moves.
vec3 sunlight(int sun, vec3 point, vec3 faceNormal, uint area) {
    vec3 lit = vec3(0.0);
    float left = 1.0;
    for (int cascade = 0; cascade < kCascades && left > 0.0; ++cascade) {
        vec2 off = abs((suns[sun].mapFromWorld[cascade] * vec4(point, 1.0)).xy * 2.0 - 1.0);
        float fraction = left * clamp((0.97 - max(off.x, off.y)) * 12.0, 0.0, 1.0);
        if (fraction > 0.0) lit += fraction * sunInCascade(sun, cascade, point, faceNormal, area);
        left -= fraction;
    }
    return lit + left;
}
