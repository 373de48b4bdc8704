#pragma once

#include "level/level.h"
#include "scene/pieces.h"

namespace lt {

/// A space that sees more backs than this is the inside of something. Kit-built rooms stay under 0.06, and the insides
/// of their props are over 0.28.
constexpr float kMaxBackFraction = 0.22f;

/// The insides of a level's closed solids.
class Solids {
public:
    /// One that is no solid is the lining of a room, and hollows out a larger solid round it.
    struct ClosedPiece {
        std::vector<Triangle> triangles;
        double volume = 0;
        bool isSolid = false;
    };

    explicit Solids(std::vector<ClosedPiece> pieces);
    /// Exact, where rays are not: other surfaces may run on inside a solid and hide its back.
    bool contains(vec3 point) const;

private:
    std::vector<ClosedPiece> pieces_;
    BoxTree tree_;
};

/// Decides what is solid, for all that reads the level: it sets `level.solids` and the kind of each surface, and turns
/// the pieces that are inside out. `volumes` are the areas', as a piece round one of them is a room and no solid.
void findSolids(Level& level, const std::vector<VolumeParts>& volumes);

/// Whether a closed piece is too thin or too low for a person to be in.
bool isTooSmallForRoom(std::span<const Triangle> piece, double signedVolume);

}  // namespace lt
