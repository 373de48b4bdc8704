#include "base/parallel.h"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>

namespace lt {

void parallelRanges(size_t count, const std::function<void(size_t, size_t)>& body) {
    // Or an exception in a loop round this one would end it early, and its caller would go on with half a result.
    tbb::task_group_context own{tbb::task_group_context::isolated};
    tbb::parallel_for(
        tbb::blocked_range<size_t>{0, count},
        [&](const tbb::blocked_range<size_t>& range) { body(range.begin(), range.end()); }, own);
}

int coreCount() {
    return tbb::info::default_concurrency();
}

}  // namespace lt
