#pragma once

#include <memory>
#include <vector>

namespace lt {

/// A list that never changes, so that its copies share one set of items.
template <class Item>
class SharedList {
public:
    SharedList() = default;
    explicit SharedList(std::vector<Item> items)
        : items_{std::make_shared<const std::vector<Item>>(std::move(items))} {}

    const Item& operator[](size_t index) const { return (*items_)[index]; }
    const Item* begin() const { return items_ ? items_->data() : nullptr; }
    const Item* end() const { return begin() + size(); }
    size_t size() const { return items_ ? items_->size() : 0; }
    bool isCopyOf(const SharedList& other) const { return items_ == other.items_; }

private:
    std::shared_ptr<const std::vector<Item>> items_;
};

}  // namespace lt
