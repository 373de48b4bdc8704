#pragma once

#include <algorithm>
#include <queue>
#include <span>
#include <utility>

namespace lt {

/// A priority queue that gives the least item first. Most of its items are known at the start, and can be sorted on all
/// cores. Only the others then need a heap, which is slow once it outgrows the cache. So each of them waits beside its
/// run of the sorted ones, and goes into the heap when that run begins.
template <class Item>
class PresortedQueue {
public:
    /// They must outlive it.
    explicit PresortedQueue(std::span<const Item> sorted) : sorted_{sorted} {
        for (size_t first = kRun; first < sorted.size(); first += kRun) runStarts_.push_back(sorted[first]);
        waiting_.resize(runStarts_.size());
    }

    bool empty() const { return next_ == sorted_.size() && heap_.empty(); }

    void push(const Item& item) {
        const auto later = std::span{runStarts_}.subspan(runsBegun_);
        if (later.empty() || item < later.front())
            heap_.push(item);
        else
            waiting_[runsBegun_ + (std::upper_bound(later.begin(), later.end(), item) - later.begin()) - 1].push_back(
                item);
    }

    Item pop() {
        if (next_ == sorted_.size() || (!heap_.empty() && heap_.top() < sorted_[next_])) {
            const Item least = heap_.top();
            heap_.pop();
            return least;
        }
        if (next_ == (runsBegun_ + 1) * kRun)
            for (const Item& item : std::exchange(waiting_[runsBegun_++], {})) heap_.push(item);
        return sorted_[next_++];
    }

private:
    static constexpr size_t kRun = 512;

    std::span<const Item> sorted_;
    size_t next_ = 0;
    std::vector<Item> runStarts_;  ///< of all runs but the first
    std::vector<std::vector<Item>> waiting_;
    size_t runsBegun_ = 0;
    std::priority_queue<Item, std::vector<Item>, std::greater<>> heap_;
};

}  // namespace lt
