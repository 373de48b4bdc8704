#pragma once

#include "render/frame.h"
#include "render/post/image_pass.h"

namespace lt {

/// Blurs all but the characters by the camera's turning and travel.
class CameraBlur {
public:
    /// Null if the camera is still.
    const gl::Texture* apply(const gl::Texture& composite, const Frame& frame, float span);

private:
    ImagePass findNearest_{"render/post/camera_blur.comp", "#define STAGE 1"};
    ImagePass dilateNearest_{"render/post/camera_blur.comp", "#define STAGE 2"};
    ImagePass blur_{"render/post/camera_blur.comp", "#define STAGE 3"};
    gl::Texture nearest_, nearestAround_, blurred_;
};

}  // namespace lt
