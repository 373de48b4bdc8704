#pragma once

#include "assets/town/town.h"
#include "base/random.h"

namespace lt::town {

struct Palette {
    std::array<int, 4> plasters;
    int wood, tiles, stone;
};

struct Lot {
    std::string name;
    vec2 halfSize;  ///< of the building
    std::optional<FindingKind> fault;
    bool hasDoors;
};

/// Round the origin of the scene's present root, with its ground floor at y = 0. Gives the box that holds the fault.
Box addBuilding(kit::GltfWriter& scene, const Palette& palette, const Lot& lot, Random& random);

}  // namespace lt::town
