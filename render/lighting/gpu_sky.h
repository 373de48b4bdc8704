#pragma once

#include "base/gl/objects.h"
#include "level/lights/sky_image.h"

namespace lt {

/// A sky image on the GPU, for sky.glsl.
class GpuSky {
public:
    /// Null for the painted sky. Says whether that is a change.
    bool set(const std::shared_ptr<const SkyImage>& image);
    void bind() const;

private:
    std::shared_ptr<const SkyImage> image_;
    gl::Texture texture_{"the sky", GL_RGBA16F, {}};
};

}  // namespace lt
