#pragma once

#include "level/surface.h"
#include "lsao/area_map.h"
#include "scene/pieces.h"
#include "scene/scene.h"

namespace lt {

/// All that follows from the shapes of a scene's volumes and portals, whatever their names and keys say.
class VolumeShapes {
public:
    /// `earlier` ones among the same surfaces save time, and change nothing. Throws InputError for a portal with no
    /// opening.
    VolumeShapes(const Scene& scene, std::span<const Surface> surfaces, const std::vector<VolumeParts>& volumes,
                 const VolumeShapes* earlier = nullptr);

    /// Each volume is an area of its own here, and the portals lie between those.
    const AreaMap& map() const { return map_; }

private:
    /// Of the volumes and then the portals: the space in which each can make fences, and a hash of its shape.
    std::vector<Box> fenceBounds_;
    std::vector<uint64_t> hashes_;
    std::vector<uint8_t> isFence_;  ///< by surface
    AreaMap map_;
};

/// The surfaces that a question about these parts can run into.
TriangleSet findFences(std::span<const Surface> surfaces, std::span<const AreaPart> parts);

}  // namespace lt
