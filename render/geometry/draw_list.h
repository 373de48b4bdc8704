#pragma once

#include "level/level.h"
#include "render/constants.h"
#include "scene/pose.h"

namespace lt {

/// Triangles that lie close together and are drawn alike.
struct Batch {
    int material;
    bool showsBacks;
    uint first;
    uint count;
    Box bounds;
    AreaId area = AreaId::Exterior;  ///< the one from which alone they can be seen; the exterior if there is none
    bool isSky = false;
};

/// As mesh.vert reads them.
struct VertexList {
    std::vector<vec3> positions;
    std::vector<DrawnVertex> attributes;

    /// Poses the primitive's, and makes room for them if need be.
    void set(size_t first, const Scene& scene, const Instance& instance, const Primitive& primitive, const Pose& pose);
    Triangle cornersOf(const DrawnTriangle& t) const {
        return {{positions[t.corners[0]], positions[t.corners[1]], positions[t.corners[2]]}};
    }
};

/// The part of a draw list that belongs to the geometry, and that edits share.
struct DrawnGeometry {
    struct Entry {
        SurfaceId surface;
        uvec3 corners;
    };

    VertexList vertices;
    std::vector<Entry> entries;
    std::vector<Batch> blocks;  ///< of the entries; the zoning splits them by area
};

/// Triangles as mesh.vert reads them. Making one needs no OpenGL.
struct DrawList {
    std::shared_ptr<const DrawnGeometry> geometry;
    Table<DrawnTriangle> triangles;
    std::vector<Batch> batches;   ///< those of one material follow each other
    Table<InstanceId> instances;  ///< by triangle
};

DrawnTriangle triangleAt(const Primitive& primitive, size_t firstIndex, uint firstVertex, bool mirrored);

/// The bits of DrawnTriangle::bone that say which shadows one of an instance's triangles casts.
uint shadowBitsOf(const Level& level, size_t instance, uint primitive, uint firstIndex);

DrawList listSurfaces(const Level& level);
/// The same, sooner, with the list of another level.
DrawList listSurfaces(const Level& level, const Level& other, const DrawList& otherList);

}  // namespace lt
