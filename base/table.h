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

/// A list that never changes, so that its copies share one set of items.
template <class Item, class Allocator = std::allocator<Item>>
class SharedList {
public:
    SharedList() = default;
    explicit SharedList(std::vector<Item, Allocator> items)
        : items_{std::make_shared<const std::vector<Item, Allocator>>(std::move(items))} {}

    const Item& operator[](size_t index) const { return (*items_)[index]; }
    const Item* data() const { return items_ ? items_->data() : nullptr; }
    const Item* begin() const { return data(); }
    const Item* end() const { return begin() + size(); }
    size_t size() const { return items_ ? items_->size() : 0; }
    bool empty() const { return size() == 0; }
    bool isCopyOf(const SharedList& other) const { return items_ == other.items_; }

private:
    std::shared_ptr<const std::vector<Item, Allocator>> items_;
};

template <class Item>
using SharedTable = SharedList<Item, UninitialisedAllocator<Item>>;

}  // namespace lt
