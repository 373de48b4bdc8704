#include "render/playback/area_looks.h"

#include <algorithm>
#include <bit>

#include <nlohmann/json.hpp>
#include "render/playback/looks.h"
#include "scene/pieces.h"
#include "scene/tags/tag_shapes.h"

namespace lt {
namespace {

constexpr float kWellLit = 0.5f;

/// Over the area's cells; nothing if it has none of its own.
std::optional<float> medianAmbient(const Bake& bake, size_t area) {
    const LsaoGrid& grid = bake.layout->grids[area];
    const CellSampler cells = bake.sampler();
    std::array<size_t, 256> counts{};
    size_t total = 0;
    for (int b = 0; grid.outdoors == 0 && b < grid.bricks.x * grid.bricks.y * grid.bricks.z; ++b) {
        const LsaoBrick& brick = bake.layout->bricks[grid.bricks.w + b];
        for (int i = 0; i < std::popcount(brick.low) + std::popcount(brick.high); ++i)
            for (int shift = 0; shift < 32; shift += 8, ++total)
                ++counts[cells.lsaoCellCodes(brick.firstCell + i).x >> shift & 255];
    }
    size_t below = 0;
    for (uint code = 0; total > 0; ++code)
        if (below += counts[code]; 2 * below > total) return cells.lsaoDecode(code);
    return {};
}

std::vector<std::vector<Triangle>> facesByArea(const AreaMap& map) {
    std::vector<std::vector<Triangle>> faces(map.names().size());
    for (const AreaPart& part : map.parts())
        std::ranges::copy(part.shape.triangles(), std::back_inserter(faces[size_t(part.area)]));
    return faces;
}

/// The area's own shape if it is one volume; otherwise the box round it, if it fills most of that, or else all its
/// parts.
PlacedShape shapeOver(const std::vector<const Polyhedron*>& parts) {
    std::vector<Triangle> faces;
    float capacity = 0;
    for (size_t i = 0; i < parts.size(); ++i) {
        // Parts that shared an edge would be welded into one.
        std::ranges::copy(parts[i]->grown(0.0003f * float(i % 64)).triangles(), std::back_inserter(faces));
        capacity += parts[i]->volume();
    }
    const mat3 axes = dominantFrame(faces);
    const Box box = boundsIn(axes, faces);
    const vec3 size = box.size();
    for (Triangle& face : faces)
        for (vec3& corner : face.corners) corner = corner * axes - box.centre();
    if (capacity > 0.9f * size.x * size.y * size.z) return {axes * box.centre(), axes, BoxShape{size}};
    return {axes * box.centre(), axes, MeshShape{faces}};
}

}  // namespace

std::vector<Look> looksFromBake(const Bake& bake) {
    constexpr float kAdaptation = 0.85f;  // of the stops by which an area is darker; the rest is left to be seen
    constexpr float kMaxStops = 8;
    const AreaMap& map = *bake.areas;
    std::vector<std::optional<float>> ambients(map.names().size());
    for (size_t area = 1; area < ambients.size(); ++area) ambients[area] = medianAmbient(bake, area);

    // What lies beyond each area's portals, weighed by their size.
    std::vector<vec2> beyond(ambients.size());
    for (const Portal& portal : map.portals())
        for (const auto& [own, other] : {std::pair{portal.back, portal.front}, {portal.front, portal.back}})
            if (portal.passesLight())
                beyond[size_t(own)] +=
                    vec2{ambients[size_t(other)].value_or(1), 1} * (portal.halfSize.x * portal.halfSize.y);

    const auto faces = facesByArea(map);
    std::vector<Look> looks(ambients.size());
    for (size_t area = 1; area < looks.size(); ++area) {
        const std::optional<float> ambient = ambients[area];
        if (!ambient) continue;
        const float own = std::max(*ambient, 1e-9f);
        const float contrast =
            beyond[area].x > 0 ? std::clamp(std::log2(beyond[area].x / beyond[area].y / own), 0.0f, kMaxStops) : 0;
        // Nothing in the room itself may count as distant.
        const float across = length(boundsIn(dominantFrame(faces[area]), faces[area]).size());
        looks[area] = {.exposure = std::clamp(kAdaptation * std::log2(kWellLit / own), 0.0f, kMaxStops),
                       .farDistance = std::max(across, 1.0f),
                       .glare = std::min(0.25f * contrast, 1.5f),
                       .bloom = std::min(0.03f * contrast, 0.15f),
                       .transition = 0.6f};
    }
    return looks;
}

std::vector<NewVolume> inferSceneBoxes(const Level& level, const Bake& bake) {
    const std::vector<Look> looks = looksFromBake(bake);
    const SceneBoxes present{level.scene->sceneBoxes};
    std::vector<std::vector<const Polyhedron*>> parts(looks.size());
    for (const AreaPart& part : level.areas->parts()) parts[size_t(part.area)].push_back(&part.shape);

    std::vector<NewVolume> boxes;
    for (size_t area = 1; area < looks.size(); ++area) {
        const Polyhedron& largest = *std::ranges::max(parts[area], {}, &Polyhedron::volume);
        if (present.choose(largest.pointInside(largest.bounds().centre(), kGrowth), SceneBoxes::kNone) !=
            SceneBoxes::kNone)
            continue;
        Look look = looks[area];
        for (const LookKey& key : kLookKeys) look.*key.value = float(rounded(look.*key.value, 100));
        boxes.push_back({.kind = VolumeKind::SceneBox,
                         .name = level.areas->names()[area],
                         .placed = shapeOver(parts[area]),
                         .look = look});
    }
    return boxes;
}

}  // namespace lt
