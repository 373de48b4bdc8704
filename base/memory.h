#pragma once

namespace lt {

/// Gives freed memory back to the system. Each thread's heap would keep what its work on a large level has left.
void releaseFreedMemory();

}  // namespace lt
