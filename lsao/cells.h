#pragma once

#include <bit>
#include <vector>

#include "lsao/area_map.h"

namespace lt {

#define LSAO_TABLES_ONLY
#define LSAO_INLINE inline
#include "lsao/lsao.glsl"
#undef LSAO_TABLES_ONLY

static_assert(sizeof(LsaoGrid) == 80 && sizeof(LsaoBrick) == 16 && sizeof(LsaoPortal) == 80);  // std430 strides
static_assert(kLsaoNoPortal == kNoPortal);

/// The words that hold `cells` cells of 6 bytes, rounded up to a whole pair of cells.
constexpr size_t cellWordCount(size_t cells) {
    return (cells + 1) / 2 * 3;
}

/// As lsaoDecode() reads it.
inline uint8_t encodeAmbient(float ambient) {
    return uint8_t(std::lround(std::sqrt(std::sqrt(std::min(ambient, 1.0f))) * 255));
}

/// Where the cells are; their values are kept apart, as a bake in progress has several sets.
struct CellLayout {
    std::vector<LsaoGrid> grids;
    /// Each grid's are followed by those that hold its cells' further parts.
    Table<LsaoBrick> bricks;
    Table<LsaoBrick> splits;  ///< the entries that follow the bricks in their table
    std::vector<LsaoPortal> portals;
    uint cellCount = 0;
};

inline uint cellCountOf(const LsaoBrick& brick) {
    return std::popcount(brick.low) + std::popcount(brick.high);
}

inline uint64_t maskOf(const LsaoBrick& brick) {
    return uint64_t{brick.high} << 32 | brick.low;
}

inline size_t brickCountOf(const LsaoGrid& grid) {
    return size_t(grid.bricks.x) * grid.bricks.y * grid.bricks.z;
}

/// The index of the brick at a position in bricks, if the grid reaches there.
inline std::optional<uint> brickAt(const LsaoGrid& grid, ivec3 at) {
    if (any(lessThan(at, ivec3{0})) || any(greaterThanEqual(at, ivec3{grid.bricks}))) return {};
    return grid.bricks.w + (at.z * grid.bricks.y + at.y) * grid.bricks.x + at.x;
}

/// A brick's position in its grid, in cells.
inline ivec3 cornerOfBrick(ivec3 bricks, size_t number) {
    return ivec3{number % bricks.x, number / bricks.x % bricks.y, number / bricks.x / bricks.y} * kLsaoBrickSide;
}

/// Calls `visit(offset)` for the cells of a brick's mask, in their order.
void forEachCellOf(uint64_t mask, const auto& visit) {
    for (; mask != 0; mask &= mask - 1) {
        const int bit = std::countr_zero(mask);
        visit(ivec3{bit & 3, bit >> 2 & 3, bit >> 4});
    }
}

/// The first of a brick's entries in CellLayout::splits, if it has any. Its trees follow.
inline const LsaoBrick* splitOf(const CellLayout& layout, const LsaoBrick& brick) {
    return brick.split == 0 ? nullptr : &layout.splits[brick.split - layout.bricks.size()];
}

/// The bricks that hold its cells' further parts.
inline std::span<const LsaoBrick> copiesOf(const CellLayout& layout, const LsaoBrick& brick) {
    const LsaoBrick* split = splitOf(layout, brick);
    return std::span{layout.bricks}.subspan(split ? split->firstCell : 0, split ? split->split : 0);
}

/// The table that a shader reads: the bricks, and then the splits.
std::vector<LsaoBrick> brickTableOf(const CellLayout& layout);

/// The brick, and those that hold its cells' further parts.
std::vector<uint> withCopies(const CellLayout& layout, uint brick);

/// Those of the eight cells round a position in cells, with all their parts. One may come several times.
std::vector<uint> bricksAround(const CellLayout& layout, const LsaoGrid& grid, vec3 position);

inline mat3 axesOf(const LsaoGrid& grid) {
    return {vec3{grid.axisX}, vec3{grid.axisY}, vec3{grid.axisZ}};
}

inline vec3 cellCentre(const LsaoGrid& grid, ivec3 cell) {
    return axesOf(grid) * (vec3{cell} * grid.cellSize - vec3{grid.axisX.w, grid.axisY.w, grid.axisZ.w});
}

LsaoPortal blendingOf(const Portal& portal);

/// All the words of a colour layer that holds no light.
inline constexpr uint kDarkLayer = 0;

/// The C++ build of lsao.glsl. It only points at its tables.
struct CellSampler {
    CellSampler(const CellLayout& layout, const std::vector<uint>& cellWords)
        : lsaoGrids{layout.grids.data()},
          lsaoBricks{layout.bricks.data()},
          lsaoSplits{layout.splits.data()},
          lsaoBrickCount{layout.bricks.size()},
          lsaoPortals{layout.portals.data()},
          lsaoCellWords{cellWords.data()} {}

    float ambient(Place place, vec3 position, vec3 normal, float push = 0) const {
        return place.isHidden ? 0 : lsaoAmbient(uint(place.area), place.portal, position, normal, push);
    }

    /// `layer` is kLsaoLampLayer or kLsaoSunLayer.
    vec3 layerLight(uint layer, Place place, vec3 position, vec3 normal, float push = 0) const {
        return place.isHidden ? vec3{0} : lsaoLayerLight(layer, uint(place.area), place.portal, position, normal, push);
    }

    /// The index of one part of a cell, or kLsaoNoCell.
    uint findPart(const LsaoGrid& grid, ivec3 cell, uint part) const { return lsaoFindCell(grid.bricks, cell, part).x; }

    /// Whether a tree tells the points after a cell their parts.
    bool hasTree(const LsaoGrid& grid, ivec3 first) const {
        const uint brick = lsaoBrickIndex(grid.bricks, first);
        return brick != kLsaoNoCell && lsaoBricks[brick].split != 0 &&
               lsaoRank(lsaoSplits[lsaoBricks[brick].split - lsaoBrickCount], first) != kLsaoNoCell;
    }

    /// +X, -X, +Y, -Y, +Z and -Z of the cell's grid.
    std::array<float, 6> faces(uint cell) const {
        const uvec2 codes = lsaoCellCodes(cell);
        std::array<float, 6> values{};
        for (int face = 0; face < 6; ++face) values[face] = lsaoDecode(codes[face / 4] >> (face % 4 * 8) & 255u);
        return values;
    }

    const LsaoGrid* lsaoGrids;
    const LsaoBrick* lsaoBricks;
    const LsaoBrick* lsaoSplits;
    size_t lsaoBrickCount;
    const LsaoPortal* lsaoPortals;
    const uint* lsaoCellWords;
    const uint* lsaoLampWords = &kDarkLayer;
    const uint* lsaoSunWords = &kDarkLayer;

    // GLSL's built-in functions, for the scalars on which argument-dependent lookup cannot find GLM's.
    static int bitCount(uint word) {
        word -= word >> 1 & 0x55555555u;  // inline, where std::popcount is a call unless the build targets newer CPUs
        word = (word & 0x33333333u) + (word >> 2 & 0x33333333u);
        return int(((word + (word >> 4)) & 0x0f0f0f0fu) * 0x01010101u >> 24);
    }
    static auto abs(auto a) { return glm::abs(a); }
    static auto min(auto a, auto b) { return glm::min(a, b); }
    static auto max(auto a, auto b) { return glm::max(a, b); }
    static auto mix(auto a, auto b, auto t) { return glm::mix(a, b, t); }
    static auto clamp(auto a, auto low, auto high) { return glm::clamp(a, low, high); }

#define LSAO_CONST const
#define LSAO_LAYERS
#define LSAO_SPLIT(index) lsaoSplits[(index) - lsaoBrickCount]
#include "lsao/lsao.glsl"
};

}  // namespace lt
