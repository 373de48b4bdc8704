#pragma once

#include "base/gl/objects.h"

namespace lt {

/// The sweep's largest buffers. A driver needs about a millisecond for each new megabyte, so whoever bakes again and
/// again keeps one of these, on the context that it bakes with.
struct SweepMemory {
    gl::Buffer heads, nodes, sums;
};

}  // namespace lt
