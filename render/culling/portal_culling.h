#pragma once

#include <functional>
#include "level/level.h"
#include "render/camera.h"

namespace lt {

/// Finds the areas that a camera can see, or a lamp can light, by following portals from its own.
class PortalCulling {
public:
    /// Areas this close are always drawn, so that a crack or an opening with no portal shows what lies behind it.
    static constexpr float kAlwaysDrawn = 30;

    /// The level must outlive it.
    explicit PortalCulling(const Level& level);

    /// Says whether any door has shut, or has ceased to be shut.
    bool setDoors(std::span<const float> fractions);
    /// Whether a leaf that moves with the door casts its shadow.
    bool hasLeaf(PortalId portal) const { return hasLeaf_[portal]; }

    /// By area, for a camera with perspective. A closed portal is looked through, as it need have no leaf. A shut door
    /// is not, if it has one.
    std::vector<bool> visibleAreas(const Camera& camera, ivec2 size) const;

    /// A portal through which light may enter an area.
    struct Entrance {
        AreaId area;
        PortalId portal;
        auto operator<=>(const Entrance&) const = default;
    };
    /// For a lamp whose light stays within the box. Only open portals pass it.
    std::vector<Entrance> entrancesOf(const PlacedLamp& lamp, const Box& within, bool asIfDoorsWereOpen = false) const;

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
    std::vector<bool> hasLeaf_, isShut_;  ///< by portal
};

}  // namespace lt
