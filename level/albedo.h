#pragma once

#include "level/level.h"

namespace lt {

/// The facets into which textured surfaces were last split. Reading the textures is most of that work.
struct PaintCache {
    struct Entry {
        const Primitive* primitive = nullptr;
        uint firstIndex = 0;
        Triangle triangle{};
        vec2 finest{0};  ///< the edges down to which its albedo and its mask were split
        std::vector<Facet> facets;
        std::vector<uint> colors;
    };

    SharedList<Mesh> meshes;                      ///< it keeps the entries' primitives alive
    std::vector<std::unique_ptr<Entry>> entries;  ///< by surface
};

/// Fills the level's facets from its surfaces, splitting those whose texture, vertex colour or mask varies. So the
/// generators need no textures, and agree on every albedo.
void makeFacets(Level& level, PaintCache* cache = nullptr);

}  // namespace lt
