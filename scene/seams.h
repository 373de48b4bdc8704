#pragma once

#include "scene/pieces.h"

namespace lt {

/// The same for positions that are welded.
using WeldKey = std::array<int64_t, 3>;

inline WeldKey weldKey(vec3 position) {
    const dvec3 steps = round(dvec3{position} * 1e5);
    return {int64_t(steps.x), int64_t(steps.y), int64_t(steps.z)};
}

/// Sets whether the piece is closed, and its volume.
void measurePiece(Piece& piece, std::span<const Triangle> triangles);

/// The edges along which more of the triangles run one way than the other.
std::vector<Segment> findOpenEdges(std::span<const Triangle> triangles);

/// Takes each piece's open edges, and gives the groups of two or more pieces that meet at seams, in rising order. A
/// seam is where two such edges run against each other along one line, wherever they end.
std::vector<std::vector<uint>> groupAtSeams(std::span<const std::vector<Segment>> openEdges);

}  // namespace lt
