#include "bake/cells/cell_sizes.h"

#include <numeric>

#include "bake/parts/ledges.h"

namespace lt {

std::vector<float> automaticCellSizes(const std::vector<std::vector<Triangle>>& patches,
                                      const std::vector<std::vector<vec3>>& sources, const Tracer& tracer) {
    constexpr float kUsualCellSize = 1;
    constexpr float kFineCellSize = 0.5f;
    constexpr float kFinestCellSize = 0.25f;
    constexpr double kMaxFineFaces = 24'000;  // cells' faces of surface, props too: a mansion at the fine size
    std::vector<float> sizes(patches.size(), kUsualCellSize);
    std::vector<uint> rooms(patches.size() - 1);
    std::iota(rooms.begin(), rooms.end(), 1);
    const auto giveIfAffordable = [&](float size) {
        double surface = 0;
        for (const uint room : rooms)
            for (const Triangle& patch : patches[room]) surface += patch.area();
        if (surface > kMaxFineFaces * size * size) return false;
        for (const uint room : rooms) sizes[room] = size;
        return true;
    };
    const auto keepThoseWithLedges = [&](const std::vector<std::vector<vec3>>& points) {
        std::erase_if(rooms, [&](uint room) {
            return extendLedges(tracer, AreaId(room), {.cellSize = kFineCellSize}, points[room]).facets.empty();
        });
    };
    if (!giveIfAffordable(kFineCellSize)) {
        keepThoseWithLedges(sources);
        giveIfAffordable(kFineCellSize);
    }
    keepThoseWithLedges(findGlowPoints(tracer.level()));
    giveIfAffordable(kFinestCellSize);
    return sizes;
}

float cellSizeForCount(int count, std::span<const Triangle> patches, const std::vector<const Polyhedron*>& shapes) {
    constexpr float kMaxCellSize = 8;
    double surface = 0;
    double volume = 0;
    for (const Triangle& patch : patches) surface += patch.area();
    for (const Polyhedron* shape : shapes) volume += shape->volume();
    return std::min(float(std::max(std::sqrt(2 * surface / count), std::cbrt(volume / count))), kMaxCellSize);
}

}  // namespace lt
