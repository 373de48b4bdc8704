#pragma once

#include <functional>
#include <memory>

#include "base/progress.h"
#include "lsao/cells.h"
#include "scene/scene.h"

namespace lt {

#include "level/facets.glsl"

static_assert(sizeof(Cut) == 32 && sizeof(Facet) == 48);  // std430 strides

/// The C++ build of side_codes.glsl.
struct SideCodes {
    const Cut* cuts;

#define SHARED static
#include "level/side_codes.glsl"
#undef SHARED

    static uint encode(Place place) { return uint(place.area) | ((place.portal + 1u) & 0xffffu) << 16; }
    static Place decode(uint code) { return {AreaId(codeArea(code)), uint16_t(codePortal(code))}; }
};

/// One triangle of a static instance, in the world.
struct Surface {
    Triangle triangle;
    uint kind = kOneSided;
    bool doubleSided = false;  ///< as it is drawn; a solid's back is still no air
    uint instance = 0;
    uint primitive = 0;
    uint firstIndex = 0;
    uvec2 sides{0};  ///< the codes of its front and its back

    bool isDegenerate() const { return !(triangle.area() > 1e-12f); }
    bool stopsLight() const { return kind != kClear && !isDegenerate(); }
    int sideCount() const { return isDegenerate() ? 0 : kind != kSolid && doubleSided ? 2 : 1; }
    /// Wound so that the side is its front.
    Triangle side(int index) const { return index == 0 ? triangle : triangle.flipped(); }
};

/// A scene with its tags resolved: which areas there are, what the portals join, and whose each side of a surface is.
struct Level {
    std::shared_ptr<const Scene> scene;
    std::shared_ptr<const AreaMap> areas;
    std::vector<std::optional<float>> cellSizes;  ///< by area
    std::vector<bool> inferredAreas;
    std::vector<std::optional<AreaId>> forcedAreas;  ///< by instance
    std::vector<Surface> surfaces;                   ///< in the order of instances, primitives and indices
    std::vector<Cut> cuts;
    std::vector<Facet> facets;
    std::vector<uint> facetSurfaces;  ///< the surface that each facet is part of
    std::vector<Facet> portalFaces;
    Box bounds;  ///< of the surfaces and portals
    std::vector<std::string> warnings;

    Place placeAt(uint code, vec3 point) const { return SideCodes::decode(SideCodes{cuts.data()}.codeAt(code, point)); }

    /// Calls `visit` with triangles that cover one side of a surface, each in one place.
    void forEachPatch(const Surface& surface, int side, const std::function<void(const Triangle&, Place)>& visit) const;
};

/// The areas and portals alone, which is all that `info` needs. Throws InputError for a name that no area has.
Level resolveAreas(std::shared_ptr<const Scene> scene);

Level resolveLevel(std::shared_ptr<const Scene> scene, const Progress& progress = {});

inline Triangle triangleOf(const Facet& facet) {
    return {{facet.a, facet.b, facet.c}};
}

}  // namespace lt
