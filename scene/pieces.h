#pragma once

#include <vector>

#include "geometry/polyhedron.h"
#include "scene/tags/tags.h"

namespace lt {

/// Triangles that hang together by their edges once equal positions are welded.
struct Piece {
    std::vector<uint> triangles;
    bool closed = false;
    double signedVolume = 0;  ///< negative if it is wound inward
};

std::vector<Piece> findPieces(std::span<const Triangle> triangles);

/// Which triangles to flip so that each agrees with its neighbours about which side is the front. The first of each run
/// of neighbours stays. Edges that more than two triangles share join nothing.
std::vector<bool> findDisagreeing(std::span<const Triangle> triangles);

/// The number of separate runs of open edges: 0 for a closed piece, 1 for a cup and 2 for a tube.
size_t countRims(std::span<const Triangle> triangles);

struct VolumeParts {
    std::vector<Polyhedron> parts;
    bool hasHoles = false;  ///< then the box round each open piece stands in for it
};

/// The closed parts of a volume, each wound outward. None if it is flat.
VolumeParts partsOf(const Volume& volume);

/// The rotation whose axes the most surface faces along; `upright` favours frames that keep the world's y.
/// Each vector is a normal times an area.
mat3 dominantFrame(std::span<const vec3> areaNormals, float upright = 1);
mat3 dominantFrame(std::span<const Triangle> triangles);

/// The bounds of the triangles along a frame's axes.
Box boundsIn(const mat3& frame, std::span<const Triangle> triangles);

/// The outward triangles of the prism that sweeps `cap` by `rise`. The cap faces along `rise`.
std::vector<Triangle> extrude(std::span<const Triangle> cap, vec3 rise);

/// Triangles that face +y and fill a simple outline of (x, z) points at y = 0. None if it crosses itself.
std::vector<Triangle> fillOutline(std::vector<vec2> outline);

}  // namespace lt
