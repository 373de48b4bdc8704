#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>

#include "lsao/door_terms.h"

namespace lt {

#define SHARED inline
#include "lsao/color_codes.glsl"
#undef SHARED

/// The group of the lamps and emissive materials that name none.
constexpr const char* kDefaultLampGroup = "lamps";

/// By a lamp group's name, what its light is multiplied by. A group that is left out has 1.
using LampFactors = std::map<std::string, float>;

/// Light in colour, over the cells of a bake. It is stored only in the bricks where it is not 0.
struct ColorLayer {
    std::vector<uint> words{kDarkLayer};  ///< as lsao.glsl reads them
    /// Of what lights it, besides the scene's surfaces. It is 0 for a stand-in that is still to be baked.
    uint64_t sourceHash = 0;
    vec3 toSun{0};  ///< for the sun's layer
    DoorTerms doorTerms;
    std::string group = kDefaultLampGroup;  ///< for a lamps' layer that holds only one
    /// For one that holds several: the layer of each. The words are then their sum, and only they have terms.
    std::vector<std::shared_ptr<const ColorLayer>> groups;

    bool isDark() const { return words[0] == 0; }
};

/// The start of a layer's words, which says where each brick's colours are.
struct LayerIndex {
    /// `isLit` is by brick, and only one that has cells may be.
    LayerIndex(const CellLayout& layout, std::span<const uint8_t> isLit);

    std::vector<uint> words;
    size_t wordCount = 1;  ///< of the whole layer
};

/// Those of one brick's cells, among six words for each of the layout's.
inline std::span<const uint> unpackedColorsOf(const LsaoBrick& brick, std::span<const uint> colors) {
    return colors.subspan(size_t{6} * brick.firstCell, size_t{6} * cellCountOf(brick));
}

/// `colors` has six words of RGB9_E5 for each of the layout's cells.
std::vector<uint> packLayer(const CellLayout& layout, std::span<const uint> colors);
/// The other way round.
std::vector<uint> unpackLayer(const CellLayout& layout, const ColorLayer& layer);

/// The colours of one brick's cells; none if it is dark.
template <class Word>
std::span<Word> colorsOfBrick(const CellLayout& layout, std::span<Word> words, size_t brick) {
    if (brick >= words[0] || words[1 + brick] == kLsaoNoCell) return {};
    const size_t firstCell = layout.bricks[brick].firstCell - words[1 + brick];
    return words.subspan(size_t{1} + words[0] + 6 * firstCell, size_t{6} * cellCountOf(layout.bricks[brick]));
}
inline std::span<const uint> colorsOfBrick(const CellLayout& layout, const ColorLayer& layer, size_t brick) {
    return colorsOfBrick(layout, std::span{layer.words}, brick);
}

/// The layer of each group in a lamps' layer, which may be null.
std::vector<std::shared_ptr<const ColorLayer>> groupsOf(const std::shared_ptr<const ColorLayer>& lamps);
/// The other way round.
std::shared_ptr<const ColorLayer> joinGroups(const CellLayout& layout,
                                             std::vector<std::shared_ptr<const ColorLayer>> groups);

/// Whether the words are a layer over the layout, so that sampling cannot read outside them.
bool fitsLayout(std::span<const uint> words, const CellLayout& layout);

}  // namespace lt
