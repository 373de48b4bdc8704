#pragma once

#include "level/ids.h"
#include "lsao/cells.h"

namespace lt {

#include "level/facets.glsl"

static_assert(sizeof(Cut) == 32 && sizeof(Facet) == 48);  // std430 strides

/// The y of the normal of the steepest floor that a person stands on: a slope of 45 degrees.
constexpr float kMinFloorRise = 0.7f;

/// The C++ build of side_codes.glsl.
struct SideCodes {
    const Cut* cuts;

#define SHARED static
#include "level/zoning/side_codes.glsl"
#undef SHARED

    static SideCode encode(Place place) {
        return place.isHidden ? kHiddenArea : SideCode(uint(place.area) | ((place.portal + 1u) & 0xffffu) << 16);
    }
    static Place decode(SideCode code) { return {AreaId(codeArea(code)), PortalId(codePortal(code))}; }
};

/// One triangle of a static instance, in the world.
struct Surface {
    Triangle triangle;
    uint kind = kOneSided;
    bool doubleSided = false;  ///< as it is drawn; a solid's back is still no air
    bool isCutOut = false;     ///< its material's alpha may cut holes in it
    bool isOpen = false;       ///< of a solid that lacks some faces, so that its back may show
    bool isTurned = false;     ///< of a solid that the file has inside out; `triangle` has been put right
    bool isDuplicate = false;  ///< an earlier one of its kind lies in the same place, and counts for both
    bool isBacked = false;     ///< one of the two faces of a pane, each of which filters half
    InstanceId instance{};
    SurfaceId piece{};  ///< the first of those that it hangs together with
    uint primitive = 0;
    uint firstIndex = 0;

    bool isDegenerate() const { return !(triangle.area() > 1e-12f); }
    bool stopsLight() const { return kind != kPane && !isDegenerate(); }
    int sideCount() const { return isDegenerate() ? 0 : doubleSided && (kind != kSolid || isOpen) ? 2 : 1; }
    /// Wound so that the side is its front.
    Triangle side(int index) const { return index == 0 ? triangle : triangle.flipped(); }
};

/// Of a surface's front and its back.
using Sides = std::array<SideCode, 2>;

/// `value` is its albedo in 16 bits, or the index of its portal.
inline Facet makeFacet(const Triangle& t, uint kind, Sides sides = {}, uint value = 0, uint coverage = 255) {
    return {t[0], sides[0], t[1], sides[1], t[2], kind << 24 | coverage << 16 | value};
}

/// For facetColor().
inline uint packFacetColor(vec3 color) {
    const uvec3 roots{round(sqrt(clamp(color, 0.0f, 1.0f)) * 1023.0f)};
    return roots.x | roots.y << 10 | roots.z << 20;
}

inline Triangle triangleOf(const Facet& facet) {
    return {{facet.a, facet.b, facet.c}};
}

}  // namespace lt
