#pragma once

#include "render/frame.h"
#include "render/geometry/bones.h"
#include "render/post/image_pass.h"

namespace lt {

/// Trails each character behind its moving bones. Its own pixels stay sharp.
class BoneBlur {
public:
    /// Null if no bone moves.
    const gl::Texture* apply(const gl::Texture& picture, const gl::Texture& depthAndBone, const Skeleton& skeleton,
                             const Frame& frame, float span);

private:
    struct Polygon {
        vec4 ends, trails, bounds, number;
    };

    ImagePass blur_{"render/post/bone_blur.comp"};
    gl::Buffer polygons_{"the bones' polygons", kSpareBone * sizeof(Polygon)};
    gl::Texture blurred_;
};

}  // namespace lt
