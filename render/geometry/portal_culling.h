#pragma once

#include <functional>
#include "level/lights/lamp.h"
#include "lsao/area_map.h"
#include "render/camera.h"

namespace lt {

/// Finds the areas that a camera can see, or a lamp can light, by following portals from its own.
class PortalCulling {
public:
    /// Areas this close are always drawn, so that a crack or an opening with no portal shows what lies behind it.
    static constexpr float kAlwaysDrawn = 30;

    /// The map must outlive it.
    explicit PortalCulling(const AreaMap& map);

    /// By area, for a camera with perspective. A closed portal is looked through, as it need have no leaf.
    std::vector<bool> visibleAreas(const Camera& camera, ivec2 size) const;

    /// A portal through which light may enter an area.
    struct Entrance {
        AreaId area;
        PortalId portal;
        auto operator<=>(const Entrance&) const = default;
    };
    /// For a lamp whose light stays within the box. Only open portals pass it.
    std::vector<Entrance> entrancesOf(const PlacedLamp& lamp, const Box& within) const;

private:
    struct Frustum {
        vec3 eye;
        mat3 axes;  ///< it looks along -z
        vec2 halfExtent;
    };
    /// Gives the areas in view, of which some may come twice. `mayPass` is asked of each portal in view.
    std::vector<AreaId> follow(const Frustum& frustum, std::span<const AreaId> starts, const Box& within,
                               const std::function<bool(Entrance)>& mayPass) const;

    const AreaMap& map_;
    std::vector<std::vector<uint>> portalsOf_;
    std::vector<Box> portalBounds_;
};

}  // namespace lt
