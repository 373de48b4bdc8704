// A large level fills gigabytes of fresh memory. In small pages, their faults are a quarter of the time to first light.
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <new>

void* operator new(size_t bytes) {
    constexpr size_t kHugePage = size_t{2} << 20;
    auto* block = static_cast<char*>(std::malloc(bytes > 0 ? bytes : 1));
    if (block == nullptr) throw std::bad_alloc{};
    if (bytes >= 2 * kHugePage) {
        const size_t lead = -reinterpret_cast<uintptr_t>(block) % kHugePage;
        madvise(block + lead, (bytes - lead) / kHugePage * kHugePage, MADV_HUGEPAGE);
    }
    return block;
}

void operator delete(void* block) noexcept {
    std::free(block);
}

void operator delete(void* block, size_t) noexcept {
    std::free(block);
}
