#pragma once

#include <mutex>

#include "base/parallel.h"
#include "geometry/geometry.h"

namespace lt {

/// Round `boxOf(i)` for each i, on all cores.
Box boundsOver(size_t count, const auto& boxOf) {
    Box all;
    std::mutex mutex;
    parallelRanges(count, [&](size_t begin, size_t end) {
        Box some;
        for (size_t i = begin; i < end; ++i) some.add(boxOf(i));
        const std::scoped_lock lock{mutex};
        all.add(some);
    });
    return all;
}

}  // namespace lt
