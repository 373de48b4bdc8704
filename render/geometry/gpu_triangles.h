#pragma once

#include "base/gl/objects.h"
#include "render/geometry/draw_list.h"

namespace lt {

/// Triangles and their vertices in the storage buffers that mesh.vert reads. OpenGL may limit such a buffer to 128 MB,
/// so a large level is split into pages, each with the vertices that its triangles use.
class GpuTriangles {
public:
    /// The `triangles` use the list's vertices. With `keepsVertices`, those are the same as at the last call.
    void write(const VertexList& list, std::span<const DrawnTriangle> triangles, bool keepsVertices = false);

    struct Range {
        uint first, count;
    };
    /// In their order, with the program in use.
    void draw(std::span<const Range> ranges) const;

private:
    struct Page {
        gl::Buffer positions, attributes, triangles;
    };

    void writePages(const VertexList& list, std::span<const DrawnTriangle> triangles);

    std::vector<Page> pages_;
    uint trianglesAPage_ = 0;  ///< or 0 if they are not split
};

}  // namespace lt
