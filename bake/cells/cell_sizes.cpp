#include "bake/cells/cell_sizes.h"

#include <numeric>

#include "bake/parts/ledges.h"

namespace lt {

std::vector<float> automaticCellSizes(std::span<const double> surfaceAreas,
                                      const std::vector<std::vector<vec3>>& sources, const Tracer& tracer) {
    constexpr float kUsualCellSize = 1;
    constexpr float kFineCellSize = 0.5f;
    constexpr float kFinestCellSize = 0.25f;
    constexpr double kMaxFineFaces = 24'000;  // cells' faces of surface, props too: a mansion at the fine size
    std::vector<float> sizes(surfaceAreas.size(), kUsualCellSize);
    std::vector<uint> rooms(surfaceAreas.size() - 1);
    std::iota(rooms.begin(), rooms.end(), 1);
    const auto giveIfAffordable = [&](float size) {
        double surface = 0;
        for (const uint room : rooms) surface += surfaceAreas[room];
        if (surface > kMaxFineFaces * size * size) return false;
        for (const uint room : rooms) sizes[room] = size;
        return true;
    };
    const auto keepThoseWithLedges = [&](const std::vector<std::vector<vec3>>& points) {
        std::erase_if(rooms, [&](uint room) {
            return points[room].empty() ||
                   extendLedges(tracer, AreaId(room), {.cellSize = kFineCellSize}, points[room]).facets.empty();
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

float cellSizeForCount(int count, double surfaceArea, const std::vector<const Polyhedron*>& shapes) {
    constexpr float kMaxCellSize = 8;
    double volume = 0;
    for (const Polyhedron* shape : shapes) volume += shape->volume();
    return std::min(float(std::max(std::sqrt(2 * surfaceArea / count), std::cbrt(volume / count))), kMaxCellSize);
}

}  // namespace lt
