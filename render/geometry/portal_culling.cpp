#include "render/geometry/portal_culling.h"

namespace lt {
namespace {

/// The rectangle round the portal on the picture at a depth of 1, within `window`; nothing if none of it is.
std::optional<Box> narrowed(const Box& window, const Portal& portal, vec3 eye, const mat3& cameraAxes) {
    const vec3 centre = (portal.centre - eye) * cameraAxes;
    const mat3 axes = transpose(cameraAxes) * portal.axes;
    const vec3 half = abs(axes[0]) * portal.halfSize.x + abs(axes[1]) * portal.halfSize.y +
                      abs(axes[2]) * portal.halfSize.z + kGrowth;
    const float nearest = -centre.z - half.z;
    const float farthest = -centre.z + half.z;
    if (farthest <= 0) return {};
    if (nearest <= 0) return window;
    const vec3 low{vec2{centre - half}, 0};
    const vec3 high{vec2{centre + half}, 0};
    const Box rectangle{min(low / nearest, low / farthest), max(high / nearest, high / farthest)};
    if (!rectangle.overlaps(window)) return {};
    return Box{max(rectangle.min, window.min), min(rectangle.max, window.max)};
}

}  // namespace

PortalCulling::PortalCulling(const AreaMap& map) : map_{map}, portalsOf_(map.names().size()) {
    for (uint i = 0; i < map.portals().size(); ++i)
        for (const AreaId area : {map.portals()[i].back, map.portals()[i].front})
            if (map.portals()[i].joinsAreas()) portalsOf_[size_t(area)].push_back(i);
}

std::vector<bool> PortalCulling::visibleAreas(const Camera& camera, ivec2 size) const {
    const vec3 eye = camera.position;
    const vec3 half{camera.halfExtent(size), 0};
    std::vector<Box> windows(portalsOf_.size());  // round all through which each area is seen
    std::vector<AreaId> open;
    const auto enter = [&](AreaId area, const Box& window) {
        Box& known = windows[size_t(area)];
        if (known.contains(window)) return;
        known.add(window);
        open.push_back(area);
    };
    // A camera in a wall, or close to one, may look out of either side.
    for (int i = 0; i < 8; ++i) enter(map_.placeAt(Box{eye, eye}.grown(2 * kGrowth).corner(i)).area, {-half, half});
    enter(map_.placeAt(eye).area, {-half, half});

    const mat3 cameraAxes = mat3_cast(camera.rotation);
    for (size_t next = 0; next < open.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
        const AreaId area = open[next];
        const Box window = windows[size_t(area)];
        for (const uint index : portalsOf_[size_t(area)]) {
            const Portal& portal = map_.portals()[index];
            const bool fromBack = portal.back == area;
            if (portal.toLocal(eye).z * (fromBack ? 1.0f : -1.0f) > portal.halfSize.z + kGrowth) continue;
            if (const auto through = narrowed(window, portal, eye, cameraAxes))
                enter(fromBack ? portal.front : portal.back, *through);
        }
    }

    std::vector<bool> visible(windows.size());
    for (const AreaId area : open) visible[size_t(area)] = true;
    map_.partTree().forEach(Box{eye, eye}.grown(kAlwaysDrawn),
                            [&](uint i) { visible[size_t(map_.parts()[i].area)] = true; });
    return visible;
}

}  // namespace lt
