// Whose air a point of a facet faces.
#include "bake/gpu/facets.glsl"
#include "lsao/lsao.glsl"

layout(std430, binding = kCutSlot) readonly buffer Cuts { Cut cuts[]; };

#include "level/zoning/side_codes.glsl"

#ifdef TERMS
layout(std430, binding = kPortalMaskSlot) readonly buffer PortalMasks { uvec2 portalMasks[]; };
#endif

/// Its door's; 0 if it is no door, or no terms are baked.
uvec2 maskOfPortal(uint portal) {
#ifdef TERMS
    return portalMasks[portal];
#else
    return uvec2(0u);
#endif
}

/// As placeFacedByPane() in level/trace/pane_hits.h.
uint codeFacedByPane(uint code, vec3 normal) {
    const float kAcrossPortal = 0.5;
    if (codePortal(code) == kLsaoNoPortal) return code;
    LsaoPortal portal = lsaoPortals[codePortal(code)];
    float facing = dot(normal, portal.axisZ.xyz);
    return abs(facing) <= kAcrossPortal ? code : facing > 0.0 ? portal.front : portal.back;
}

/// The two areas of a portal's face, packed as a route's: first the one that `code` has outside it.
uint areasOfFace(Facet face, uint code) {
    uvec2 areas = uvec2(lsaoPortals[facetPortal(face.bits)].back, lsaoPortals[facetPortal(face.bits)].front);
    if (codeArea(code) == areas.y) areas = areas.yx;
    return areas.x | areas.y << 16u;
}
