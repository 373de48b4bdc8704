#pragma once

#include <glm/gtc/quaternion.hpp>
#include <variant>
#include "geometry/polyhedron.h"

#include "scene/scene.h"
#include "scene/tags/tag_values.h"

namespace lt {

/// A tag has one of these. "triangles" is a mesh written out, for a side file, which has no meshes.
constexpr std::array<const char*, 4> kShapeKeys{"box", "footprint", "triangles", "mesh"};

bool hasShape(const Json& tag);
void removeShape(Json& tag);

std::vector<Triangle> centredBox(vec3 size);

struct BoxShape {
    vec3 size;  ///< about its centre
};
struct PrismShape {
    std::vector<vec2> footprint;  ///< x and z, at y = 0
    float height;
};
struct MeshShape {
    std::vector<Triangle> triangles;
};
/// A volume's shape, in its node's frame.
using VolumeShape = std::variant<BoxShape, PrismShape, MeshShape>;

/// One of the tag's shapes other than "mesh". Throws InputError.
VolumeShape readShape(const TagValues& tag, std::string_view key);
/// As a tag has it, with its numbers rounded.
Json keysOf(const VolumeShape& shape);
/// With its numbers as keysOf() writes them.
VolumeShape roundedShape(VolumeShape shape);
std::vector<Triangle> trianglesOf(const VolumeShape& shape);
/// Keeps in the volume what an editor needs to know of the shape that it was made from.
void noteShape(Volume& volume, const VolumeShape& shape);

/// Each of the parts stays a closed part of its own. For that, one may grow by some millimetres.
MeshShape unionShape(const std::vector<Polyhedron>& parts);

/// To a tenth of a millimetre, so that it prints short.
double rounded(double value, double steps = 1e4);

}  // namespace lt
