#pragma once

#include "level/geometry.h"
#include "lsao/area_map.h"
#include "scene/pieces.h"
#include "scene/scene.h"

namespace lt {

/// All that follows from the shapes of a scene's volumes and portals, whatever their names and keys say.
class VolumeShapes {
public:
    /// Those of another tagging, and the geometry whose surfaces both stand among.
    struct Earlier {
        const VolumeShapes& shapes;
        const Geometry& geometry;
    };

    /// `known` ones save time, and change nothing. Throws InputError for a portal with no opening.
    VolumeShapes(const Scene& scene, std::span<const Surface> surfaces, const std::vector<VolumeParts>& volumes,
                 const std::optional<Earlier>& known = {});

    /// Each volume is an area of its own here, and the portals lie between those.
    const AreaMap& map() const { return map_; }

private:
    /// Of the volumes and then the portals: the space in which each can make fences, and a hash of its shape.
    std::vector<Box> fenceBounds_;
    std::vector<uint64_t> hashes_;
    AreaMap map_;
};

/// The surfaces that a question about these parts and portals can run into, by their own numbers.
Fences findFences(std::span<const Surface> surfaces, std::span<const AreaPart> parts,
                  std::span<const PortalTag> portals = {});

}  // namespace lt
