#pragma once

#include <memory>
#include <type_traits>
#include <vector>

namespace lt {

template <class Item>
struct UninitialisedAllocator : std::allocator<Item> {
    static_assert(std::is_trivially_copyable_v<Item>);

    void construct(Item*) noexcept {}
};

/// A vector whose new items have no value until one is written. For millions of them, clearing on one core would take
/// longer than filling on all.
template <class Item>
using Table = std::vector<Item, UninitialisedAllocator<Item>>;

}  // namespace lt
