#include "base/parallel.h"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>

#include <atomic>
#include <cstring>
#include <thread>

#include "base/error.h"

namespace lt {

void parallelRanges(size_t count, const std::function<void(size_t, size_t)>& body) {
    // Or an exception in a loop round this one would end it early, and its caller would go on with half a result.
    tbb::task_group_context own{tbb::task_group_context::isolated};
    tbb::parallel_for(
        tbb::blocked_range<size_t>{0, count},
        [&](const tbb::blocked_range<size_t>& range) { body(range.begin(), range.end()); }, own);
}

void parallelFor(size_t count, const Progress& progress, std::string_view stage,
                 const std::function<void(size_t)>& body) {
    if (count == 0) return;
    report(progress, stage, 0);
    const size_t step = count / (size_t{256} * coreCount()) + 1;
    const std::thread::id caller = std::this_thread::get_id();
    std::atomic<size_t> next = 0;
    size_t reported = 0;
    const auto work = [&] {
        for (size_t first = next.fetch_add(step); first < count; first = next.fetch_add(step)) {
            if (std::this_thread::get_id() == caller && first > reported + count / 100) {
                reported = first;
                report(progress, stage, float(first) / float(count));
            }
            for (size_t i = first; i < std::min(first + step, count); ++i) body(i);
        }
    };
    parallelFor(coreCount(), [&](size_t) {
        try {
            work();
        } catch (...) {
            next = count;  // so that the others stop too
            throw;
        }
    });
}

bool areSameBytes(std::span<const std::byte> a, std::span<const std::byte> b) {
    constexpr size_t kPiece = size_t{1} << 20;
    std::atomic<bool> areSame = a.size() == b.size();
    parallelFor((a.size() + kPiece - 1) / kPiece, [&](size_t piece) {
        const size_t first = piece * kPiece;
        if (areSame && std::memcmp(&a[first], &b[first], std::min(kPiece, a.size() - first)) != 0) areSame = false;
    });
    return areSame;
}

void readInParallel(size_t count, const std::function<void(size_t)>& read) {
    std::vector<std::exception_ptr> errors(count);
    parallelFor(count, [&](size_t i) {
        try {
            read(i);
        } catch (const InputError&) {
            errors[i] = std::current_exception();
        }
    });
    for (const std::exception_ptr& error : errors)
        if (error) std::rethrow_exception(error);
}

void touchPages(void* memory, size_t bytes) {
    constexpr size_t kPage = 4096;
    constexpr size_t kPiece = size_t{2} << 20;
    parallelFor(bytes / kPiece, [&](size_t piece) {
        for (size_t at = 0; at < kPiece; at += kPage) static_cast<volatile char*>(memory)[piece * kPiece + at] = 0;
    });
}

int coreCount() {
    return tbb::info::default_concurrency();
}

}  // namespace lt
