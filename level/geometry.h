#pragma once

#include <mutex>

#include "base/table.h"
#include "level/solids.h"
#include "level/trace/ray_caster.h"
#include "scene/scene.h"

namespace lt {

struct AirMap;

/// All that a level has whatever its areas and portals are. It is made once for a file, and edits share it.
struct Geometry {
    /// `volumes` are those that people drew, as a closed piece round one of them is a room and no solid.
    Geometry(std::shared_ptr<const Scene> source, const std::vector<VolumeParts>& volumes);

    /// Whether another tagging of the file has the same geometry.
    bool fits(const Scene& other, const std::vector<VolumeParts>& volumes) const;

    /// hashSurfaces() of a tagging that it fits.
    uint64_t hashFor(const Scene& other) const;

    /// The first of an instance's surfaces, and the one after its last.
    std::pair<size_t, size_t> surfacesOf(InstanceId instance) const;
    /// Those whose bounds overlap any of the boxes, in their order.
    std::vector<uint> surfacesIn(const BoxTree& boxes) const;
    const Surface& surfaceOf(FacetId facet) const { return surfaces[facetSurfaces[facet]]; }
    const Primitive& primitiveOf(const Surface& surface) const {
        return scene->meshes[scene->instances[surface.instance].mesh].primitives[surface.primitive];
    }
    /// The mesh's vertices, in the order of the surface's corners. `mirrored` is its instance's, at rest.
    std::array<Vertex, 3> verticesOf(const Surface& surface, bool mirrored) const;

    std::shared_ptr<const Scene> scene;  ///< its volumes may be out of date
    std::vector<Surface> surfaces;       ///< in the order of instances, primitives and indices
    Box bounds;                          ///< of those
    std::unique_ptr<const Solids> solids;
    std::vector<Facet> facets;                ///< without their sides, which are a Level's
    std::vector<SurfaceId> facetSurfaces;     ///< the surface that each facet, and then each pane, is part of
    std::vector<uint> facetColors;            ///< their albedos in colour, for facetColor()
    std::unique_ptr<const RayCaster> caster;  ///< to it, every front is the exterior's
    /// What dims or tints the light that passes. A pane's albedo is the luminance of what it lets through.
    std::vector<Facet> panes;
    std::vector<uint> paneColors;  ///< what each lets through, for facetColor()
    std::vector<SurfaceId> paneSurfaces;
    std::unique_ptr<const RayCaster> paneCaster;  ///< null if there are none
    bool hasShadowlessSurfaces = false;
    std::vector<std::string> warnings;

    /// For airMapOf() alone. A level from the cache may never need it.
    mutable std::shared_ptr<const AirMap> air;
    mutable std::mutex airMutex;

private:
    Table<Box> runBounds_;  ///< of surfaces that follow each other
    mutable std::mutex hashMutex_;
    mutable std::optional<std::vector<std::string>> hashedWith_;  ///< the forced areas, by instance
    mutable uint64_t hash_ = 0;
};

}  // namespace lt
