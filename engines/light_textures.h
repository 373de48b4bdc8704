#pragma once

#include "engines/direct_tables.h"
#include "engines/place_tree.h"
#include "lsao/bake.h"

namespace lt {

/// The light that a term holds.
enum class TermSource { Sky, Sun, Lamps };

/// What some terms are multiplied by at run time: their source's colour, times the open fractions of some doors, times
/// the factor of any lamp group.
struct TermWeight {
    TermSource source;
    std::vector<PortalId> doors;
    std::string group;
    AreaId filledRoom = AreaId::Exterior;  ///< in place of all that: its terms are white, for a RoomFill

    auto operator<=>(const TermWeight&) const = default;
};

/// A bake as integrations/lsao_textures.glsl reads it. docs/library.md gives the layout.
struct LightTextures {
    std::string tables;  ///< each the bytes of a .dds file
    std::string colors;
    std::vector<TermWeight> weights;
    size_t firstPane = 0;       ///< the texel of the panes' tree in the tables
    size_t firstShadowRow = 0;  ///< in the colours
};

/// `placeTree` is a link into the trees, and `normalPush` is in cells. Throws InputError if a texture would be too
/// large.
LightTextures makeLightTextures(const Bake& bake, const PlaneTrees& trees, int placeTree, float normalPush,
                                const DirectTables& direct, bool fillsRooms);

}  // namespace lt
