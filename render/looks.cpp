#include "render/looks.h"

#include <bit>

#include "scene/pieces.h"

namespace lt {

Look mixLooks(const Look& a, const Look& b, float t) {
    return {.exposure = glm::mix(a.exposure, b.exposure, t),
            .farDistance = glm::mix(a.farDistance, b.farDistance, t),
            .glare = glm::mix(a.glare, b.glare, t),
            .bloom = glm::mix(a.bloom, b.bloom, t),
            .tint = mix(a.tint, b.tint, t),
            .afterglow = glm::mix(a.afterglow, b.afterglow, t),
            .transition = b.transition};
}

SceneBoxes::SceneBoxes(const std::vector<SceneBox>& boxes) {
    std::vector<Box> bounds;
    for (const SceneBox& box : boxes) {
        Shape& shape = shapes_.emplace_back(Shape{partsOf(box.volume).parts, box.priority, 0});
        for (const Polyhedron& part : shape.parts) shape.capacity += part.capacity();
        bounds.push_back(boundsOf(box.volume.triangles).grown(2 * kMargin));
    }
    tree_ = BoxTree{bounds};
}

int SceneBoxes::choose(vec3 point, int current) const {
    const auto rank = [&](int box) {
        return std::tuple{shapes_[box].priority, -shapes_[box].capacity * (box == current ? 0.999f : 1), -box};
    };
    int best = kNone;
    tree_.forEach({point, point}, [&](uint i) {
        const int box = int(i);
        const auto holds = [&](const Polyhedron& part) {
            return part.nearestFace(point).height <= (box == current ? kMargin : 0);
        };
        if ((best == kNone || rank(box) > rank(best)) && std::ranges::any_of(shapes_[box].parts, holds)) best = box;
    });
    return best;
}

std::vector<Look> looksFromBake(const Bake& bake) {
    constexpr float kWellLit = 0.5f;
    constexpr float kAdaptation = 0.85f;  // of the stops by which an area is darker; the rest is left to be seen
    constexpr float kMostStops = 8;
    const CellSampler cells = bake.sampler();
    std::vector<Look> looks(bake.areas->names().size());
    for (size_t area = 1; area < looks.size(); ++area) {
        const LsaoGrid& grid = bake.layout->grids[area];
        if (grid.outdoors != 0) continue;
        std::vector<float> values;
        for (int b = 0; b < grid.bricks.x * grid.bricks.y * grid.bricks.z; ++b) {
            const LsaoBrick& brick = bake.layout->bricks[grid.bricks.w + b];
            for (int i = 0; i < std::popcount(brick.low) + std::popcount(brick.high); ++i)
                for (int shift = 0; shift < 32; shift += 8)
                    values.push_back(cells.lsaoDecode(cells.lsaoCellCodes(brick.firstCell + i).x >> shift & 255));
        }
        if (values.empty()) continue;
        const auto median = values.begin() + ptrdiff_t(values.size() / 2);
        std::ranges::nth_element(values, median);
        looks[area].exposure =
            std::clamp(kAdaptation * std::log2(kWellLit / std::max(*median, 1e-9f)), 0.0f, kMostStops);
        looks[area].bloom = std::min(0.03f * looks[area].exposure, 0.12f);
        looks[area].transition = 0.6f;
    }
    return looks;
}

}  // namespace lt
