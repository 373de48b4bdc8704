#include "render/geometry/gpu_triangles.h"

namespace lt {

void GpuTriangles::write(const VertexList& list, std::span<const DrawnTriangle> triangles, bool keepsVertices) {
    if (std::max(list.attributes.size() * sizeof(DrawnVertex), triangles.size() * sizeof(DrawnTriangle)) >
        gl::maxStorageBytes())
        return writePages(list, triangles);
    if (pages_.empty()) pages_.emplace_back();
    if (!keepsVertices || pages_[0].positions.id() == 0) {
        pages_[0].positions.assign("the positions", list.positions);
        pages_[0].attributes.assign("the vertices", list.attributes);
    }
    pages_[0].triangles.assign("the triangles", triangles);
}

void GpuTriangles::writePages(const VertexList& list, std::span<const DrawnTriangle> triangles) {
    if (trianglesAPage_ == 0) pages_.clear();
    trianglesAPage_ = uint(gl::maxStorageBytes() / (3 * sizeof(DrawnVertex)));
    pages_.resize((triangles.size() + trianglesAPage_ - 1) / trianglesAPage_);
    struct Home {
        uint page = ~0u;
        uint index = 0;
    };
    std::vector<Home> homes(list.attributes.size());  // where each vertex was last put
    for (uint p = 0; p < pages_.size(); ++p) {
        const auto own = triangles.subspan(size_t{p} * trianglesAPage_);
        VertexList page;
        std::vector<DrawnTriangle> onPage;
        for (DrawnTriangle triangle : own.first(std::min<size_t>(own.size(), trianglesAPage_))) {
            for (uint& corner : triangle.corners) {
                if (homes[corner].page != p) {
                    homes[corner] = {p, uint(page.attributes.size())};
                    page.positions.push_back(list.positions[corner]);
                    page.attributes.push_back(list.attributes[corner]);
                }
                corner = homes[corner].index;
            }
            onPage.push_back(triangle);
        }
        pages_[p].positions.assign("the positions", page.positions);
        pages_[p].attributes.assign("the vertices", page.attributes);
        pages_[p].triangles.assign("the triangles", onPage);
    }
}

void GpuTriangles::draw(std::span<const Range> ranges) const {
    const uint perPage = trianglesAPage_ == 0 ? ~0u : trianglesAPage_;
    std::vector<GLint> starts;
    std::vector<GLsizei> counts;
    uint current = 0;
    const auto drawPage = [&] {
        if (starts.empty() || pages_.empty()) return;
        pages_[current].positions.bindStorage(kPositionsSlot);
        pages_[current].attributes.bindStorage(kVerticesSlot);
        pages_[current].triangles.bindStorage(kTrianglesSlot);
        glMultiDrawArrays(GL_TRIANGLES, starts.data(), counts.data(), GLsizei(starts.size()));
        starts.clear();
        counts.clear();
    };
    for (auto [first, count] : ranges) {
        while (count > 0) {
            if (first / perPage != current) drawPage();
            current = first / perPage;
            const uint start = first % perPage;
            const uint taken = std::min(count, perPage - start);
            if (starts.empty() || starts.back() + counts.back() != GLint(3 * start)) {
                starts.push_back(GLint(3 * start));
                counts.push_back(0);
            }
            counts.back() += GLsizei(3 * taken);
            first += taken;
            count -= taken;
        }
    }
    drawPage();
}

}  // namespace lt
