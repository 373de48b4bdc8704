#include "bake/gpu/gpu_facets.h"

#include "base/gl/program.h"

namespace lt {

GpuFacets::GpuFacets(const Level& level, const FinePixels& pixels, bool hasPortals, GpuFacets* earlier)
    : pixels_{pixels} {
    if (earlier) *this = std::move(*earlier);
    const std::vector<Facet> faces = hasPortals ? smallPortalFaces(level, pixels) : std::vector<Facet>{};
    hasKeptSurfaces = geometry_.lock() == level.geometry && pixels_ == pixels &&
                      (surfaceCount + faces.size()) * sizeof(Facet) <= facets.bytes();
    if (hasKeptSurfaces) {
        setSides(level);
    } else {
        constexpr size_t kForNewPortals = 4096;
        geometry_ = level.geometry;
        pixels_ = pixels;
        writeSurfaces(level, faces.size() + kForNewPortals);
    }
    portalFaceCount = uint(faces.size());
    facets.write(faces.data(), faces.size() * sizeof(Facet), surfaceCount * sizeof(Facet));
    cuts.assign("the cuts", level.cuts);
}

void GpuFacets::writeSurfaces(const Level& level, size_t spare) {
    const SmallFacets small{level, pixels_};
    surfaceCount = uint(small.size());
    for (gl::Buffer* old : {&facets, &colors, &surfaces_}) *old = {};  // or both would be held at once
    facets = {"the level's triangles", (small.size() + spare) * sizeof(Facet)};
    colors = {"the triangles' colours", (small.size() + spare) * sizeof(uint)};
    surfaces_ = {"the triangles' surfaces", small.size() * sizeof(uint)};

    std::vector<Facet> someFacets;
    std::vector<uint> someColors;
    std::vector<uint> someSurfaces;
    size_t start = 0;
    const auto begin = [&](size_t first, size_t count) {
        start = first;
        someFacets.resize(count);
        someColors.resize(count);
        someSurfaces.resize(count);
    };
    const auto add = [&](size_t index, const SmallFacets::Piece& piece) {
        someFacets[index - start] = piece.facet;
        someColors[index - start] = piece.color;
        someSurfaces[index - start] = uint(piece.surface - level.geometry->surfaces.data());
    };
    small.forEachInRuns(begin, add, [&] {
        facets.write(someFacets.data(), someFacets.size() * sizeof(Facet), start * sizeof(Facet));
        colors.write(someColors.data(), someColors.size() * sizeof(uint), start * sizeof(uint));
        surfaces_.write(someSurfaces.data(), someSurfaces.size() * sizeof(uint), start * sizeof(uint));
    });
}

void GpuFacets::setSides(const Level& level) {
    sides_.assign("the surfaces' sides", level.sides);
    facets.bindStorage(kFacetSlot);
    surfaces_.bindStorage(kSurfaceSlot);
    sides_.bindStorage(kSideSlot);
    const gl::Program program{"bake/gpu/set_sides.comp"};
    program.set("facetCount", surfaceCount);
    program.dispatchThreads(surfaceCount);
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
}

}  // namespace lt
