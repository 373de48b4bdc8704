// Reads ambient and light from a Lighttight bake, in GLSL 4.4. The installed copy needs no other file.
//
// Bind the first four tables of lighttightTable(), in their order, as storage buffers from the slot LSAO_FIRST_SLOT. Then
// call lsaoAmbient() with a place from lighttightPlace() and a position relative to lighttightOrigin().
//
// For lsaoLight(), also define LSAO_LAYER_SLOT, and bind the two tables of the colour layers from that slot.
#include "lsao/tables.glsl"

#if !defined(LSAO_TABLES_ONLY) && !defined(LSAO_CELLS_ONLY)

#ifdef LSAO_LAYERS
// A layer's first word is the number of bricks, or 0 if it is dark all over. A word for each brick follows: kLsaoNoCell
// if the brick is dark, or else the number of cells in the dark bricks before it. Then come six colours for each cell
// of the other bricks.
uint lsaoLayerWord(uint layer, uint index) LSAO_CONST {
    if (layer == kLsaoLampLayer) return lsaoLampWords[index];
    return lsaoSunWords[index];
}

/// `cell` is from lsaoFindCell(), and the unit normal is in its grid's frame.
vec3 lsaoCellLight(uint layer, uvec2 cell, vec3 n) LSAO_CONST {
    uint skipped = lsaoLayerWord(layer, 1u + cell.y);
    if (skipped == kLsaoNoCell) return vec3(0.0f);
    uvec3 words = lsaoFacesOf(n) + (1u + lsaoLayerWord(layer, 0u) + 6u * (cell.x - skipped));
    return lsaoDecodeColor(lsaoLayerWord(layer, words.x)) * (n.x * n.x) +
           lsaoDecodeColor(lsaoLayerWord(layer, words.y)) * (n.y * n.y) +
           lsaoDecodeColor(lsaoLayerWord(layer, words.z)) * (n.z * n.z);
}
#endif

// The walk reads one of the layers, or else the ambient.
#define LSAO_READER uint
#define LSAO_VALUE vec3
#define LSAO_DARK vec3(0.0f)
#define LSAO_CELL_VALUE(reader, grid, cell, normal) lsaoCellValue(reader, cell, normal)
#define LSAO_SKY_VALUE lsaoSkyValue

vec3 lsaoCellValue(uint layer, uvec2 cell, vec3 n) LSAO_CONST {
#ifdef LSAO_LAYERS
    if (layer != kLsaoNoLayer) return lsaoCellLight(layer, cell, n);
#endif
    return vec3(lsaoCellAmbient(cell.x, n));
}

vec3 lsaoSkyValue(uint layer, float belowHorizon, vec3 normal) LSAO_CONST {
    return vec3(layer == kLsaoNoLayer ? lsaoOpenAmbient(belowHorizon, normal) : 0.0f);
}

#include "lsao/walk.glsl"

/// Ambient at a point of `area`, blended with the other area's if the point is in the doorway `portal`. `push` moves the
/// reading along the unit normal, in cells.
float lsaoAmbient(uint area, uint portal, vec3 position, vec3 normal, float push) LSAO_CONST {
    if (portal == kLsaoHidden) return 0.0f;
    return lsaoWalk(kLsaoNoLayer, area, portal, position, normal, normal, push).x;
}

#ifdef LSAO_LAYERS

/// One layer's light, blended as lsaoAmbient() blends. Beyond all cells it is 0.
vec3 lsaoLayerLight(uint layer, uint area, uint portal, vec3 position, vec3 normal, float push) LSAO_CONST {
    if (lsaoLayerWord(layer, 0u) == 0u || portal == kLsaoHidden) return vec3(0.0f);
    return lsaoWalk(layer, area, portal, position, normal, normal, push);
}

/// All the baked light: what a white diffuse surface shows, but for the direct light of the sun and the lamps. The two
/// colours are those that the open sky, and the sun face on, would give that surface.
vec3 lsaoLight(uint area, uint portal, vec3 position, vec3 normal, float push, vec3 skyColor, vec3 sunColor) LSAO_CONST {
    return skyColor * lsaoAmbient(area, portal, position, normal, push) +
           lsaoLayerLight(kLsaoLampLayer, area, portal, position, normal, push) +
           sunColor * lsaoLayerLight(kLsaoSunLayer, area, portal, position, normal, push);
}

#endif

#endif
