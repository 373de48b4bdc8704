#pragma once

#include "base/parallel.h"
#include "lsao/color_layer.h"

namespace lt {

/// A layer's words, on all cores. `write(brick, its colours)` is called for those that `isLit(brick)`, and finds zeros.
std::vector<uint> packLayer(const CellLayout& layout, const auto& isLit, const auto& write) {
    const Table<uint8_t> areLit = tabulate<uint8_t>(layout.bricks.size(), isLit);
    const LayerIndex index{layout, areLit};
    std::vector<uint> words;
    resizeInParallel(words, index.wordCount);
    std::ranges::copy(index.words, words.begin());
    parallelFor(areLit.size(), [&](size_t brick) {
        if (areLit[brick] != 0) write(brick, colorsOfBrick(layout, std::span{words}, brick));
    });
    return words;
}

}  // namespace lt
