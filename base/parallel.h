#pragma once

#include <cstddef>
#include <functional>

namespace lt {

/// Calls `body(begin, end)` on all cores, for ranges that together cover [0, count).
void parallelRanges(size_t count, const std::function<void(size_t, size_t)>& body);

void parallelFor(size_t count, const auto& body) {
    parallelRanges(count, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) body(i);
    });
}

int coreCount();

}  // namespace lt
