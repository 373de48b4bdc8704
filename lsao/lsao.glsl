// Reads ambient and light from a Lighttight bake, in GLSL 4.4. It needs no other file.
//
// Bind the first four tables of lighttightTable(), in their order, as storage buffers from the slot LSAO_FIRST_SLOT. Then
// call lsaoAmbient() with a place from lighttightPlace() and a position relative to lighttightOrigin().
//
// For lsaoLight(), also define LSAO_LAYER_SLOT, and bind the two tables of the colour layers from that slot.
//
// With GLM this is also C++, so that both sample alike. LSAO_TABLES_ONLY leaves out all that reads a table.
#ifndef LSAO_TABLES
#define LSAO_TABLES

const uint kLsaoNoPortal = 0xffffu;
const uint kLsaoNoCell = 0xffffffffu;
const uint kLsaoHidden = 0xfffeu;  ///< in place of a portal: the point is in hidden space, which is dark
const int kLsaoBrickSide = 4;

/// A cell with air on several sides of a wall is stored once for each of those parts. A part's number takes 3 bits.
const uint kLsaoMaxParts = 7u;
const uint kLsaoNoPart = 7u;  ///< the point reaches none of the cell's air
const uint kLsaoLeafBit = 0x80000000u;
const float kLsaoPlaneRange = 4.0f;
/// How far before a surface its cells are read, in metres, so that it is clear which side of it is meant.
const float kLsaoLift = 0.002f;

/// The colour layers. The first holds the lamps' bounce, and all the light of emissive surfaces. The second holds the
/// bounce of a white sun of brightness 1.
const uint kLsaoLampLayer = 0u;
const uint kLsaoSunLayer = 1u;

/// One set of cells. Grid i is area i's; after the areas comes the exterior's coarse grid.
struct LsaoGrid {
    vec4 axisX;   ///< xyz is a unit axis; dot(xyz, position) + w is in metres from the centre of cell (0, 0, 0)
    vec4 axisY;
    vec4 axisZ;
    ivec4 bricks;  ///< how many along each axis; w is the index of the first
    float cellSize;
    int coarser;  ///< the grid that stands in for missing cells, or -1
    float belowHorizon;
    uint outdoors;  ///< 1 if the open sky lies beyond the cells
};

/// 4 x 4 x 4 cells, of which only those whose bit is set are stored, one after the other.
///
/// After the bricks, their table has entries of the same size for those where cells stop at walls. Such a brick's first
/// has a bit for each cell that has a tree, the brick that holds the second parts, and the number of such further bricks.
/// The trees' roots follow. A node is a plane in four numbers of 16 bits, and the links above and below it.
struct LsaoBrick {
    uint low;
    uint high;
    uint firstCell;
    uint split;  ///< the index of its first such entry, or 0
};

/// What blending across a doorway needs of a portal.
struct LsaoPortal {
    vec4 axisX;  ///< as a grid's, from the middle of the portal's throat; z runs from the back area to the front one
    vec4 axisY;
    vec4 axisZ;
    vec2 halfSize;  ///< across the opening
    vec2 blend;     ///< the range of z over which the areas are blended
    float halfThroat;
    uint back;
    uint front;
    float shut;  ///< from 0 to 1 as a door shuts, which ends the blending
};

#ifndef LSAO_INLINE  // C++ defines it as inline
#define LSAO_INLINE
#endif

/// A colour in OpenGL's RGB9_E5: three mantissas of 9 bits, and an exponent of 5.
LSAO_INLINE vec3 lsaoDecodeColor(uint word) {
    vec3 scale = uintBitsToFloat(uvec3(((word >> 27u) + 103u) << 23u));  // 2 to the power of the exponent less 24
    return vec3(float(word & 511u), float(word >> 9u & 511u), float(word >> 18u & 511u)) * scale;
}

#endif
#ifndef LSAO_TABLES_ONLY
#ifndef LSAO_CONST  // C++ defines it as const, and has arrays of its own
#define LSAO_CONST

#ifndef LSAO_FIRST_SLOT
#define LSAO_FIRST_SLOT 0
#endif

layout(std430, binding = LSAO_FIRST_SLOT) readonly buffer LsaoGrids { LsaoGrid lsaoGrids[]; };
#ifndef LSAO_CELLS_ONLY  // with it, the includer defines LSAO_BRICK, and can only find cells
layout(std430, binding = LSAO_FIRST_SLOT + 1) readonly buffer LsaoBricks { LsaoBrick lsaoBricks[]; };
layout(std430, binding = LSAO_FIRST_SLOT + 2) readonly buffer LsaoPortals { LsaoPortal lsaoPortals[]; };
layout(std430, binding = LSAO_FIRST_SLOT + 3) readonly buffer LsaoCells { uint lsaoCellWords[]; };
#endif

#ifdef LSAO_LAYER_SLOT
#define LSAO_LAYERS
layout(std430, binding = LSAO_LAYER_SLOT) readonly buffer LsaoLampLayer { uint lsaoLampWords[]; };
layout(std430, binding = LSAO_LAYER_SLOT + 1) readonly buffer LsaoSunLayer { uint lsaoSunWords[]; };
#endif

#endif

// Define both to read those two tables in another way.
#ifndef LSAO_BRICK
#define LSAO_BRICK(index) lsaoBricks[index]
#define LSAO_CELL_WORD(index) lsaoCellWords[index]
#endif
#define LSAO_BRICK_OF(words) LsaoBrick((words).x, (words).y, (words).z, (words).w)
#ifndef LSAO_SPLIT
#define LSAO_SPLIT(index) LSAO_BRICK(index)
#endif

float lsaoDecode(uint code) LSAO_CONST {
    float root = float(code) * (1.0f / 255.0f);
    return (root * root) * (root * root);
}

vec3 lsaoTurn(vec4 axisX, vec4 axisY, vec4 axisZ, vec3 direction) LSAO_CONST {
    return vec3(dot(vec3(axisX), direction), dot(vec3(axisY), direction), dot(vec3(axisZ), direction));
}

/// In cells: whole numbers are cell centres.
vec3 lsaoGridPosition(LsaoGrid grid, vec3 position) LSAO_CONST {
    vec3 offset = vec3(grid.axisX.w, grid.axisY.w, grid.axisZ.w);
    return (lsaoTurn(grid.axisX, grid.axisY, grid.axisZ, position) + offset) / grid.cellSize;
}

/// The index of a cell's brick, or kLsaoNoCell.
uint lsaoBrickIndex(ivec4 bricks, ivec3 cell) LSAO_CONST {
    uvec3 at = uvec3(cell) >> 2u;  // a negative cell wraps round to far outside
    if (at.x >= uint(bricks.x) || at.y >= uint(bricks.y) || at.z >= uint(bricks.z)) return kLsaoNoCell;
    return uint(bricks.w) + (at.z * uint(bricks.y) + at.y) * uint(bricks.x) + at.x;
}

/// How many of a brick's bits come before a cell's, or kLsaoNoCell if that is not set.
uint lsaoRank(LsaoBrick brick, ivec3 cell) LSAO_CONST {
    uint bit = 1u << uint((cell.x & 3) | (cell.y & 3) << 2 | (cell.z & 1) << 4);
    bool upper = (cell.z & 2) != 0;
    uint word = upper ? brick.high : brick.low;
    if ((word & bit) == 0u) return kLsaoNoCell;
    return uint(bitCount(word & (bit - 1u)) + (upper ? bitCount(brick.low) : 0));
}

/// x is the index of one part of a cell, or kLsaoNoCell. y is that of the brick that holds it.
uvec2 lsaoFindCell(ivec4 bricks, ivec3 cell, uint part) LSAO_CONST {
    uint index = lsaoBrickIndex(bricks, cell);
    if (index == kLsaoNoCell) return uvec2(kLsaoNoCell);
    LsaoBrick brick = LSAO_BRICK(index);
    if (part != 0u) {
        if (brick.split == 0u) return uvec2(kLsaoNoCell);
        LsaoBrick copies = LSAO_SPLIT(brick.split);
        if (part > copies.split) return uvec2(kLsaoNoCell);
        index = copies.firstCell + part - 1u;
        brick = LSAO_BRICK(index);
    }
    uint rank = lsaoRank(brick, cell);
    return uvec2(rank == kLsaoNoCell ? kLsaoNoCell : brick.firstCell + rank, index);
}

/// The parts that a point reads of the eight cells round it, in 3 bits each. It lies `past` the `first` of them.
uint lsaoPartsAt(ivec4 bricks, ivec3 first, vec3 past) LSAO_CONST {
    uint index = lsaoBrickIndex(bricks, first);
    uint split = index == kLsaoNoCell ? 0u : LSAO_BRICK(index).split;
    uint rank = split == 0u ? kLsaoNoCell : lsaoRank(LSAO_SPLIT(split), first);
    uint link = rank == kLsaoNoCell ? kLsaoLeafBit : rank + 1u;
    while (link < kLsaoLeafBit) {
        LsaoBrick node = LSAO_SPLIT(split + link);
        vec3 normal = vec3(float(int(node.low << 16u) >> 16), float(int(node.low) >> 16), float(int(node.high << 16u) >> 16));
        link = dot(normal, past) + float(int(node.high) >> 16) > 0.0f ? node.firstCell : node.split;
    }
    return link - kLsaoLeafBit;
}

/// The eight cells round a point.
struct LsaoCorners {
    ivec3 first;
    vec3 past;   ///< how far the point lies past the first, in cells
    uint parts;  ///< from lsaoPartsAt()
    float scale;  ///< it shares out the weight of the cells that the point does not reach
};

ivec3 lsaoCornerOffset(int corner) LSAO_CONST {
    return ivec3(corner & 1, corner >> 1 & 1, corner >> 2);
}

uint lsaoCornerPart(LsaoCorners corners, int corner) LSAO_CONST {
    return corners.parts >> uint(3 * corner) & 7u;
}

/// The weights of those that the point reaches add up to 1.
float lsaoCornerWeight(LsaoCorners corners, int corner) LSAO_CONST {
    vec3 past = corners.past;
    float weight = ((corner & 1) == 0 ? 1.0f - past.x : past.x) * ((corner & 2) == 0 ? 1.0f - past.y : past.y) *
                   (corner < 4 ? 1.0f - past.z : past.z);
    return lsaoCornerPart(corners, corner) == kLsaoNoPart ? 0.0f : weight * corners.scale;
}

/// For a point of a surface with a unit normal.
LsaoCorners lsaoCornersAt(LsaoGrid grid, vec3 position, vec3 normal) LSAO_CONST {
    vec3 at = clamp(lsaoGridPosition(grid, position + normal * kLsaoLift), vec3(-1e6f), vec3(1e6f));
    LsaoCorners corners;
    corners.first = ivec3(floor(at));
    corners.parts = lsaoPartsAt(grid.bricks, corners.first, at - floor(at));
    corners.past = clamp(lsaoGridPosition(grid, position) - floor(at), vec3(1e-6f), vec3(0.999999f));
    corners.scale = 1.0f;
    float reached = corners.parts == 0u ? 1.0f : 1e-20f;
    for (int corner = 0; corner < (corners.parts == 0u ? 0 : 8); ++corner) reached += lsaoCornerWeight(corners, corner);
    corners.scale = 1.0f / reached;
    return corners;
}

/// As lsaoFindCell() gives it.
uvec2 lsaoCornerCell(ivec4 bricks, LsaoCorners corners, int corner) LSAO_CONST {
    return lsaoFindCell(bricks, corners.first + lsaoCornerOffset(corner), lsaoCornerPart(corners, corner));
}

#ifndef LSAO_CELLS_ONLY

/// The codes for +X, -X, +Y, -Y in the bytes of x, and for +Z, -Z in the low bytes of y.
uvec2 lsaoCellCodes(uint cell) LSAO_CONST {
    uint first = LSAO_CELL_WORD(cell * 3u / 2u);
    uint second = LSAO_CELL_WORD(cell * 3u / 2u + 1u);
    return (cell & 1u) == 0u ? uvec2(first, second) : uvec2(first >> 16u | second << 16u, second >> 16u);
}

/// For a unit normal in the grid's frame.
float lsaoCellAmbient(uint cell, vec3 n) LSAO_CONST {
    uvec2 codes = lsaoCellCodes(cell);
    vec3 faces = vec3(lsaoDecode(codes.x >> (n.x < 0.0f ? 8u : 0u) & 255u),
                      lsaoDecode(codes.x >> (n.y < 0.0f ? 24u : 16u) & 255u),
                      lsaoDecode(codes.y >> (n.z < 0.0f ? 8u : 0u) & 255u));
    return dot(faces, n * n);
}

/// x is the interpolated ambient, times y, which is the weight of those of the eight cells that exist.
vec2 lsaoSampleGrid(LsaoGrid grid, vec3 position, vec3 normal) LSAO_CONST {
    LsaoCorners corners = lsaoCornersAt(grid, position, normal);
    vec3 n = lsaoTurn(grid.axisX, grid.axisY, grid.axisZ, normal);
    vec2 sum = vec2(0.0f);
    for (int corner = 0; corner < 8; ++corner) {
        uint cell = lsaoCornerCell(grid.bricks, corners, corner).x;
        if (cell != kLsaoNoCell) sum += vec2(lsaoCellAmbient(cell, n), 1.0f) * lsaoCornerWeight(corners, corner);
    }
    return sum;
}

/// Ambient from one area's cells. `push` moves the reading along the unit normal, in cells.
float lsaoAreaAmbient(uint area, vec3 position, vec3 normal, float push) LSAO_CONST {
    LsaoGrid grid = lsaoGrids[area];
    position += normal * (push * grid.cellSize);
    vec2 fine = lsaoSampleGrid(grid, position, normal);
    if (grid.outdoors == 0u || fine.y > 0.999f) return fine.x / max(fine.y, 1e-20f);

    // Whatever weight is missing goes to the coarse cells and then to the open sky, so neither edge shows.
    vec2 coarse = grid.coarser < 0 ? vec2(0.0f) : lsaoSampleGrid(lsaoGrids[grid.coarser], position, normal);
    float sky = mix(grid.belowHorizon, 1.0f, 0.5f + 0.5f * normal.y);
    return fine.x + (1.0f - fine.y) * (coarse.x + max(1.0f - coarse.y, 0.0f) * sky);
}

/// The front area's share of a point in a doorway.
float lsaoFrontShare(LsaoPortal portal, vec3 position, vec3 normal) LSAO_CONST {
    vec3 at = lsaoTurn(portal.axisX, portal.axisY, portal.axisZ, position) +
              vec3(portal.axisX.w, portal.axisY.w, portal.axisZ.w);
    float share = clamp(0.5f + 0.5f * at.z / (at.z < 0.0f ? -portal.blend.x : portal.blend.y), 0.0f, 1.0f);

    // Where the portal sticks out of its wall, the floor beside it reads one area alone: fade to that at its sides.
    vec2 facing = abs(vec2(lsaoTurn(portal.axisX, portal.axisY, portal.axisZ, normal)));
    vec2 inset = max(portal.halfSize - abs(vec2(at)), vec2(0.0f)) + facing * facing;
    float beyond = abs(at.z) - portal.halfThroat;
    float kept = beyond > 0.0f ? min(min(inset.x, inset.y) / (2.0f * beyond), 1.0f) : 1.0f;
    return mix(at.z > 0.0f ? 1.0f : 0.0f, share, kept * (1.0f - portal.shut));
}

/// Ambient at a point of `area`, blended with the other area's if the point is in the doorway `portal`.
float lsaoAmbient(uint area, uint portal, vec3 position, vec3 normal, float push) LSAO_CONST {
    if (portal == kLsaoHidden) return 0.0f;
    float own = lsaoAreaAmbient(area, position, normal, push);
    if (portal == kLsaoNoPortal) return own;
    LsaoPortal doorway = lsaoPortals[portal];
    float front = lsaoFrontShare(doorway, position, normal);
    bool inFront = area == doorway.front;
    float other = lsaoAreaAmbient(inFront ? doorway.back : doorway.front, position, normal, push);
    return mix(other, own, inFront ? front : 1.0f - front);
}

/// Where the three faces that a normal in the grid's frame reads lie among a cell's six.
uvec3 lsaoFacesOf(vec3 n) LSAO_CONST {
    return uvec3(n.x < 0.0f ? 1u : 0u, n.y < 0.0f ? 3u : 2u, n.z < 0.0f ? 5u : 4u);
}

#ifdef LSAO_LAYERS

// A layer's first word is the number of bricks, or 0 if it is dark all over. A word for each brick follows: kLsaoNoCell
// if the brick is dark, or else the number of cells in the dark bricks before it. Then come six colours for each cell
// of the other bricks.
uint lsaoLayerWord(uint layer, uint index) LSAO_CONST {
    if (layer == kLsaoLampLayer) return lsaoLampWords[index];
    return lsaoSunWords[index];
}

/// xyz is a layer's interpolated light, times w, which is the weight of those of the eight cells that exist.
vec4 lsaoSampleLayer(uint layer, LsaoGrid grid, vec3 position, vec3 normal) LSAO_CONST {
    uint firstColor = 1u + lsaoLayerWord(layer, 0u);
    LsaoCorners corners = lsaoCornersAt(grid, position, normal);
    vec3 n = lsaoTurn(grid.axisX, grid.axisY, grid.axisZ, normal);
    uvec3 faces = lsaoFacesOf(n);
    vec4 sum = vec4(0.0f);
    for (int corner = 0; corner < 8; ++corner) {
        uvec2 cell = lsaoCornerCell(grid.bricks, corners, corner);
        if (cell.x == kLsaoNoCell) continue;
        float weight = lsaoCornerWeight(corners, corner);
        sum.w += weight;
        uint skipped = lsaoLayerWord(layer, 1u + cell.y);
        if (skipped == kLsaoNoCell) continue;
        uint colors = firstColor + 6u * (cell.x - skipped);
        vec3 light = lsaoDecodeColor(lsaoLayerWord(layer, colors + faces.x)) * (n.x * n.x) +
                     lsaoDecodeColor(lsaoLayerWord(layer, colors + faces.y)) * (n.y * n.y) +
                     lsaoDecodeColor(lsaoLayerWord(layer, colors + faces.z)) * (n.z * n.z);
        sum += vec4(light * weight, 0.0f);
    }
    return sum;
}

/// One layer's light at a point of `area`, blended as lsaoAmbient() blends. Beyond all cells it is 0.
vec3 lsaoLayerLight(uint layer, uint area, uint portal, vec3 position, vec3 normal, float push) LSAO_CONST {
    vec3 light = vec3(0.0f);
    if (lsaoLayerWord(layer, 0u) == 0u || portal == kLsaoHidden) return light;
    uint other = area;
    float otherShare = 0.0f;
    if (portal != kLsaoNoPortal) {
        LsaoPortal doorway = lsaoPortals[portal];
        float front = lsaoFrontShare(doorway, position, normal);
        other = area == doorway.front ? doorway.back : doorway.front;
        otherShare = area == doorway.front ? 1.0f - front : front;
    }
    // The loop visits the area's cells, the coarse ones that stand in for those missing, and then the other area's.
    int index = int(area);
    float share = 1.0f - otherShare;
    vec3 point = position + normal * (push * lsaoGrids[index].cellSize);
    bool isCoarse = false;
    for (int visit = 0; visit < 4 && index >= 0; ++visit) {
        LsaoGrid grid = lsaoGrids[index];
        vec4 cells = lsaoSampleLayer(layer, grid, point, normal);
        bool fades = isCoarse || grid.outdoors != 0u;
        light += vec3(cells) * (fades ? share : share / max(cells.w, 1e-20f));
        isCoarse = !isCoarse && fades && cells.w < 0.999f && grid.coarser >= 0;
        if (isCoarse) {
            index = grid.coarser;
            share *= 1.0f - cells.w;
        } else {
            index = otherShare > 0.0f ? int(other) : -1;
            share = otherShare;
            otherShare = 0.0f;
            point = position + normal * (push * lsaoGrids[other].cellSize);
        }
    }
    return light;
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

#endif
