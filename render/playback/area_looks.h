#pragma once

#include <map>
#include "base/settings.h"
#include "level/trace/tracer.h"
#include "lsao/door_state.h"
#include "render/playback/local_exposure.h"
#include "scene/tags/new_volume.h"

namespace lt {

/// For each area, a look that leaves it dim but readable, and lets what is seen through its portals blind.
/// It counts the baked light and the lamps. Patches of sun are left to blaze. Given `only`, the other areas' looks
/// are not worked out.
std::vector<Look> looksFromLight(const Level& level, const Tracer& tracer, const Bake& bake,
                                 const RenderSettings& settings, std::optional<AreaId> only = {});

/// Those looks as the doors move. Each is worked out when it is asked for.
class AreaLooks {
public:
    /// The level and the tracer must outlive it.
    AreaLooks(const Level& level, const Tracer& tracer, std::shared_ptr<const Bake> bake,
              const RenderSettings& settings);

    /// `doors` is how open each is. The area may be one of a moving room's.
    Look of(AreaId area, const std::vector<float>& doors);

    /// The same, exposed for the light round a point of the area. The exterior too is, where it is sheltered.
    Look at(AreaId area, vec3 point, const std::vector<float>& doors);

private:
    void setDoors(const std::vector<float>& doors);
    Look ofMovingRoom(AreaId area) const;

    const Level& level_;
    const Tracer& tracer_;
    std::shared_ptr<const Bake> bake_;
    RenderSettings settings_;
    std::optional<DoorState> doors_;  ///< if there are any
    std::map<AreaId, Look> known_;
    std::unique_ptr<LocalExposure> local_;  ///< for the doors as they are
};

/// A scene box with that look for each area that has none.
std::vector<NewVolume> inferSceneBoxes(const Level& level, const Tracer& tracer, const Bake& bake,
                                       const RenderSettings& settings);

}  // namespace lt
