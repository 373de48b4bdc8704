// bake/color/lit_surfaces.cpp on the GPU. With PHOTONS a thread follows one of a lamp's, and without it takes one point
// of the surfaces.
#include "base/gl/threads.glsl"
#include "base/spiral.glsl"
#include "bake/rays/rays.glsl"
#include "bake/rays/lamp_sums.glsl"
#include "bake/color/reflections.glsl"
#include "level/lights/lamp.glsl"
#ifdef TERMS
#include "bake/doors/terms.glsl"
#endif

struct Lamp {
    LampShape shape;
    vec3 color;
    uint area;
    uint fitting;
    uint castsShadow;
    uint portal;  // that it is in
};

layout(std430, binding = kLampSlot) readonly buffer Lamps { Lamp lamps[]; };  // the directional ones first
layout(std430, binding = kShadowSlot) readonly buffer Shadows { uint shadows[]; };
layout(std430, binding = kFirstPointSlot) readonly buffer FirstPoints { uint firstPoints[]; };  // by facet and side

uniform uint firstThread;
uniform uint threadCount;
uniform uint directionalCount;
uniform uint photonsALamp;
uniform uint sideCount;
uniform float maxAlbedo;

const uint kShadowless = 0xffffffffu;

Lamp lamp;  // whose light the thread is following

bool castsShadow(uint facet) {
    return lamp.castsShadow != 0u && shadows[facet] != kShadowless && (lamp.fitting == 0u || shadows[facet] != lamp.fitting);
}

void addToFace(uint cell, uint face, float cellSize, vec3 actual, vec3 ofUnitLight, uvec2 doors) {
    uvec3 units = uvec3(ofUnitLight * (kUnitSteps / (cellSize * cellSize)) + 0.5);
    for (uint c = 0u; c < 3u; ++c)
        if (units[c] != 0u) atomicAdd(unitSums[18u * cell + 3u * face + c], units[c]);
    if (actual == vec3(0.0)) return;
#ifdef TERMS
    cell = termFor(termStarts[cell], termStarts[cell + 1u], doors);
    if (cell == kLsaoNoCell) return;
#endif
    for (uint c = 0u; c < 3u; ++c) {
        uint at = 2u * (18u * cell + 3u * face + c);
        float value = actual[c] / brightest;
        uint low = uint(fract(value) * kWordSteps);
        uint high = uint(value) + uint(atomicAdd(actualSums[at], low) + low < low);
        if (high != 0u) atomicAdd(actualSums[at + 1u], high);
    }
}

vec3 albedoOf(uint facet) {
    return surfaceLight(facetColor(facetColors[facet]), maxAlbedo, vec3(1.0));
}

#ifdef PHOTONS

/// As DirectLight::shootPhotons().
void follow(uint thread) {
    const int kMaxLit = 16;
    lamp = lamps[directionalCount + thread / photonsALamp];
    uint index = thread % photonsALamp;
    vec2 cone = lamp.shape.cone;
    float depth = 1.0 - (cone.x > 0.0 ? max(-cone.y / cone.x, -1.0) : -1.0);
    vec3 direction = frameAround(lamp.shape.direction) * spiralOnSphere(int(index), int(photonsALamp), 1.0, 1.0 - depth);
    vec3 flux = lamp.color * (2.0 * kPi * depth / float(photonsALamp));

    Ray ray = rayFrom(lamp.shape.position, direction, kEndless, hashBits(index), lamp.area, kAnyArea);
    if (lamp.portal != kLsaoNoPortal)
        ray.route = routePast(ray.route, lsaoPortals[lamp.portal].back | lsaoPortals[lamp.portal].front << 16u, maskOfPortal(lamp.portal));
    for (int hits = 0; hits < kMaxLit; ++hits) {
        if (!advance(ray, false)) break;
        bool isPaneSide = isOnPaneSide(ray);
        if (ray.away < kLampRadius && !isPaneSide) continue;
        vec3 normal = normalOf(facets[ray.facet]) * (ray.isFront ? 1.0 : -1.0);
        uint code = isPaneSide ? codeFacedByPane(placeOf(ray), normal) : placeOf(ray);
        if (code != kHiddenArea && hasRouteTo(ray, codeArea(code))) {
            vec3 light = flux * ray.passed * lampFade(lamp.shape, direction, ray.away);
            addReflection(Reflection(pointOf(ray), normal, codeArea(code), codePortal(code), light * albedoOf(ray.facet), vec3(0.0),
                                     doorsOnRouteTo(ray, codeArea(code))));
        }
        if (!isPaneSide && castsShadow(ray.facet)) break;
    }
}

#else

/// As DirectLight::fromLamp(), for a directional lamp.
vec3 fromLamp(vec3 point, vec3 normal, uint area, uint random, out uvec2 doors) {
    doors = uvec2(0u);
    float cosine = -dot(normal, lamp.shape.direction);
    if (cosine <= 0.0) return vec3(0.0);
    Ray ray = rayFrom(point, -lamp.shape.direction, kEndless, random, area, lamp.area);
    bool isLetIn = false;  // by a roof that casts no shadow
    bool isShaded = false;
    while (!isShaded) {
        if (!advance(ray, true)) break;
        isShaded = castsShadow(ray.facet);
        isLetIn = lamp.castsShadow != 0u;
    }
    if (isShaded) return vec3(0.0);
    doors = doorsOnRouteTo(ray, lamp.area);
    return isLetIn || hasRouteTo(ray, lamp.area) ? lamp.color * ray.passed * cosine : vec3(0.0);
}

uint sideOfPoint(uint point) {
    uvec2 range = uvec2(0u, sideCount);
    while (range.y - range.x > 1u) {
        uint middle = (range.x + range.y) / 2u;
        range = firstPoints[middle] <= point ? uvec2(middle, range.y) : uvec2(range.x, middle);
    }
    return range.x;
}

void follow(uint thread) {
    uint side = sideOfPoint(thread);
    uint index = thread - firstPoints[side];
    float count = float(firstPoints[side + 1u] - firstPoints[side]);
    Facet facet = facets[side / 2u];
    bool isBack = side % 2u == 1u;
    float root = sqrt((float(index) + 0.5) / count);
    float across = fract(0.3 - goldenTurns(index));  // as spreadWeights()
    if (isBack) across = 1.0 - across;
    vec3 point = facet.a + ((facet.b - facet.a) * across + (facet.c - facet.a) * (1.0 - across)) * root;
    vec3 normal = normalOf(facet) * (isBack ? -1.0 : 1.0);
    uint code = codeAt(isBack ? facet.back : facet.front, point);
    if (code == kHiddenArea) return;

    // A floor reflects nothing where it runs on under a wall, and must not take a share of the light beside it.
    vec3 lifted = point + normal * kLsaoLift;
    lamp.castsShadow = 0u;
    Ray up = rayFrom(lifted, normal, kEndless, 0u, 0u, 0u);
    bool hasHit = advance(up, true);
    if (hasHit && !up.isFront && facetKind(facets[up.facet].bits) == kSolid) return;

    if (facetKind(facet.bits) >= kReflectingFace) code = codeFacedByPane(code, normal);
    float area = length(cross(facet.b - facet.a, facet.c - facet.a)) / 2.0;
    vec3 share = albedoOf(side / 2u) * (float(facetCoverage(facet.bits)) / 255.0 * area / count);
    for (uint i = 0u; i < max(directionalCount, 1u); ++i) {
        lamp = lamps[i];
        uvec2 doors = uvec2(0u);
        vec3 light = i < directionalCount ? fromLamp(lifted, normal, codeArea(code), hashBits(thread), doors) : vec3(0.0);
        addReflection(Reflection(point, normal, codeArea(code), codePortal(code), light * share, i == 0u ? share : vec3(0.0), doors));
    }
}

#endif

void main() {
    if (threadIndex() < threadCount) follow(firstThread + threadIndex());
}
