#include "pipeline/packed_zoning.h"

#include <xxhash.h>

#include "base/assert.h"
#include "level/zoning/air_trees.h"

namespace lt {
namespace {

/// Its count, and then its items.
void pack(const auto& list, std::string& packed) {
    const size_t count = list.size();
    packed.append(reinterpret_cast<const char*>(&count), sizeof count);
    packed.append(reinterpret_cast<const char*>(list.data()), std::span{list}.size_bytes());
}

template <class List>
List unpack(std::string_view& packed) {
    const auto take = [&](void* data, size_t bytes) {
        LT_ASSERT(bytes <= packed.size());
        packed.remove_prefix(packed.copy(static_cast<char*>(data), bytes));
    };
    size_t count = 0;
    take(&count, sizeof count);
    List list(count);
    take(list.data(), std::span{list}.size_bytes());
    return list;
}

/// It comes first.
struct PackedHeader {
    uint64_t surfaceHash;
    std::array<int, 2> roots;  ///< of the two trees of the air
};

uint64_t hashInOrder(const std::vector<Surface>& surfaces) {
    uint64_t hash = 0;
    for (const Surface& surface : surfaces) hash = XXH3_64bits_withSeed(&surface.triangle, sizeof(Triangle), hash);
    return hash;
}

}  // namespace

std::string packZoning(const Level& level) {
    const PlaneTree& withoutSolids = level.areas->air();
    std::string packed;
    pack(std::array{PackedHeader{hashInOrder(level.geometry->surfaces), {level.air->root, withoutSolids.root}}},
         packed);
    pack(level.sides, packed);
    pack(level.cuts, packed);
    pack(level.portalFaces, packed);
    pack(level.air->nodes, packed);
    pack(withoutSolids.nodes, packed);
    pack(std::array{level.airBranches->axes}, packed);
    pack(level.airBranches->list, packed);
    return packed;
}

bool unpackZoning(Level& level, std::string_view packed) {
    const PackedHeader header = unpack<std::vector<PackedHeader>>(packed).at(0);
    if (header.surfaceHash != hashInOrder(level.geometry->surfaces)) return false;
    level.sides = SharedList{unpack<Table<Sides>>(packed)};
    level.cuts = SharedList{unpack<Table<Cut>>(packed)};
    level.portalFaces = SharedList{unpack<Table<Facet>>(packed)};
    AirTrees air;
    air.whole = {{unpack<std::vector<PlaneTree::Node>>(packed)}, header.roots[0]};
    air.withoutSolids = {{unpack<std::vector<PlaneTree::Node>>(packed)}, header.roots[1]};
    air.branches.axes = unpack<std::vector<mat3>>(packed).at(0);
    air.branches.list = unpack<std::vector<AirBranches::Branch>>(packed);
    LT_ASSERT(level.sides.size() == level.geometry->surfaces.size() && packed.empty());
    setAir(level, std::move(air));
    return true;
}

}  // namespace lt
