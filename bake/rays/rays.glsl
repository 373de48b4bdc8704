// Traces rays on the GPU, as a Tracer does on the CPU. The sweep's parallel lines cannot be aimed, so the first light of
// a layer comes by these. A ray goes from one facet to the next, and notes the panes and portals that it passes.
#include "base/random.glsl"
#include "bake/gpu/places.glsl"
#include "bake/gpu/route.glsl"
#include "bake/rays/bvh.glsl"

layout(std430, binding = kBvhSlot) readonly buffer Bvh { BvhNode bvh[]; };
layout(std430, binding = kFacetColorSlot) readonly buffer FacetColors { uint facetColors[]; };

uniform bool visAreas;

const float kPi = 3.14159265;
const float kEndless = 1e12;
const uint kNoNode = 0xffffffffu;
const uint kAnyArea = 0x10000u;

/// The includer says whether a pane filters its rays.
bool castsShadow(uint facet);

struct Ray {
    vec3 from;
    vec3 direction;
    float reach;
    uint random;
    uint start;  // its first area
    uint goal;   // the route is followed until it holds this area
    Route route;
    vec3 passed;     // by the panes so far
    uint firstArea;  // that outside the first portal's face, or kAnyArea
    // The last facet that it has met.
    float away;
    uint facet;
    bool isFront;
};

Ray rayFrom(vec3 from, vec3 direction, float reach, uint random, uint start, uint goal) {
    return Ray(from, direction, reach, random, start, goal, routeStartingIn(start), vec3(1.0), kAnyArea, -1.0, kNoFacet, false);
}

mat3 frameAround(vec3 z) {
    vec3 x = normalize(abs(z.y) < 0.9 ? vec3(z.z, 0.0, -z.x) : vec3(z.y, -z.x, 0.0));
    return mat3(x, cross(z, x), z);
}

struct Nearest {
    float away;
    uint facet;
    bool isFront;
};

vec3 alongRay(mat3 frame, vec3 from, vec3 point) {
    precise vec3 p = point - from;
    precise vec3 turned = vec3(frame[0].x, frame[1].x, frame[2].x) * p.x + vec3(frame[0].y, frame[1].y, frame[2].y) * p.y +
                          vec3(frame[0].z, frame[1].z, frame[2].z) * p.z;
    return turned;
}

/// Facets are ordered by their distance and then by their number, so the hierarchy's shape never matters.
void testFacet(Ray ray, mat3 frame, uint index, inout Nearest nearest) {
    const float kTie = 1e-4;  // metres; coplanar faces get the order that tieBias() gives them in the lists
    Facet facet = facets[index];
    vec3 a = alongRay(frame, ray.from, facet.a);
    vec3 b = alongRay(frame, ray.from, facet.b);
    vec3 c = alongRay(frame, ray.from, facet.c);
    vec3 weights = cornerWeights(a.xy, b.xy, c.xy);
    float area = weights.x + weights.y + weights.z;
    if (area == 0.0 || any(lessThan(weights * sign(area), vec3(0.0)))) return;
    float away = dot(weights, vec3(a.z, b.z, c.z)) / area;
    if (!(away > 0.0)) return;

    uint kind = facetKind(facet.bits);
    bool isFront = area < 0.0;
    if (kind >= kReflectingFace || (kind == kSolid && !isFront)) away -= kTie / 2.0;
    if (kind == kOneSided && !isFront) away += 2.0 * kTie;
    if (away < ray.away || (away == ray.away && index <= ray.facet)) return;
    if (away > nearest.away || (away == nearest.away && index > nearest.facet)) return;
    if (kind == kReflectingFace && !isFront) return;
    if (kind != kPane && !facetStops(facet.bits, hashBits(ray.random + hashBits(index)))) return;
    nearest = Nearest(away, index, isFront);
}

bool findNextFacet(inout Ray ray) {
    mat3 frame = frameAround(ray.direction);
    vec3 inverse = 1.0 / mix(ray.direction, vec3(1e-15), lessThan(abs(ray.direction), vec3(1e-15)));
    Nearest nearest = Nearest(ray.reach, kNoFacet, false);
    uint stack[kMaxBvhDepth];
    uint size = 0u;
    for (uint node = 0u; node != kNoNode;) {
        uvec2 inner = uvec2(kNoNode);  // the children that are still to be visited
        uvec4 leaves = uvec4(kNoFacet);
        vec2 entries;
        for (int i = 0; i < 2; ++i) {
            BvhChild child = bvh[node].children[i];
            vec3 low = (child.low - ray.from) * inverse;
            vec3 high = (child.high - ray.from) * inverse;
            vec3 enter = min(low, high);
            vec3 leave = max(low, high);
            entries[i] = max(max(enter.x, enter.y), max(enter.z, max(ray.away, 0.0)));
            bool isMet = entries[i] <= min(min(leave.x, leave.y), min(leave.z, nearest.away));
            if (isMet && child.first < kBvhLeafBit) inner[i] = child.first;
            if (isMet && child.first >= kBvhLeafBit) leaves = uvec4(child.first, child.second, leaves.xy);
        }
        for (; leaves != uvec4(kNoFacet); leaves = uvec4(leaves.yzw, kNoFacet))
            if (leaves.x != kNoFacet) testFacet(ray, frame, leaves.x & ~kBvhLeafBit, nearest);
        if (inner.x == kNoNode || (inner.y != kNoNode && entries.y < entries.x)) inner = inner.yx;  // the nearer first
        if (inner.y != kNoNode) stack[size++] = inner.y;
        node = inner.x;
        if (node == kNoNode && size > 0u) node = stack[--size];
    }
    if (nearest.facet == kNoFacet) return false;
    ray.away = nearest.away;
    ray.facet = nearest.facet;
    ray.isFront = nearest.isFront;
    return true;
}

vec3 pointOf(Ray ray) {
    return ray.from + ray.direction * ray.away;
}

bool isOnPaneSide(Ray ray) {
    return facetKind(facets[ray.facet].bits) >= kReflectingFace;
}

/// Notes the pane or the portal's face that the ray has met. Says whether it goes on.
bool passFacet(inout Ray ray, bool passesPaneSides) {
    Facet facet = facets[ray.facet];
    uint kind = facetKind(facet.bits);
    if (kind == kPane && castsShadow(ray.facet)) ray.passed *= facetColor(facetColors[ray.facet]);
    if (kind == kPortalFace) {
        uint areas = areasOfFace(facet, codeAt(facet.front, pointOf(ray)));
        if (ray.firstArea == kAnyArea) ray.firstArea = areas & 0xffffu;
        if (!routeHolds(ray.route.areas, ray.goal)) ray.route = routePast(ray.route, areas, maskOfPortal(facetPortal(facet.bits)));
    }
    return kind == kPane || kind == kPortalFace || (kind >= kReflectingFace && passesPaneSides);
}

/// Goes on to the next surface, or reflecting side of a pane. Says whether there is one.
///
/// The loops that trace have one way out. With returns inside them, NVIDIA's compiler takes minutes.
bool advance(inout Ray ray, bool passesPaneSides) {
    bool hasHit = false;
    for (bool goesOn = true; goesOn;) {
        hasHit = findNextFacet(ray);
        goesOn = false;
        if (hasHit) goesOn = passFacet(ray, passesPaneSides);
    }
    return hasHit;
}

/// The code of the place that the ray has met, or kHiddenArea for a back.
uint placeOf(Ray ray) {
    Facet facet = facets[ray.facet];
    if (!ray.isFront && !hasTwoFronts(facetKind(facet.bits))) return kHiddenArea;
    return codeAt(ray.isFront ? facet.front : facet.back, pointOf(ray));
}

bool hasRouteTo(Ray ray, uint area) {
    return !visAreas || area == ray.start || routeHolds(ray.route.areas, area);
}

uvec2 doorsOnRouteTo(Ray ray, uint area) {
    return area == ray.start || !routeHolds(ray.route.areas, area) ? uvec2(0u) : doorsTo(ray.route, area);
}
