#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <vector>

namespace lt {

/// Calls `body(begin, end)` on all cores, for ranges that together cover [0, count).
void parallelRanges(size_t count, const std::function<void(size_t, size_t)>& body);

void parallelFor(size_t count, const auto& body) {
    parallelRanges(count, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) body(i);
    });
}

/// What `body(i, list)` appends for each i, in order whatever the threads. They take `block` at a time.
template <class Item>
std::vector<Item> parallelCollect(size_t count, size_t block, const auto& body) {
    std::vector<std::vector<Item>> blocks((count + block - 1) / block);
    parallelFor(blocks.size(), [&](size_t b) {
        for (size_t i = b * block; i < std::min(count, (b + 1) * block); ++i) body(i, blocks[b]);
    });
    size_t total = 0;
    for (const auto& some : blocks) total += some.size();
    std::vector<Item> all;
    all.reserve(total);
    for (auto& some : blocks)
        all.insert(all.end(), std::make_move_iterator(some.begin()), std::make_move_iterator(some.end()));
    return all;
}

int coreCount();

}  // namespace lt
