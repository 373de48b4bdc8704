#pragma once

#include "level/albedo.h"
#include "level/side_cache.h"

namespace lt {

/// What one resolveLevel() leaves for the next, which is of the same file with other tags. One thread uses it at a
/// time.
struct ResolveCache {
    SideCache sides;
    PaintCache paint;
};

}  // namespace lt
