#pragma once

#include <queue>
#include <span>

namespace lt {

/// A priority queue that gives the least item first. Most of its items are known at the start, and can be sorted on all
/// cores. Only the others then need a heap, which is slow once it outgrows the cache.
template <class Item>
class PresortedQueue {
public:
    /// They must outlive it.
    explicit PresortedQueue(std::span<const Item> sorted) : sorted_{sorted} {}

    bool empty() const { return sorted_.empty() && later_.empty(); }
    void push(const Item& item) { later_.push(item); }
    Item pop() {
        const bool isLater = sorted_.empty() || (!later_.empty() && later_.top() < sorted_.front());
        const Item least = isLater ? later_.top() : sorted_.front();
        if (isLater)
            later_.pop();
        else
            sorted_ = sorted_.subspan(1);
        return least;
    }

private:
    std::span<const Item> sorted_;
    std::priority_queue<Item, std::vector<Item>, std::greater<>> later_;
};

}  // namespace lt
