#pragma once

#include <filesystem>
#include <memory>

#include "base/image.h"
#include "geometry/geometry.h"

namespace lt {

#define SHARED inline
#include "level/lights/sky_image.glsl"
#undef SHARED

/// An equirectangular image of the sky, with its sun taken out.
struct SkyImage {
    FloatImage picture;  ///< as it is drawn
    /// The light that its sun gives a white surface face on; 0 if it has none.
    vec3 sunColor{0};
    vec3 toSun{0, 1, 0};
    vec3 skyColor{0};  ///< the light that the rest gives open ground
    vec3 zenithColor{0}, horizonColor{0};
    uint64_t hash = 0;
};

/// Throws InputError if it is no .hdr or .exr picture. The last one is kept for as long as its file is unchanged.
std::shared_ptr<const SkyImage> loadSkyImage(const std::filesystem::path& path);

/// A coarse copy of a sky, as it is turned in the world. It is what a ray that leaves the scene sees.
class SkyRadiance {
public:
    /// `rotation` is in radians, and `belowHorizon` scales the lower half.
    SkyRadiance(const SkyImage& image, float rotation, float belowHorizon, int width);

    vec3 along(vec3 direction) const;
    const FloatImage& texels() const { return texels_; }

private:
    FloatImage texels_;
};

}  // namespace lt
