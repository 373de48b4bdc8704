#pragma once

#include "bake/doors/term_plan.h"
#include "base/parallel.h"
#include "lsao/color_layer.h"

namespace lt {

/// Six colours for each cell, in the order of its faces, as encodeColor() packs them.
using CellColors = std::vector<uint>;

/// What the ambient's cells and a colour layer's have in common. It only points at its arrays.
struct BakingCells : SiteSampler {
    const CellSite* sites = nullptr;
    CellReport* lastReports = nullptr;  ///< by cell; zeros if it got no lines
    const TermPlan* terms = nullptr;

    uint sameTerm(uint cell, uint term) const { return terms ? terms->sameTerm(cell, term) : cell; }
    static float sqrt(float value) { return std::sqrt(value); }
    static float log2(float value) { return std::log2(value); }
};

/// The C++ build of the shaders that update cells, for the ambient.
struct AmbientCells : BakingCells {
    static constexpr int kChannels = 1;
    static size_t wordCount(size_t cells) { return cellWordCount(cells); }

#include "bake/cells/cell_sums.glsl"

    CellState* states = nullptr;

#include "bake/cells/bounce.glsl"
#include "bake/cells/cell_update.glsl"

    /// What a surface that reads this face reflects, before its albedo.
    float lightAtFace(uint cell, int face) const { return storedFace(cell, face); }

    /// Of all the cells; `facesOf(cell)` gives CellFaces.
    std::vector<uint> encode(size_t count, const auto& facesOf) const {
        std::vector<uint> words(wordCount(count));
        parallelFor(words.size() / 3, [&](size_t pair) {
            const uvec2 second = 2 * pair + 1 < count ? encodeCell(facesOf(uint(2 * pair + 1))) : uvec2{0};
            const uvec3 packed = joinCells(encodeCell(facesOf(uint(2 * pair))), second);
            for (int i = 0; i < 3; ++i) words[3 * pair + i] = packed[i];
        });
        return words;
    }
};

/// The same for a colour layer.
struct ColorCells : BakingCells {
    static constexpr int kChannels = 3;
    static size_t wordCount(size_t cells) { return 6 * cells; }

#define COLOR
#include "bake/cells/cell_sums.glsl"

    CellState* states = nullptr;
    const uint* sourceWords = nullptr;

#include "bake/cells/bounce.glsl"
#include "bake/cells/cell_update.glsl"
#undef COLOR

    vec3 lightAtFace(uint cell, int face) const {
        return storedFace(cell, face) + lsaoDecodeColor(sourceWords[6 * cell + uint(face)]);
    }

    CellColors encode(size_t count, const auto& facesOf) const {
        CellColors words(wordCount(count));
        parallelFor(count, [&](size_t cell) {
            const CellFaces faces = facesOf(uint(cell));
            for (int face = 0; face < 6; ++face) words[6 * cell + face] = encodeColor(faces.values[face]);
        });
        return words;
    }
};

static_assert(sizeof(AmbientCells::CellState) == 104 && sizeof(ColorCells::CellState) == 152);  // std430 strides

}  // namespace lt
