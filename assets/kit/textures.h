#pragma once

#include "assets/kit/gltf_writer.h"

namespace lt::kit {

/// A point of a texture that tiles.
struct Texel {
    vec3 color;    ///< linear
    float height;  ///< in widths of the tile
};

using Pattern = std::function<Texel(vec2 uv)>;

/// Paints the pattern into the material's colour and normal maps.
MaterialSpec textured(GltfWriter& out, MaterialSpec spec, const Pattern& pattern, int side = 256);

struct Masonry {
    ivec2 blocks;  ///< across and down one tile
    vec3 color;
    vec3 jointColor;
    float joint = 0.006f;  ///< in widths of the tile
    float wear = 0.3f;
    float stagger = 0;  ///< how far the rows shift at random, beyond half a block
};

/// Bricks, ashlar, flagstones, planks or roof tiles.
Pattern masonry(const Masonry& wall);

/// Plaster, grass, cloth or rock: two colours, blotched at every scale from `blotches` across.
Pattern mottled(vec3 dark, vec3 light, int blotches, float relief);

}  // namespace lt::kit
