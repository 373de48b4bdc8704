// Gives each node its marker and its brightness, which comes from the cells so far; or a portal's two areas.
#include "bake/sweep/tiles.glsl"
#include "level/trace/light_rule.glsl"
#include "bake/gpu/places.glsl"
#include "bake/sweep/reflector.glsl"

#ifdef TERMS
layout(std430, binding = kReflectorSlot) writeonly buffer Reflectors { Reflector reflectors[]; };
#endif

#ifdef COLOR
layout(std430, binding = kSourceSlot) readonly buffer Sources { uint sourceWords[]; };
layout(std430, binding = kFacetColorSlot) readonly buffer FacetColors { uint facetColors[]; };
#endif

#include "bake/cells/bounce.glsl"
#include "lsao/color_codes.glsl"

uniform uint maxNodes;
uniform float maxAlbedo;  // 0 before the first bounce
uniform bool visAreas;

/// One of the two nearest codes, by chance, so that the mean is the brightness itself.
uint encodeBrightness(float brightness, float random) {
    float low = min(floor(sqrt(sqrt(brightness)) * float(kWhite)), float(kWhite - 1u));
    vec2 roots = vec2(low, low + 1.0) / float(kWhite);
    vec2 values = roots * roots * roots * roots;
    return uint(low) + (brightness > mix(values.x, values.y, random) ? 1u : 0u);
}

#ifdef TERMS
Reflector reflectorAt(uint code, vec3 point, vec3 normal, vec3 albedo, uint random) {
    uvec2 picked = code == kHiddenArea ? uvec2(kLsaoNoCell) : pickCell(codeArea(code), codePortal(code), point, normal, random);
    if (picked.x == kLsaoNoCell) return Reflector(kLsaoNoCell, 0u, 0u, 0u);
    bool readsOtherSide = picked.y != codeArea(code) && int(picked.y) != lsaoGrids[codeArea(code)].coarser;
    return Reflector(picked.x, packSnorm4x8(vec4(inGrid(picked.y, normal), 0.0)),
                     encodeColor(surfaceLight(albedo, maxAlbedo, vec3(1.0))),
                     readsOtherSide ? doorCodeOf(maskOfPortal(codePortal(code))) : 0u);
}
#endif

void shade(uint index) {
    ListNode node = nodes[index];
    ListTile tile = tiles[node.first >> kPixelBits];
    Facet facet = facets[node.facet];
    uint kind = facetKind(facet.bits);
    if (kind == kPane) {
        nodes[index].first = node.second | kPaneEntry;
#ifdef COLOR
        nodes[index].second = encodeColor(facetColor(facetColors[node.facet]));
#else
        nodes[index].second = encodeColor(vec3(facetAlbedo(facet.bits)));
#endif
        return;
    }
    uint pixel = node.first & ((1u << kPixelBits) - 1u);
    ivec2 at = tile.rect.xy + ivec2(pixel % uint(tile.rect.z), pixel / uint(tile.rect.z));

    vec3 normal = normalOf(facet);
    bool facesBack = (node.second & kFacesBack) != 0u;
    bool isBack = hasTwoFronts(kind) && facesBack != (dot(normal, tile.toDepth.xyz) < 0.0);
    float depth = unpackDepth(tile, float(node.second >> kDepthShift) - tieBias(tile, kind, normal, facesBack));
    vec3 point = (tile.toX.xyz * (float(at.x) - tile.toX.w) + tile.toY.xyz * (float(at.y) - tile.toY.w)) *
                     (tile.jitter.w * tile.jitter.w) +
                 tile.toDepth.xyz * ((depth - tile.toDepth.w) / dot(tile.toDepth.xyz, tile.toDepth.xyz));
    uint code = visAreas ? codeAt(isBack ? facet.back : facet.front, point) : 0u;

    if (kind == kPortalFace) {
        nodes[index].first = node.second | kPortalEntry;
        nodes[index].second = areasOfFace(facet, code);
        nodes[index].facet = doorCodeOf(maskOfPortal(facetPortal(facet.bits)));
        return;
    }
    uint random = hashBits(node.facet + hashBits(tile.random + uint(at.x + at.y * 40503)));
    normal = isBack ? -normal : normal;
    point = bouncePoint(point, normalize(tile.toDepth.xyz) * (facesBack ? 1.0 : -1.0));
    bool isPaneSide = kind >= kReflectingFace;
    if (isPaneSide) code = codeFacedByPane(code, normal);
    nodes[index].first = codeArea(code) << kDepthShift | (kind == kOneSided ? kOpenBack : 0u) |
                         (isPaneSide ? kPaneSideMarker : kVisAreaMarker);
#if defined(TERMS) && defined(COLOR)
    reflectors[index] = reflectorAt(code, point, normal, facetColor(facetColors[node.facet]), hashBits(random));
#elif defined(TERMS)
    reflectors[index] = reflectorAt(code, point, normal, vec3(facetAlbedo(facet.bits)), hashBits(random));
#elif defined(COLOR)
    vec3 light = code == kHiddenArea ? vec3(0.0) : bouncedLight(codeArea(code), codePortal(code), point, normal, hashBits(random));
    nodes[index].facet = encodeColor(surfaceLight(facetColor(facetColors[node.facet]), maxAlbedo, light));
#else
    float ambient = code == kHiddenArea ? 0.0 : bouncedAmbient(codeArea(code), codePortal(code), point, normal, hashBits(random));
    float brightness = surfaceBrightness(facetAlbedo(facet.bits), maxAlbedo, ambient);
    nodes[index].second = node.second | encodeBrightness(brightness, unitFloat(random));
#endif
}

// The host may have only guessed how many nodes there are.
void main() {
    uint count = nodes[kCountNode].first;
    uint threads = gl_NumWorkGroups.x * gl_NumWorkGroups.y * gl_WorkGroupSize.x;
    for (uint index = threadIndex() + 1u; index <= count && count < maxNodes; index += threads) shade(index);
}
