// bake/color/emitter_generator.cpp on the GPU. A thread takes one lane of one cell.
#include "base/gl/threads.glsl"
#include "bake/gpu/channels.glsl"
#include "bake/gpu/own_air.glsl"
#include "bake/rays/rays.glsl"
#include "bake/rays/emitter_samples.glsl"
#include "bake/parts/site_parts.glsl"
#include "level/lights/lamp.glsl"
#ifdef TERMS
#include "bake/doors/terms.glsl"
#endif

layout(std430, binding = kRaySiteSlot) readonly buffer Sites { CellSite sites[]; };
layout(std430, binding = kRayActiveSlot) readonly buffer Active { uint activeCells[]; };
layout(std430, binding = kRaySumSlot) buffer Sums { CellSums sums[]; };

uniform uint slotCount;
uniform uint pointCount;  // of the pass
uniform uint firstPoint;
uniform uint lastPoint;
uniform uint seed;

bool castsShadow(uint facet) {
    return true;
}

vec3 unitFloats(uint random) {
    return vec3(unitFloat(hashBits(random)), unitFloat(hashBits(random + 1u)), unitFloat(hashBits(random + 2u)));
}

/// By the light rule, for one line through the point.
bool isOwnAir(CellSite site, vec3 point, vec3 offset, uint random) {
    if (!isOwnPart(site, offset)) return false;
    vec3 chances = unitFloats(random);
    float y = 2.0 * chances.x - 1.0;
    vec3 direction = vec3(sqrt(1.0 - y * y) * vec2(cos(2.0 * kPi * chances.y), sin(2.0 * kPi * chances.y)), y).xzy;
    uvec2 ends = uvec2(kEndsInSky);
    uvec2 areas = uvec2(0u);
    vec2 cellsAway = vec2(kEndless);
    for (int i = 0; i < 2; ++i) {
        Ray ray = rayFrom(point, i == 0 ? direction : -direction, kEndless, random, site.area, site.area);
        if (advance(ray, true)) {
            uint code = placeOf(ray);
            bool isOpenBack = !ray.isFront && facetKind(facets[ray.facet].bits) == kOneSided;
            ends[i] = code != kHiddenArea ? kEndsOnFront : isOpenBack ? kEndsOnOpenBack : kEndsInside;
            areas[i] = visAreas || code == kHiddenArea ? codeArea(code) : 0u;
            cellsAway[i] = ray.away / site.size;
        }
        if (ray.firstArea != kAnyArea) areas[i] = ray.firstArea;
    }
    return isInAir(ends.x, cellsAway.x, ends.y, cellsAway.y, site.area) && isOwnArea(site, offset, areas.x, areas.y);
}

/// As DirectLight::passing(), for one term.
vec3 passing(EmitterSample picked, vec3 point, uint cell, uint area, uint random) {
    Ray ray = rayFrom(point, picked.direction, picked.away, random, area, picked.area);
    vec3 passed = vec3(0.0);
    for (int leg = 0; leg < 2; ++leg) {  // the route may need a portal whose face is right at the emitter
        if (advance(ray, true) && leg == 0) return vec3(0.0);
        if (leg == 0) passed = ray.passed;
        if (hasRouteTo(ray, picked.area)) break;
        ray.reach += kLampRadius;
    }
#ifdef TERMS
    if (termFor(termCells[cell].first, cell + 1u, doorsOnRouteTo(ray, picked.area)) != cell) return vec3(0.0);
#endif
    return hasRouteTo(ray, picked.area) ? passed : vec3(0.0);
}

void main() {
    const float kMeanCosine = 0.5;  // the weight that a line has in the other generators
    uint slot = threadIndex();
    if (slot >= slotCount) return;
    uint lane = gl_GlobalInvocationID.z;
    uint cell = activeCells[slot];
    CellSite site = sites[cell];
    mat3 axes = mat3(lsaoGrids[site.grid].axisX.xyz, lsaoGrids[site.grid].axisY.xyz, lsaoGrids[site.grid].axisZ.xyz);
    CellSums sum = sums[lane * slotCount + slot];
#ifdef TERMS
    uint random = hashBits(seed + hashBits(termCells[cell].first));  // a cell's terms take the same samples
#else
    uint random = hashBits(seed + hashBits(cell));
#endif
    for (uint p = firstPoint + lane; p < lastPoint; p += gl_NumWorkGroups.z) {
        vec3 offset = fract(unitFloats(random) + float(p) * vec3(0.8191725, 0.6710436, 0.5497005)) - 0.5;
        vec3 point = site.centre + axes * offset * site.size;
        uint own = hashBits(random + 3u + p);
        if (!isOwnAir(site, point, offset, own)) continue;
        for (uint i = 0u; i < kRaysAnEmitterPoint; ++i) {
            // Each point's rays are spread over the emitters, and the next point's lie between them.
            float spread = fract(unitFloat(random) + float(i * pointCount + p) / float(kRaysAnEmitterPoint * pointCount));
            own = hashBits(own + 3u);
            EmitterSample picked;
            bool isLit = sampleEmitters(point, site.area, spread, own, picked);
            vec3 light = isLit ? picked.light * passing(picked, point, cell, site.area, ~own) : vec3(0.0);
            vec3 cosines = isLit ? picked.direction * axes : vec3(0.0);
            for (int face = 0; face < 6; ++face) {
                float weight = faceWeight(face, kMeanCosine, point.y < site.ground);
                sum.weight[face] += weight;
                for (int c = 0; c < 3; ++c) sum.light[3 * face + c] += weight * max(faceCosine(face, cosines), 0.0) * light[c];
            }
        }
    }
    sums[lane * slotCount + slot] = sum;
}
