#pragma once

#include <span>

#include "scene/tags/side_file.h"
#include "scene/tags/tag_shapes.h"

namespace lt {

/// A shape in metres, turned by `axes` about a point of the loaded scene.
struct PlacedShape {
    vec3 position{0};
    mat3 axes{1};
    VolumeShape shape;
};

/// The plainest form that holds the parts: a box, a prism or triangles. It keeps to the `axes` as far as it can.
PlacedShape plainestShape(const std::vector<Polyhedron>& parts, const mat3& axes);

/// A volume that inference has made, and that no file holds yet.
struct NewVolume {
    VolumeKind kind = VolumeKind::Area;
    std::string name;
    PlacedShape placed;
    std::vector<std::string> joins;  ///< a portal's two areas
    Look look;                       ///< a scene box's
};

/// Adds areas and portals to a scene, exactly as if its side file had them from the index `firstSideIndex` on.
void addVolumes(Scene& scene, std::span<const NewVolume> volumes, size_t firstSideIndex);
/// Appends the volumes to a side file of the scene.
void addVolumes(SideFile& side, const Scene& scene, std::span<const NewVolume> volumes);

/// An entry of a side file's "volumes". `keys` are those of its tag, besides the shape.
Json sideEntry(const Scene& scene, VolumeKind kind, const std::string& node, const PlacedShape& placed, Json keys);

}  // namespace lt
