#pragma once

#include "geometry/polyhedron.h"

namespace lt {

/// A closed polygon, with its corners in order.
using Loop = std::vector<vec3>;

/// Where a plane cuts a triangle, if it does. A plane is its unit normal, and the height of the origin above it.
std::optional<Segment> sectionOf(const Triangle& triangle, vec4 plane);

/// The outlines in which a plane cuts a closed part, with no corner that lies on a straight stretch.
std::vector<Loop> sectionOf(const Polyhedron& part, vec4 plane);

/// Triangles that fill a flat loop and face along `normal`. None if it crosses itself.
std::vector<Triangle> fillLoop(const Loop& loop, vec3 normal);

/// What lies under a plane, closed again along it. Throws InputError if the section is a ring.
std::vector<Polyhedron> partsUnder(const Polyhedron& part, vec4 plane);

/// The plane, moved by some millimetres if need be, so that cutting the parts along it leaves no slivers.
vec4 clearOfCorners(vec4 plane, std::span<const Polyhedron> parts);

/// The outline of a part's floor, if its floor and ceiling are level and its walls are upright.
std::optional<Loop> footprintOf(const Polyhedron& part);

/// The edges at which the surface bends or ends, and not the diagonals of its flat faces.
std::vector<Segment> creasesOf(std::span<const Triangle> triangles);

}  // namespace lt
