#pragma once

#include <functional>

#include "scene/scene.h"

namespace lt::kit {

/// Loose triangles: each three vertices are one.
struct Shape {
    std::vector<Vertex> vertices;
    std::vector<VertexSkin> skin;

    Shape& add(const Shape& other);
    /// Flat-shaded.
    Shape& add(const Triangle& triangle);
    Shape& add(const Box& box);

    Shape moved(vec3 offset) const;
    Shape turned(float radians, vec3 axis = {0, 1, 0}) const;
    /// For factors above 0.
    Shape scaled(vec3 factors) const;
    Shape tinted(vec3 color) const;
    Shape flipped() const;
    /// Projects a texture along each triangle's main axis, so that it repeats every `metres`.
    Shape mapped(float metres) const;
};

Shape block(const Box& box);

/// The boxes that are left of a wall or a floor when the holes are cut right through it.
std::vector<Box> piercedBoxes(const Box& slab, const std::vector<Box>& holes);
Shape pierced(const Box& slab, const std::vector<Box>& holes);

/// A closed solid round the y axis. The profile is (radius, y), from the bottom up.
Shape lathe(const std::vector<vec2>& profile, int sides, bool smooth = true);

/// An outline in (x, y), drawn out from z = `from` to `to`.
Shape prism(const std::vector<vec2>& outline, float from, float to);

/// The stone over a round arch of the span, from its springing at y = 0 up to `top`.
Shape spandrel(float span, float top, float from, float to);

/// Smooth, from 0 to 1, repeating every `period` in both directions if that is above 0.
float noise(vec2 at, uint seed, int period = 0);
/// Octaves of it, from 0 to 1.
float roughNoise(vec2 at, uint seed, int octaves, int period = 0);

}  // namespace lt::kit
