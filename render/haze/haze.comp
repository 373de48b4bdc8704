// Finds the light that haze scatters towards the eye, once, along a few of the view rays. A ray is followed from the
// eye's area through the portals, and each point of it is lit as a surface of its own area would be: so no light
// comes through a wall. Each ray of a 4 x 4 block takes its own points, and BLUR takes the mean of such a block, so the
// result is smooth with no history and the same at any frame rate.
#include "render/geometry/gbuffer.glsl"
#include "render/haze/haze.glsl"

layout(binding = 0) writeonly uniform image2D target;

#ifdef BLUR

vec4 compute(ivec2 texel) {
    float depth = texelFetch(hazeLight, texel, 0).a;
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 25; ++i) {
        ivec2 offset = ivec2(i % 5, i / 5) - 2;
        ivec2 at = texel + offset;
        ivec2 last = textureSize(hazeLight, 0) - 1;
        at += 4 * (ivec2(lessThan(at, ivec2(0))) - ivec2(greaterThan(at, last)));  // a ray with the same points
        vec4 ray = texelFetch(hazeLight, clamp(at, ivec2(0), last), 0);
        vec2 weights = min(2.5 - vec2(abs(offset)), 1.0);  // the two outer rows have the same points, and count half
        sum += vec4(ray.rgb, 1.0) * (weights.x * weights.y * likenessOfDepths(ray.a, depth));
    }
    return vec4(sum.rgb / sum.a, depth);
}

#else

#include "render/shadows/sun_shadows.glsl"
#ifdef LAMPS
#include "render/lamps/lamps.glsl"
#endif

/// Dust scatters mostly onwards. This is the g of Henyey and Greenstein's phase function.
const float kAnisotropy = 0.4;

/// Times pi, as a light's colour is the brightness that it gives a white surface.
float phase(float cosine) {
    float g = kAnisotropy;
    float base = 1.0 + g * g - 2.0 * g * cosine;
    return 0.25 * (1.0 - g * g) / (base * sqrt(base));
}

const int kMaxLegs = 4;

/// A view ray within the haze, cut into a leg for each area. It ends with the last of them.
struct HazeRay {
    vec3 direction;
    float from;
    float thickness;  ///< its mean
    float opacity;
    vec4 ends;
    uvec4 areas;
    bvec4 isOpen;  ///< whether light can leave the area
    int legs;
};

HazeRay followRay(vec3 direction, vec3 span) {
    HazeRay ray = HazeRay(direction, span.x, span.z / (span.y - span.x), 1.0 - exp(-span.z), vec4(span.y), uvec4(0u), bvec4(false), 0);
    uint area = haze.eyeArea;
    for (float reached = -1e-3; reached < span.y && ray.legs < kMaxLegs; ++ray.legs) {
        float end = span.y;
        uint next = area;
        bool isOpen = false;
        for (uint i = 0u; i < haze.portalCount; ++i) {
            LsaoPortal portal = haze.portals[i];
            vec3 at = lsaoTurn(portal.axisX, portal.axisY, portal.axisZ, frame.eye.xyz) + vec3(portal.axisX.w, portal.axisY.w, portal.axisZ.w);
            vec3 along = lsaoTurn(portal.axisX, portal.axisY, portal.axisZ, direction);
            float away = -at.z / along.z;
            isOpen = isOpen || ((area == portal.back || area == portal.front) && portal.shut < 1.0);
            if (area != (along.z > 0.0 ? portal.back : portal.front) || !(away > reached && away < end)) continue;
            if (any(greaterThan(abs(at.xy + along.xy * away), portal.halfSize + 0.02))) continue;
            end = away;
            next = along.z > 0.0 ? portal.front : portal.back;
        }
        bvec4 isOwn = greaterThanEqual(ivec4(0, 1, 2, 3), ivec4(ray.legs));
        ray.ends = mix(ray.ends, vec4(end), isOwn);
        ray.areas = mix(ray.areas, uvec4(area), isOwn);
        ray.isOpen = mix(ray.isOpen, bvec4(isOpen), isOwn);
        reached = end;
        area = next;
    }
    return ray;
}

/// The distance within which that fraction of the haze's light is scattered.
float distanceAt(HazeRay ray, float fraction) {
    float part = fraction * ray.opacity;
    return ray.from + (part < 0.01 ? part : -log(1.0 - part)) / ray.thickness;
}

/// kMaxLegs beyond the last.
int legAt(HazeRay ray, float away) {
    return int(dot(vec4(greaterThan(vec4(away), ray.ends)), vec4(1.0)));
}

/// A texel of the shadow map may lie on both sides of a thin wall, so it counts only if what it strikes is in the same
/// area. But a shaft may also pass through a room that is open, and then all four texels round the point must be clear.
vec3 sunInAir(vec3 point, uint area, bool isOpen) {
    int cascade = 0;
    vec3 at = (suns[0].mapFromWorld[0] * vec4(point, 1.0)).xyz;
    while (cascade < kCascades - 1 && max(abs(at.x - 0.5), abs(at.y - 0.5)) > 0.48) at = (suns[0].mapFromWorld[++cascade] * vec4(point, 1.0)).xyz;
    if (max(abs(at.x - 0.5), abs(at.y - 0.5)) > 0.5) return vec3(area == 0u);
    vec3 where = vec3(at.xy, float(cascade));
    vec4 depths = textureGather(shadowDepths, where);
    if (suns[0].depthRange.z != 0.0) depths = min(depths, textureGather(movingShadowDepths, where));
    float own = min((at.z - suns[0].depthRange.x) / suns[0].depthRange.y, 1.0);
    vec4 open = step(own, depths);
    if (area != 0u && !(isOpen && open == vec4(1.0))) open *= vec4(equal(textureGather(shadowAreas, where), uvec4(area)));
#ifdef SUN_FILTERS
    return dot(open, vec4(0.25)) * filterAt(textureLod(sunFilters, where, 0.0), own);
#else
    return vec3(dot(open, vec4(0.25)));
#endif
}

vec3 sunAlong(HazeRay ray, float jitter) {
    vec3 sum = vec3(0.0);
    for (uint i = 0u; i < haze.sunSteps; ++i) {
        float away = distanceAt(ray, (float(i) + jitter) / float(haze.sunSteps));
        int leg = legAt(ray, away);
        if (leg < kMaxLegs) sum += sunInAir(frame.eye.xyz + ray.direction * away, ray.areas[leg], ray.isOpen[leg]);
    }
    return sum * frame.sunColor.rgb * (phase(dot(ray.direction, frame.toSun.xyz)) / max(float(haze.sunSteps), 1.0));
}

/// The light from ahead and that from behind, shared as the phase function shares them.
vec3 cellsAlong(HazeRay ray, float jitter) {
    const float kFromAhead = 0.5 + 0.7 * kAnisotropy;
    vec3 sum = vec3(0.0);
    for (uint i = 0u; i < haze.lightSteps; ++i) {
        float away = distanceAt(ray, (float(i) + jitter) / float(haze.lightSteps));
        int leg = legAt(ray, away);
        if (leg == kMaxLegs) continue;
        BakedLight baked = bakedLight(ray.areas[leg], kLsaoNoPortal, frame.eye.xyz + ray.direction * away, ray.direction, ray.direction, -ray.direction, true);
        vec4 light = mix(baked[1], baked[0], kFromAhead);
        sum += frame.ambientColor.rgb * light.w + light.rgb;
    }
    return sum / float(haze.lightSteps);
}

#ifdef LAMPS
/// Each lamp gets points of its own, at even angles as it sees them, which cancels its inverse square (Kulla and
/// Fajardo, "Importance Sampling Techniques for Path Tracing in Participating Media", 2012).
vec3 lampsAlong(HazeRay ray, float jitter, float baked) {
    const float kMinMiss = 0.05;  // metres by which a ray is taken to miss a lamp
    vec3 sum = vec3(0.0);
    for (uint i = 0u; i < uint(ray.legs) * haze.lightSteps; ++i) {
        uint leg = i / haze.lightSteps;
        vec2 span = vec2(leg == 0u ? ray.from : max(ray.ends[max(leg, 1u) - 1u], ray.from), ray.ends[leg]);
        float fraction = (float(i % haze.lightSteps) + jitter) / float(haze.lightSteps);
        LampWalk walk = walkLamps(ray.areas[leg], baked);
        for (uint end = span.y > span.x ? walk.end : 0u; walk.next < end;) {
            LampShape shape = readLamp(lampListWord(walk.next) & (kLeafBit - 1u)).shape;
            vec3 toLamp = shape.position - frame.eye.xyz;
            float abreast = shape.isDirectional != 0u ? 0.0 : dot(toLamp, ray.direction);
            float miss = shape.isDirectional != 0u ? kHazeReach : max(distance(toLamp, ray.direction * abreast), kMinMiss);
            vec2 angles = atan((span - abreast) / miss);
            float past = miss * tan(mix(angles.x, angles.y, fraction));
            float away = clamp(abreast + past, span.x, span.y);
            vec3 point = frame.eye.xyz + ray.direction * away;
            walk.end = walk.next + 1u;
            if (!findNextLamp(walk, point, lampAt(shape, point).xyz)) continue;
            float metres = (angles.y - angles.x) * min(miss * miss + past * past, shape.isDirectional != 0u ? 1e30 : dot(shape.position - point, shape.position - point)) / miss;
            vec3 light = walk.color * lampShadow(walk.lamp, point, walk.toLamp, ray.areas[leg] == 0u ? kAnyArea : ray.areas[leg]);
            sum += light * (phase(dot(ray.direction, walk.toLamp)) * metres * exp(-ray.thickness * (away - ray.from)));
        }
    }
    return sum * (ray.thickness / max(ray.opacity, 1e-12) / float(haze.lightSteps));
}
#endif

vec4 compute(ivec2 texel) {
    const float kClearOfSurface = 0.01;  // metres
    ivec2 pixel = min(texel * int(haze.stride) + int(haze.stride / 2u), ivec2(frame.size.xy) - 1);
    float depth = min(depthOf(texelFetch(gDepth, pixel, 0).r), kHazeReach);
    vec3 relative = relativeAtSample(pixel, 0, depth);
    vec3 direction = normalize(relative);
    vec3 span = hazeAlong(direction, length(relative) - kClearOfSurface);
    if (span.z < 1e-6) return vec4(0.0, 0.0, 0.0, depth);
    HazeRay ray = followRay(direction, span);

    ivec2 bits = ivec2(texel.x ^ texel.y, texel.y);  // Bayer's matrix
    float jitter = (float((bits.x & 1) << 3 | (bits.y & 1) << 2 | (bits.x & 2) | (bits.y & 2) >> 1) + 0.5) / 16.0;
    vec3 light = cellsAlong(ray, jitter);
#ifdef LAMPS
    light += lampsAlong(ray, jitter, luminance(light));
#endif
    light += sunAlong(ray, jitter);
    return vec4(any(isnan(light)) ? vec3(0.0) : light, depth);
}

#endif

void main() {
    ivec2 texel = threadPixel();
    if (all(lessThan(texel, imageSize(target)))) imageStore(target, texel, compute(texel));
}
