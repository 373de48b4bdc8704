#include "render/geometry/draw_list.h"

#include <tbb/parallel_sort.h>

#include <glm/packing.hpp>

#include "base/parallel.h"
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

/// Triangles of one batch have equal keys.
using BatchKey = std::tuple<int, bool, AreaId, int, int, int>;

BatchKey keyOf(const Level& level, const Surface& surface, int material) {
    constexpr float kBlock = 16;        // metres: the triangles of a block are culled together
    constexpr float kBlendedBlock = 1;  // or sorted together
    const ivec3 block{
        floor(surface.triangle.centre() / (needsSorting(level.scene->materials[material]) ? kBlendedBlock : kBlock))};
    const AreaId front = soleArea(level, level.sidesOf(surface)[0]);
    const AreaId back = surface.sideCount() == 2 ? soleArea(level, level.sidesOf(surface)[1]) : front;
    // A forced area says nothing of where a surface is seen from, and inferred portals may have been missed.
    const bool isTrusted = !level.forcedAreas[surface.instance] && !level.inferredAreas[size_t(front)];
    return {material, surface.sideCount() == 2, isTrusted && back == front ? front : AreaId::Exterior, block.x, block.z,
            block.y};
}

uvec2 packNormalAndTangent(vec3 normal, vec4 tangent) {
    const auto field = [](float value, int bits) {
        return uint(std::lround(value * float((1 << (bits - 1)) - 1))) & ((1u << bits) - 1);
    };
    return {field(normal.x, 12) | field(normal.y, 12) << 12 | field(tangent.x, 8) << 24,
            field(normal.z, 12) | field(tangent.y, 8) << 12 | field(tangent.z, 8) << 20 | field(tangent.w, 4) << 28};
}

}  // namespace

void DrawList::setVertices(size_t first, const Scene& scene, const Instance& instance, const Primitive& primitive,
                           const Pose& pose) {
    std::vector<vec4> tangents;
    const std::vector<Vertex> posed = posedVertices(scene, instance, primitive, pose, &tangents);
    const auto halves = [](vec4 v) { return uvec2{packHalf2x16(vec2{v.x, v.y}), packHalf2x16(vec2{v.z, v.w})}; };
    if (positions.size() < first + posed.size()) {
        positions.resize(first + posed.size());
        vertices.resize(first + posed.size());
    }
    for (size_t i = 0; i < posed.size(); ++i) {
        positions[first + i] = posed[i].position;
        vertices[first + i] = {posed[i].uv[0], posed[i].uv[1], halves(posed[i].color),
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
    const Scene& scene = *level.scene;
    std::vector<std::pair<uint, uint>> starts;  // of each primitive's surfaces and vertices
    uint vertices = 0;
    for (uint s = 0; s < level.geometry->surfaces.size(); ++s)
        if (level.geometry->surfaces[s].firstIndex == 0)
            starts.emplace_back(
                s, std::exchange(vertices,
                                 vertices + level.geometry->primitiveOf(level.geometry->surfaces[s]).vertices.size()));

    DrawList list;
    std::vector<DrawnTriangle> triangles;
    std::vector<std::pair<BatchKey, uint>> order;
    resizeInParallel(list.positions, vertices);
    resizeInParallel(list.vertices, vertices);
    resizeInParallel(triangles, level.geometry->surfaces.size());
    resizeInParallel(order, triangles.size());
    const Pose rest = restPose(scene);
    parallelFor(starts.size(), [&](size_t p) {
        const auto [firstSurface, firstVertex] = starts[p];
        const Instance& instance = scene.instances[level.geometry->surfaces[firstSurface].instance];
        const Primitive& primitive = level.geometry->primitiveOf(level.geometry->surfaces[firstSurface]);
        list.setVertices(firstVertex, scene, instance, primitive, rest);
        const bool mirrored = isMirrored(instance, rest);
        for (uint s = firstSurface; s < firstSurface + primitive.indices.size() / 3; ++s) {
            const Surface& surface = level.geometry->surfaces[s];
            triangles[s] = triangleAt(primitive, surface.firstIndex, firstVertex, mirrored != surface.isTurned);
            triangles[s].bone = (surface.isTurned ? kTurnedBit : 0) | (surface.isBacked ? kBackedBit : 0) |
                                (surface.isDuplicate ? kShadowlessBit : 0) |
                                shadowBitsOf(level, surface.instance, surface.primitive, surface.firstIndex);
            triangles[s].front = level.sidesOf(surface)[0];
            triangles[s].back = surface.sideCount() == 2 ? level.sidesOf(surface)[1] : kHiddenArea;
            order[s] = {keyOf(level, surface, primitive.material), s};
        }
    });
    std::erase_if(order, [&](const auto& entry) { return level.geometry->surfaces[entry.second].isDegenerate(); });
    tbb::parallel_sort(order);

    for (uint i = 0; i < order.size(); ++i) {
        if (const BatchKey& key = order[i].first; i == 0 || key != order[i - 1].first)
            list.batches.push_back({get<0>(key), get<1>(key), i, 0, {}, get<2>(key)});
        ++list.batches.back().count;
    }
    resizeInParallel(list.triangles, order.size());
    list.instances.resize(order.size());
    parallelFor(list.batches.size(), [&](size_t b) {
        Batch& batch = list.batches[b];
        for (uint i = batch.first; i < batch.first + batch.count; ++i) {
            const Surface& surface = level.geometry->surfaces[order[i].second];
            batch.bounds.add(surface.triangle.bounds());
            list.triangles[i] = triangles[order[i].second];
            list.instances[i] = surface.instance;
        }
    });
    return list;
}

}  // namespace lt
