#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "base/progress.h"
#include "base/table.h"

namespace lt {

int coreCount();

/// Calls `body(begin, end)` on all cores, for ranges that together cover [0, count).
void parallelRanges(size_t count, const std::function<void(size_t, size_t)>& body);

void parallelFor(size_t count, const auto& body) {
    parallelRanges(count, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) body(i);
    });
}

/// `itemAt(i)` for each i.
template <class Item>
Table<Item> tabulate(size_t count, const auto& itemAt) {
    Table<Item> table(count);
    parallelFor(count, [&](size_t i) { table[i] = itemAt(i); });
    return table;
}

template <class Item>
Table<Item> copyOf(const Table<Item>& table) {
    Table<Item> copy(table.size());
    parallelRanges(table.size(), [&](size_t begin, size_t end) {
        std::copy(table.data() + begin, table.data() + end, copy.data() + begin);
    });
    return copy;
}

bool areSameBytes(std::span<const std::byte> a, std::span<const std::byte> b);

/// Of two lists.
bool haveSameBytes(const auto& a, const auto& b) {
    return areSameBytes(std::as_bytes(std::span{a}), std::as_bytes(std::span{b}));
}

/// std::ranges::equal on all cores.
bool areEqualInParallel(const auto& a, const auto& b, const auto& isSame) {
    std::atomic<bool> areEqual = a.size() == b.size();
    parallelRanges(a.size(), [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end && areEqual; ++i)
            if (!isSame(a[i], b[i])) areEqual = false;
    });
    return areEqual;
}

/// parallelFor for items that may be bad input. The first one's error is thrown, whichever thread is quickest.
void readInParallel(size_t count, const std::function<void(size_t)>& read);

/// Does a few different jobs at once.
void inParallel(const auto&... jobs) {
    const std::array all{std::function<void()>{std::cref(jobs)}...};
    parallelFor(all.size(), [&](size_t i) { all[i](); });
}

/// parallelFor for items of any cost. The calling thread reports between its own.
void parallelFor(size_t count, const Progress& progress, std::string_view stage,
                 const std::function<void(size_t)>& body);

/// Has the system give the pages of fresh memory now, and to all cores at once.
void touchPages(void* memory, size_t bytes);

/// For an empty list of many items, where resize() would spend most of its time waiting for one page after another.
template <class Item>
void resizeInParallel(std::vector<Item>& items, size_t count) {
    items.reserve(count);
    touchPages(static_cast<void*>(items.data()), count * sizeof(Item));
    items.resize(count);
}

/// The lists one after the other.
template <class Item>
std::vector<Item> joined(std::vector<std::vector<Item>> lists) {
    std::vector<size_t> starts{0};
    for (const auto& list : lists) starts.push_back(starts.back() + list.size());
    std::vector<Item> all;
    if constexpr (std::is_trivially_copyable_v<Item> && std::is_default_constructible_v<Item>) {
        resizeInParallel(all, starts.back());
        parallelFor(lists.size(), [&](size_t i) { std::ranges::copy(lists[i], all.begin() + ptrdiff_t(starts[i])); });
    } else {
        all.reserve(starts.back());
        for (auto& list : lists) std::ranges::move(list, std::back_inserter(all));
    }
    return all;
}

/// What `body(i, list)` appends for each i, in order whatever the threads. They take `block` at a time.
template <class Item>
std::vector<Item> parallelCollect(size_t count, size_t block, const auto& body) {
    if (count <= block) {  // not worth waking a thread
        std::vector<Item> list;
        for (size_t i = 0; i < count; ++i) body(i, list);
        return list;
    }
    std::vector<std::vector<Item>> blocks((count + block - 1) / block);
    parallelFor(blocks.size(), [&](size_t b) {
        for (size_t i = b * block; i < std::min(count, (b + 1) * block); ++i) body(i, blocks[b]);
    });
    return joined(std::move(blocks));
}

}  // namespace lt
