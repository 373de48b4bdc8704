#include "pipeline/packed_zoning.h"

#include <xxhash.h>

#include "base/assert.h"

namespace lt {
namespace {

/// It comes first. The surfaces' codes follow, then the cuts, the portals' faces and the tree of the air.
struct PackedHeader {
    uint64_t surfaceHash;
    size_t surfaces, cuts, portalFaces, nodes;
    int64_t root;

    size_t bytes() const {
        return sizeof *this + surfaces * sizeof(Sides) + cuts * sizeof(Cut) + portalFaces * sizeof(Facet) +
               nodes * sizeof(PlaneTree::Node);
    }
};

uint64_t hashInOrder(const std::vector<Surface>& surfaces) {
    uint64_t hash = 0;
    for (const Surface& surface : surfaces) hash = XXH3_64bits_withSeed(&surface.triangle, sizeof(Triangle), hash);
    return hash;
}

}  // namespace

std::string packZoning(const Level& level) {
    const PackedHeader header{hashInOrder(level.geometry->surfaces),
                              level.geometry->surfaces.size(),
                              level.cuts.size(),
                              level.portalFaces.size(),
                              level.air->nodes.size(),
                              level.air->root};
    std::string packed;
    packed.reserve(header.bytes());
    const auto append = [&](const void* data, size_t bytes) { packed.append(static_cast<const char*>(data), bytes); };
    append(&header, sizeof header);
    append(level.sides.data(), header.surfaces * sizeof(Sides));
    append(level.cuts.data(), header.cuts * sizeof(Cut));
    append(level.portalFaces.data(), header.portalFaces * sizeof(Facet));
    append(level.air->nodes.data(), header.nodes * sizeof(PlaneTree::Node));
    return packed;
}

bool unpackZoning(Level& level, std::string_view packed) {
    const size_t whole = packed.size();
    const auto take = [&](void* data, size_t bytes) {
        packed.remove_prefix(packed.copy(static_cast<char*>(data), bytes));
    };
    PackedHeader header{};
    take(&header, sizeof header);
    if (header.surfaceHash != hashInOrder(level.geometry->surfaces)) return false;
    LT_ASSERT(header.surfaces == level.geometry->surfaces.size() && header.bytes() == whole);
    level.sides.resize(header.surfaces);
    take(level.sides.data(), header.surfaces * sizeof(Sides));
    level.cuts.resize(header.cuts);
    take(level.cuts.data(), header.cuts * sizeof(Cut));
    level.portalFaces.resize(header.portalFaces);
    take(level.portalFaces.data(), header.portalFaces * sizeof(Facet));
    PlaneTree air{{std::vector<PlaneTree::Node>(header.nodes)}, int(header.root)};
    take(air.nodes.data(), header.nodes * sizeof(PlaneTree::Node));
    setAir(level, std::move(air));
    return true;
}

}  // namespace lt
