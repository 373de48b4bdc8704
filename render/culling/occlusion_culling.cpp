#include "render/culling/occlusion_culling.h"

#include <fmt/core.h>

#include "render/constants.h"

namespace lt {

std::vector<uint> OcclusionCulling::findVisible(const std::vector<Box>& boxes, const gl::Texture& depth, int samples) {
    const ivec2 tiles = (ivec2{depth.width(), depth.height()} + kDepthTileSide - 1) / kDepthTileSide;
    if (farthest_.id() == 0 || ivec2{farthest_.width(), farthest_.height()} != tiles)
        farthest_ = {"the farthest depths", GL_R32F, {tiles.x, tiles.y}};
    depth.bind(kGBufferUnit + 2);
    farthest_.bindImage(0, GL_READ_WRITE);
    gl::Program{"render/culling/farthest_depths.comp", fmt::format("#define SAMPLES {}", samples)}.dispatchPixels(
        tiles.x, tiles.y);

    if (boxes_.bytes() < boxes.size() * sizeof(Box)) {
        boxes_ = {"the boxes to cull", 2 * boxes.size() * sizeof(Box)};
        visible_ = {"the visible boxes", 2 * boxes.size() * sizeof(uint)};
    }
    boxes_.write(boxes);
    boxes_.bindStorage(kPositionsSlot);
    visible_.bindStorage(kVerticesSlot);
    const gl::Program test{"render/culling/occlusion.comp"};
    test.set("boxCount", uint(boxes.size()));
    test.dispatchThreads(boxes.size() * kThreadsABox);
    return visible_.read<uint>(boxes.size());
}

}  // namespace lt
