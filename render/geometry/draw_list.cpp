#include "render/geometry/draw_list.h"

#include <tbb/parallel_sort.h>

#include <glm/packing.hpp>

#include "base/parallel.h"
#include "level/zoning/zoning_change.h"
#include "render/geometry/gpu_materials.h"
#include "scene/pose.h"

namespace lt {
namespace {

/// The area of all of a side, or else the exterior.
AreaId soleArea(const Level& level, SideCode code) {
    if (code == kHiddenArea) return AreaId::Exterior;
    if (code < kCutBit) return SideCodes::decode(code).area;
    const Cut& cut = level.cuts[code - kCutBit];
    const AreaId area = soleArea(level, cut.above);
    return area != AreaId::Exterior && soleArea(level, cut.below) == area ? area : AreaId::Exterior;
}

/// As Batch::area.
AreaId areaSeenFrom(const Level& level, const Surface& surface) {
    const AreaId front = soleArea(level, level.sidesOf(surface)[0]);
    const AreaId back = surface.sideCount() == 2 ? soleArea(level, level.sidesOf(surface)[1]) : front;
    // A forced area says nothing of where a surface is seen from, and inferred portals may have been missed.
    const bool isTrusted = !level.forcedAreas[surface.instance] && !level.inferredAreas[size_t(front)];
    return isTrusted && back == front ? front : AreaId::Exterior;
}

/// Triangles of one block have equal keys.
using BlockKey = std::tuple<int, bool, int, int, int>;

BlockKey keyOf(const Scene& scene, const Surface& surface, int material) {
    constexpr float kBlock = 16;        // metres: the triangles of a block are culled together
    constexpr float kBlendedBlock = 1;  // or sorted together
    const ivec3 block{
        floor(surface.triangle.centre() / (needsSorting(scene.materials[material]) ? kBlendedBlock : kBlock))};
    return {material, surface.sideCount() == 2, block.x, block.z, block.y};
}

uvec2 packNormalAndTangent(vec3 normal, vec4 tangent) {
    const auto field = [](float value, int bits) {
        return uint(std::lround(value * float((1 << (bits - 1)) - 1))) & ((1u << bits) - 1);
    };
    return {field(normal.x, 12) | field(normal.y, 12) << 12 | field(tangent.x, 8) << 24,
            field(normal.z, 12) | field(tangent.y, 8) << 12 | field(tangent.z, 8) << 20 | field(tangent.w, 4) << 28};
}

DrawnTriangle triangleOf(const Level& level, const Surface& surface, uvec3 corners) {
    return {{corners.x, corners.y, corners.z},
            level.sidesOf(surface)[0],
            surface.sideCount() == 2 ? level.sidesOf(surface)[1] : kHiddenArea,
            (surface.isTurned ? kTurnedBit : 0) | (surface.isBacked ? kBackedBit : 0) |
                (surface.isDuplicate ? kShadowlessBit : 0) |
                shadowBitsOf(level, surface.instance, surface.primitive, surface.firstIndex)};
}

std::shared_ptr<const DrawnGeometry> listGeometry(const Level& level) {
    const Scene& scene = *level.scene;
    const Geometry& geometry = *level.geometry;
    const std::vector<Surface>& surfaces = geometry.surfaces;
    std::vector<std::pair<uint, uint>> starts;  // of each primitive's surfaces and vertices
    uint vertices = 0;
    for (uint s = 0; s < surfaces.size(); ++s)
        if (surfaces[s].firstIndex == 0)
            starts.emplace_back(s,
                                std::exchange(vertices, vertices + geometry.primitiveOf(surfaces[s]).vertices.size()));

    const auto drawn = std::make_shared<DrawnGeometry>();
    std::vector<uvec3> corners;
    std::vector<std::pair<BlockKey, uint>> order;
    resizeInParallel(drawn->vertices.positions, vertices);
    resizeInParallel(drawn->vertices.attributes, vertices);
    resizeInParallel(corners, surfaces.size());
    resizeInParallel(order, surfaces.size());
    const Pose rest = restPose(scene);
    parallelFor(starts.size(), [&](size_t p) {
        const auto [firstSurface, firstVertex] = starts[p];
        const Instance& instance = scene.instances[surfaces[firstSurface].instance];
        const Primitive& primitive = geometry.primitiveOf(surfaces[firstSurface]);
        drawn->vertices.set(firstVertex, scene, instance, primitive, rest);
        const bool mirrored = isMirrored(instance, rest);
        for (uint s = firstSurface; s < firstSurface + primitive.indices.size() / 3; ++s) {
            const Surface& surface = surfaces[s];
            const DrawnTriangle t =
                triangleAt(primitive, surface.firstIndex, firstVertex, mirrored != surface.isTurned);
            corners[s] = {t.corners[0], t.corners[1], t.corners[2]};
            order[s] = {keyOf(scene, surface, primitive.material), s};
        }
    });
    std::erase_if(order, [&](const auto& entry) { return surfaces[entry.second].isDegenerate(); });
    tbb::parallel_sort(order);

    drawn->entries.reserve(order.size());
    for (uint i = 0; i < order.size(); ++i) {
        const auto& [key, surface] = order[i];
        if (i == 0 || key != order[i - 1].first) drawn->blocks.push_back({get<0>(key), get<1>(key), i, 0});
        ++drawn->blocks.back().count;
        drawn->entries.push_back({SurfaceId(surface), corners[surface]});
    }
    parallelFor(drawn->blocks.size(), [&](size_t b) {
        Batch& block = drawn->blocks[b];
        for (const DrawnGeometry::Entry& entry : std::span{drawn->entries}.subspan(block.first, block.count))
            block.bounds.add(surfaces[entry.surface].triangle.bounds());
    });
    return drawn;
}

/// Sorts one block's triangles by the area that they are seen from, and adds a batch for each.
void listBlock(const Level& level, const Batch& block, DrawList& list, std::vector<Batch>& batches) {
    const std::vector<DrawnGeometry::Entry>& entries = list.geometry->entries;
    std::vector<std::pair<AreaId, uint>> order;
    order.reserve(block.count);
    for (uint i = block.first; i < block.first + block.count; ++i)
        order.emplace_back(areaSeenFrom(level, level.geometry->surfaces[entries[i].surface]), i);
    std::ranges::sort(order);
    for (uint i = 0; i < block.count; ++i) {
        const auto [area, entry] = order[i];
        const Surface& surface = level.geometry->surfaces[entries[entry].surface];
        if (i == 0 || area != order[i - 1].first)
            batches.push_back({block.material, block.showsBacks, block.first + i, 0, {}, area});
        ++batches.back().count;
        batches.back().bounds.add(surface.triangle.bounds());
        list.triangles[block.first + i] = triangleOf(level, surface, entries[entry].corners);
        list.instances[block.first + i] = surface.instance;
    }
}

/// The same for a block that the level's change does not reach, from the list before it. It says whether it could.
bool keepBlock(const Level& level, const Batch& block, const DrawList& earlierList, DrawList& list,
               std::vector<Batch>& batches) {
    const ZoningChange& change = *level.change;
    if (change.reaches(block.bounds)) return false;
    const auto batchAt = [&](uint first) {
        return std::ranges::lower_bound(earlierList.batches, first, {}, &Batch::first);
    };
    std::vector<Batch> own{batchAt(block.first), batchAt(block.first + block.count)};
    for (Batch& batch : own) batch.area = change.renumbered(Place{batch.area}).area;
    if (!std::ranges::is_sorted(own, {}, &Batch::area)) return false;
    std::ranges::copy(own, std::back_inserter(batches));
    for (uint i = block.first; i < block.first + block.count; ++i) {
        DrawnTriangle& triangle = list.triangles[i] = earlierList.triangles[i];
        triangle.front = change.renumbered(SideCode{triangle.front});
        triangle.back = change.renumbered(SideCode{triangle.back});
        list.instances[i] = earlierList.instances[i];
    }
    return true;
}

/// Whether the level's change tells all that makes its list another than the earlier one's.
bool isOnlyRezoned(const Level& level, const Level& earlier) {
    if (!level.change || !level.change->isBetween(earlier, level) || level.fittings != earlier.fittings) return false;
    for (size_t area = 0; area < level.inferredAreas.size(); ++area)
        if (const std::optional<AreaId> old = level.change->earlierArea(AreaId(area));
            old && earlier.inferredAreas[size_t(*old)] != level.inferredAreas[area])
            return false;
    return true;
}

/// `keep(block, list, batches)` may take a block from elsewhere, and says whether it did.
DrawList listOf(const Level& level, std::shared_ptr<const DrawnGeometry> geometry, const auto& keep) {
    DrawList list{std::move(geometry)};
    const DrawnGeometry& drawn = *list.geometry;
    list.triangles.resize(drawn.entries.size());
    list.instances.resize(drawn.entries.size());
    list.batches = parallelCollect<Batch>(drawn.blocks.size(), 8, [&](size_t b, std::vector<Batch>& batches) {
        if (!keep(drawn.blocks[b], list, batches)) listBlock(level, drawn.blocks[b], list, batches);
    });
    return list;
}

}  // namespace

void VertexList::set(size_t first, const Scene& scene, const Instance& instance, const Primitive& primitive,
                     const Pose& pose) {
    std::vector<vec4> tangents;
    const std::vector<Vertex> posed = posedVertices(scene, instance, primitive, pose, &tangents);
    const auto halves = [](vec4 v) { return uvec2{packHalf2x16(vec2{v.x, v.y}), packHalf2x16(vec2{v.z, v.w})}; };
    if (positions.size() < first + posed.size()) {
        positions.resize(first + posed.size());
        attributes.resize(first + posed.size());
    }
    for (size_t i = 0; i < posed.size(); ++i) {
        positions[first + i] = posed[i].position;
        attributes[first + i] = {posed[i].uv[0], posed[i].uv[1], halves(posed[i].color),
                                 packNormalAndTangent(posed[i].normal, tangents.empty() ? vec4{0} : tangents[i])};
    }
}

DrawnTriangle triangleAt(const Primitive& primitive, size_t firstIndex, uint firstVertex, bool mirrored) {
    const uint* indices = &primitive.indices[firstIndex];
    return {
        {firstVertex + indices[0], firstVertex + indices[mirrored ? 2 : 1], firstVertex + indices[mirrored ? 1 : 2]}};
}

uint shadowBitsOf(const Level& level, size_t instance, uint primitive, uint firstIndex) {
    return (level.scene->instances[instance].castsShadow ? 0 : kShadowlessBit) |
           level.fittings.ofTriangle(instance, primitive, firstIndex) << kFittingShift;
}

DrawList listSurfaces(const Level& level) {
    return listOf(level, listGeometry(level), [](const auto&...) { return false; });
}

DrawList listSurfaces(const Level& level, const Level& other, const DrawList& otherList) {
    if (other.geometry != level.geometry) return listSurfaces(level);
    const bool keepsBlocks = isOnlyRezoned(level, other);
    return listOf(level, otherList.geometry, [&](const Batch& block, DrawList& list, std::vector<Batch>& batches) {
        return keepsBlocks && keepBlock(level, block, otherList, list, batches);
    });
}

}  // namespace lt
