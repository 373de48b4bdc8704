#include "base/memory.h"

#include <malloc.h>

namespace lt {

void releaseFreedMemory() {
    // Less is not worth the time that it takes to get it back.
    constexpr size_t kMinBytes = size_t{200} << 20;
    if (mallinfo2().fordblks > kMinBytes) malloc_trim(0);
}

}  // namespace lt
