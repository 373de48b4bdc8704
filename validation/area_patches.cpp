#include "validation/area_patches.h"

namespace lt {

std::vector<std::vector<Triangle>> patchesByArea(const Level& level, const Box& outdoors) {
    std::vector<std::vector<Triangle>> areas(level.areas->names().size());
    for (const Surface& surface : level.geometry->surfaces) {
        for (int side = 0; side < surface.sideCount() && surface.stopsLight(); ++side) {
            level.forEachPatch(surface, side, [&](const Triangle& patch, Place place) {
                if (place.area != AreaId::Exterior || patch.bounds().overlaps(outdoors))
                    areas[size_t(place.area)].push_back(patch);
            });
        }
    }
    return areas;
}

std::vector<PatchPoint> spreadPoints(std::span<const Triangle> patches, double areaEach,
                                     const std::function<vec2()>& sample) {
    std::vector<PatchPoint> points;
    double owed = areaEach / 2;
    for (const Triangle& patch : patches) {
        owed += patch.area();
        while (owed > areaEach) {
            owed -= areaEach;
            vec2 at = sample();
            if (at.x + at.y > 1) at = 1.0f - at;
            points.push_back({patch.at({at, 1 - at.x - at.y}), patch.normal()});
        }
    }
    return points;
}

double surfaceOf(std::span<const Triangle> patches) {
    double surface = 0;
    for (const Triangle& patch : patches) surface += patch.area();
    return surface;
}

}  // namespace lt
