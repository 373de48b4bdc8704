#include "render/lighting/gpu_sky.h"

#include <bit>
#include <utility>

#include "render/constants.h"

namespace lt {

bool GpuSky::set(const std::shared_ptr<const SkyImage>& image) {
    if (std::exchange(image_, image) == image) return false;
    if (!image) return true;
    const FloatImage& picture = image->picture;
    texture_ = {"the sky", GL_RGBA16F, {picture.width, picture.height, int(std::bit_width(uint(picture.height)))}};
    constexpr float kMaxHalf = 65504;
    std::vector<float> channels = picture.channels;
    for (float& value : channels) value = std::min(value, kMaxHalf);
    texture_.write(GL_FLOAT, channels.data());
    glGenerateTextureMipmap(texture_.id());
    glTextureParameteri(texture_.id(), GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glTextureParameteri(texture_.id(), GL_TEXTURE_MAG_FILTER, GL_LINEAR);
    glTextureParameteri(texture_.id(), GL_TEXTURE_WRAP_S, GL_REPEAT);
    return true;
}

void GpuSky::bind() const {
    texture_.bind(kSkyUnit);
}

}  // namespace lt
