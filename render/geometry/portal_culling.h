#pragma once

#include "lsao/area_map.h"
#include "render/camera.h"

namespace lt {

/// Finds the areas that a camera can see, by following portals from its own.
class PortalCulling {
public:
    /// Areas this close are always drawn, so that a crack or an opening with no portal shows what lies behind it.
    static constexpr float kAlwaysDrawn = 30;

    /// The map must outlive it.
    explicit PortalCulling(const AreaMap& map);

    /// By area, for a camera with perspective. A closed portal is looked through, as it need have no leaf.
    std::vector<bool> visibleAreas(const Camera& camera, ivec2 size) const;

private:
    const AreaMap& map_;
    std::vector<std::vector<uint>> portalsOf_;
};

}  // namespace lt
