#pragma once

#include "level/surface.h"
#include "scene/pieces.h"

namespace lt {

/// Whether a closed piece is too thin or too low for a person to be in.
bool isTooSmallForRoom(std::span<const Triangle> piece, double signedVolume);

enum class Solidity { NoSolid, Solid, InsideOut, Lining };

/// What a piece is by its shape alone.
struct Judgement {
    std::vector<bool> flips;  ///< the faces to turn, so that all agree
    bool closed = false;      ///< once they do
    double signedVolume = 0;
    Solidity solidity = Solidity::NoSolid;
};

/// `own` are the piece's triangles.
Judgement judgeShape(Piece piece, std::vector<Triangle> own);

/// For what is left of an object that is too thin to hold a person, such as boxes that share faces and are wound every
/// way. This gives those of its `members` whose front is shut in by the object, and whose back is not. They should be
/// turned (after Takayama and others, 2014).
std::vector<uint> findShutInFaces(std::span<const Surface> surfaces, const std::vector<uint>& members);

}  // namespace lt
