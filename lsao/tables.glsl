// The tables of a bake as lighttightTable() gives them, and how a cell is found in them.
//
// With GLM this is also C++, so that both sample alike. LSAO_TABLES_ONLY leaves out all that reads a table.
#ifndef LSAO_TABLES
#define LSAO_TABLES

#include "lsao/grids.glsl"

const uint kLsaoHidden = 0xfffeu;  ///< in place of a portal: the point is in hidden space, which is dark
const int kLsaoBrickSide = 4;

/// A cell with air on several sides of a wall is stored once for each of those parts. A part's number takes 3 bits.
const uint kLsaoMaxParts = 7u;
const uint kLsaoLeafBit = 0x80000000u;
const float kLsaoPlaneRange = 4.0f;

/// The colour layers. The first holds the lamps' bounce, and all the light of emissive surfaces. The second holds the
/// bounce of a white sun of brightness 1.
const uint kLsaoLampLayer = 0u;
const uint kLsaoSunLayer = 1u;
const uint kLsaoNoLayer = 2u;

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

#include "lsao/corners.glsl"

float lsaoDecode(uint code) LSAO_CONST {
    float root = float(code) * (1.0f / 255.0f);
    return (root * root) * (root * root);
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

/// For a point of a surface with a unit normal.
LsaoCorners lsaoCornersAt(LsaoGrid grid, vec3 position, vec3 normal) LSAO_CONST {
    vec3 at = lsaoLiftedPosition(grid, position, normal);
    return lsaoCornersOf(grid, position, at, lsaoPartsAt(grid.bricks, ivec3(floor(at)), at - floor(at)));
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

// For walk.glsl.
#define LSAO_FETCH_GRID(reader, index) lsaoGrids[index]
#define LSAO_FETCH_PORTAL(reader, index) lsaoPortals[index]
#define LSAO_FETCH_CORNERS(reader, grid, position, normal) lsaoCornersAt(grid, position, normal)
#define LSAO_FETCH_CELL(reader, grid, corners, corner) lsaoCornerCell(grid.bricks, corners, corner)

#endif

#endif
