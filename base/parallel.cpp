#include "base/parallel.h"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>

namespace lt {

void parallelRanges(size_t count, const std::function<void(size_t, size_t)>& body) {
    tbb::parallel_for(tbb::blocked_range<size_t>{0, count},
                      [&](const tbb::blocked_range<size_t>& range) { body(range.begin(), range.end()); });
}

int coreCount() {
    return tbb::info::default_concurrency();
}

}  // namespace lt
