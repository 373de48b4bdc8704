#include "render/culling/portal_culling.h"

#include <set>
#include <unordered_map>
#include "base/parallel.h"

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

PortalCulling::PortalCulling(const Level& level)
    : map_{*level.areas}, portalsOf_(map_.names().size()), hasLeaf_(map_.portals().size()), isShut_(hasLeaf_.size()) {
    const AreaMap& map = map_;
    for (size_t door = 0; door < map.doors().size(); ++door)
        hasLeaf_[map.doors()[door]] = level.leaves[door].isAnimated;
    setDoors(map.firstOpenings());
    for (const Portal& portal : map.portals()) portalBounds_.push_back(portal.bounds());
    for (uint i = 0; i < map.portals().size(); ++i)
        for (const AreaId area : {map.portals()[i].back, map.portals()[i].front})
            if (map.portals()[i].joinsAreas()) portalsOf_[size_t(area)].push_back(i);
}

bool PortalCulling::setDoors(std::span<const float> fractions) {
    bool changed = false;
    for (size_t door = 0; door < fractions.size(); ++door) {
        changed |= isShut_[map_.doors()[door]] != (fractions[door] == 0);
        isShut_[map_.doors()[door]] = fractions[door] == 0;
    }
    return changed;
}

std::vector<AreaId> PortalCulling::follow(const Frustum& frustum, std::span<const AreaId> starts, const Box& within,
                                          const std::function<bool(Entrance)>& mayPass) const {
    const vec3 half{frustum.halfExtent, 0};
    std::unordered_map<AreaId, Box> windows;  // round all through which each area is seen
    std::vector<AreaId> open;
    const auto enter = [&](AreaId area, const Box& window) {
        Box& known = windows[area];
        if (known.contains(window)) return;
        known.add(window);
        open.push_back(area);
    };
    for (const AreaId area : starts) enter(area, {-half, half});

    for (size_t next = 0; next < open.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
        const AreaId area = open[next];
        const Box window = windows[area];
        const auto addIfSeen = [&](size_t i, std::vector<std::pair<Entrance, Box>>& list) {
            const uint index = portalsOf_[size_t(area)][i];
            if (!portalBounds_[index].overlaps(within)) return;
            const Portal& portal = map_.portals()[index];
            const bool fromBack = portal.back == area;
            if (portal.toLocal(frustum.eye).z * (fromBack ? 1.0f : -1.0f) > portal.halfSize.z + kGrowth) return;
            if (const auto through = narrowed(window, portal, frustum.eye, frustum.axes))
                list.push_back({{fromBack ? portal.front : portal.back, PortalId(index)}, *through});
        };
        // The exterior of a town has every window.
        constexpr size_t kBlock = 1024;
        const auto seen = parallelCollect<std::pair<Entrance, Box>>(portalsOf_[size_t(area)].size(), kBlock, addIfSeen);
        for (const auto& [entrance, through] : seen)
            if (mayPass(entrance)) enter(entrance.area, through);
    }
    return open;
}

std::vector<PortalCulling::Entrance> PortalCulling::entrancesOf(const PlacedLamp& lamp, const Box& within,
                                                                bool asIfDoorsWereOpen) const {
    std::set<Entrance> entrances;
    const auto mayPass = [&](Entrance entrance) {
        const bool isOpen = map_.portals()[entrance.portal].open && (asIfDoorsWereOpen || !isShut_[entrance.portal]);
        if (isOpen && entrance.area != lamp.area) entrances.insert(entrance);
        return isOpen;
    };
    if (lamp.isDirectional()) {
        // From this far its rays are parallel to within what narrowed() adds round a portal.
        const vec3 eye = within.centre() - lamp.shape.direction * (200 * length(within.size()));
        follow({eye, frameAround(-lamp.shape.direction), vec2{1}}, {&lamp.area, 1}, within, mayPass);
    } else {
        for (int face = 0; face < 6; ++face) {
            mat3 axes{0};
            for (int i = 0; i < 3; ++i) axes[i][(face / 2 + 1 + i) % 3] = i == 2 && face % 2 == 0 ? -1 : 1;
            follow({lamp.shape.position, axes, vec2{1}}, {&lamp.area, 1}, within, mayPass);
        }
    }
    return {entrances.begin(), entrances.end()};
}

std::vector<bool> PortalCulling::visibleAreas(const Camera& camera, ivec2 size) const {
    const vec3 eye = camera.position;
    // A camera in a wall, or close to one, may look out of either side.
    std::vector<AreaId> starts{map_.placeAt(eye).area};
    for (int i = 0; i < 8; ++i) starts.push_back(map_.placeAt(Box{eye, eye}.grown(2 * kGrowth).corner(i)).area);

    std::vector<bool> visible(portalsOf_.size());
    const Frustum frustum{eye, mat3_cast(camera.rotation), camera.halfExtent(size)};
    for (const AreaId area : follow(frustum, starts, kEverywhere, [&](Entrance entrance) {
             return !isShut_[entrance.portal] || !hasLeaf_[entrance.portal];
         }))
        visible[size_t(area)] = true;
    map_.partTree().forEach(Box{eye, eye}.grown(kAlwaysDrawn),
                            [&](uint i) { visible[size_t(map_.parts()[i].area)] = true; });
    return visible;
}

}  // namespace lt
