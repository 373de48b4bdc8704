#include "lsao/color_layer.h"

#include <algorithm>

namespace lt {

LayerIndex::LayerIndex(const CellLayout& layout, std::span<const uint8_t> isLit)
    : words(1 + layout.bricks.size(), kLsaoNoCell) {
    words[0] = uint(layout.bricks.size());
    uint stored = 0;
    for (size_t b = 0; b < layout.bricks.size(); ++b) {
        if (isLit[b] == 0) continue;
        words[1 + b] = layout.bricks[b].firstCell - stored;
        stored += cellCountOf(layout.bricks[b]);
    }
    if (stored == 0) words = {kDarkLayer};
    wordCount = words.size() + size_t{6} * stored;
}

std::vector<uint> packLayer(const CellLayout& layout, std::span<const uint> colors) {
    const auto colorsOf = [&](size_t b) { return unpackedColorsOf(layout.bricks[b], colors); };
    std::vector<uint8_t> isLit(layout.bricks.size());
    for (size_t b = 0; b < isLit.size(); ++b)
        isLit[b] = std::ranges::any_of(colorsOf(b), [](uint color) { return color != 0; });
    LayerIndex index{layout, isLit};
    std::vector<uint> words = std::move(index.words);
    words.reserve(index.wordCount);
    for (size_t b = 0; b < isLit.size(); ++b)
        if (isLit[b] != 0) words.insert(words.end(), colorsOf(b).begin(), colorsOf(b).end());
    return words;
}

std::vector<uint> unpackLayer(const CellLayout& layout, const ColorLayer& layer) {
    std::vector<uint> colors(size_t{6} * layout.cellCount);
    for (size_t b = 0; b < layout.bricks.size(); ++b)
        std::ranges::copy(colorsOfBrick(layout, layer, b), colors.data() + size_t{6} * layout.bricks[b].firstCell);
    return colors;
}

std::vector<std::shared_ptr<const ColorLayer>> groupsOf(const std::shared_ptr<const ColorLayer>& lamps) {
    if (!lamps) return {};
    return lamps->groups.empty() ? std::vector{lamps} : lamps->groups;
}

std::shared_ptr<const ColorLayer> joinGroups(const CellLayout& layout,
                                             std::vector<std::shared_ptr<const ColorLayer>> groups) {
    if (groups.size() < 2) return groups.empty() ? nullptr : groups[0];
    std::vector<uint> colors(size_t{6} * layout.cellCount);
    std::vector<vec3> sums;
    for (size_t b = 0; b < layout.bricks.size(); ++b) {
        sums.clear();
        for (const auto& group : groups) {
            const std::span<const uint> own = colorsOfBrick(layout, *group, b);
            sums.resize(std::max(sums.size(), own.size()), vec3{0});
            for (size_t i = 0; i < own.size(); ++i) sums[i] += lsaoDecodeColor(own[i]);
        }
        std::ranges::transform(sums, colors.data() + size_t{6} * layout.bricks[b].firstCell, encodeColor);
    }
    return std::make_shared<ColorLayer>(ColorLayer{.words = packLayer(layout, colors), .groups = std::move(groups)});
}

bool fitsLayout(std::span<const uint> words, const CellLayout& layout) {
    if (words.size() == 1 && words[0] == kDarkLayer) return true;
    if (words.size() <= layout.bricks.size() || words[0] != layout.bricks.size()) return false;
    const size_t stored = (words.size() - 1 - layout.bricks.size()) / 6;
    for (size_t b = 0; b < layout.bricks.size(); ++b) {
        const LsaoBrick& brick = layout.bricks[b];
        const uint skipped = words[1 + b];
        if (skipped != kLsaoNoCell &&
            (skipped > brick.firstCell || size_t{brick.firstCell - skipped} + cellCountOf(brick) > stored))
            return false;
    }
    return true;
}

}  // namespace lt
