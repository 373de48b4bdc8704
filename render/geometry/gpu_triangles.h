#pragma once

#include "base/gl/objects.h"
#include "render/geometry/draw_list.h"

namespace lt {

/// Triangles and their vertices in the storage buffers that mesh.vert reads. OpenGL may limit such a buffer to 128 MB,
/// so a large level is split into pages, each with the vertices that its triangles use.
class GpuTriangles {
public:
    /// The `triangles` use the list's vertices. With `keepsVertices`, those are the same as at the last call.
    void write(const VertexList& list, const std::vector<DrawnTriangle>& triangles, bool keepsVertices = false);
    /// Takes the other's vertices as those of the last call.
    void shareVertices(const GpuTriangles& other);

    struct Range {
        uint first, count;
    };
    /// In their order, with the program in use.
    void draw(std::span<const Range> ranges) const;

private:
    struct Vertices {
        gl::Buffer positions, attributes;
    };
    struct Page {
        std::shared_ptr<Vertices> vertices = std::make_shared<Vertices>();
        gl::Buffer triangles;
    };

    void writePages(const VertexList& list, const std::vector<DrawnTriangle>& triangles);

    std::vector<Page> pages_;
    uint trianglesAPage_ = 0;  ///< or 0 if they are not split
};

}  // namespace lt
