#pragma once

#include <glm/gtc/quaternion.hpp>
#include "geometry/polyhedron.h"

#include "scene/scene.h"
#include "scene/tags/tag_values.h"

namespace lt {

/// A tag has one of these. "triangles" is a mesh written out, for a side file, which has no meshes.
constexpr std::array<const char*, 4> kShapeKeys{"box", "footprint", "triangles", "mesh"};

bool hasShape(const Json& tag);
void removeShape(Json& tag);

std::vector<Triangle> centredBox(vec3 size);

/// The triangles of one of the tag's shapes other than "mesh", in its node's frame. Throws InputError.
std::vector<Triangle> shapeOf(const TagValues& tag, std::string_view key);

Json boxShape(vec3 size);
Json prismShape(const std::vector<vec2>& footprint, float height);
Json triangleShape(std::span<const Triangle> triangles);
/// Triangles in which each of the parts stays a closed part of its own. For that, one may grow by some millimetres.
Json unionShape(const std::vector<Polyhedron>& parts);

/// An entry of a side file's "volumes". Its shape is in metres, turned by `axes`, about a point of the loaded scene.
Json sideVolume(const Scene& scene, VolumeKind kind, const std::string& node, vec3 position, const mat3& axes,
                Json tag);

/// To a tenth of a millimetre, so that it prints short.
double rounded(double value, double steps = 1e4);

}  // namespace lt
