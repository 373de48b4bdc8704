#pragma once

#include "base/gl/program.h"
#include "geometry/geometry.h"

namespace lt {

/// Finds the boxes that lie wholly behind what a depth buffer holds. It errs only towards visible.
class OcclusionCulling {
public:
    /// For each box in the world, whether any of it may show. The depth buffer is of the view whose constants are
    /// bound. This waits for the GPU.
    std::vector<uint> findVisible(const std::vector<Box>& boxes, const gl::Texture& depth, int samples);

private:
    gl::Texture farthest_;
    gl::Buffer boxes_, visible_;
};

}  // namespace lt
