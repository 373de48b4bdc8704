#pragma once

#include "validation/captures/alignment.h"

namespace lt {

/// A picture, and copies of it at half the size, a quarter and so on.
using Pyramid = std::vector<Luma>;
Pyramid pyramidOf(Luma picture);

/// A place in a picture, and how far it moves from one frame to the next. Both are in pixels.
struct MovingPatch {
    vec2 centre, shift;
};

/// The places in the middle frame where the most changes, and keeps its shape. What stands still, as a HUD does, has no
/// say in them. `mask` is of `tiles` across the picture.
std::vector<MovingPatch> findMovingPatches(const std::array<Pyramid, 3>& frames, const TileMask& mask, ivec2 tiles);

/// Drops the patches that do not also move so in another capture's frames, which lie `stretch` times as far apart, and
/// `late` of a step earlier. A codec's errors may seem to move, but not alike in both.
void confirmPatches(std::vector<MovingPatch>& patches, const std::array<Pyramid, 3>& frames, float stretch, float late);

}  // namespace lt
