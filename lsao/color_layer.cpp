#include "lsao/color_layer.h"

#include <algorithm>

namespace lt {

std::vector<uint> packLayer(const CellLayout& layout, std::span<const uint> colors) {
    std::vector<uint> words{uint(layout.bricks.size())};
    words.resize(1 + layout.bricks.size(), kLsaoNoCell);
    const auto colorsOf = [&](const LsaoBrick& brick) {
        return colors.subspan(size_t{6} * brick.firstCell, size_t{6} * cellCountOf(brick));
    };
    uint stored = 0;
    for (size_t b = 0; b < layout.bricks.size(); ++b) {
        const LsaoBrick& brick = layout.bricks[b];
        if (std::ranges::all_of(colorsOf(brick), [](uint color) { return color == 0; })) continue;
        words[1 + b] = brick.firstCell - stored;
        stored += cellCountOf(brick);
    }
    if (stored == 0) return {kDarkLayer};
    words.reserve(words.size() + size_t{6} * stored);
    for (size_t b = 0; b < layout.bricks.size(); ++b)
        if (const auto own = colorsOf(layout.bricks[b]); words[1 + b] != kLsaoNoCell)
            words.insert(words.end(), own.begin(), own.end());
    return words;
}

std::span<const uint> colorsOfBrick(const CellLayout& layout, const ColorLayer& layer, size_t brick) {
    if (brick >= layer.words[0] || layer.words[1 + brick] == kLsaoNoCell) return {};
    const size_t firstCell = layout.bricks[brick].firstCell - layer.words[1 + brick];
    return std::span{layer.words}.subspan(size_t{1} + layer.words[0] + 6 * firstCell,
                                          size_t{6} * cellCountOf(layout.bricks[brick]));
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
