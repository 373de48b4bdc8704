#pragma once

#include "render/lighting/lit_scene.h"
#include "render/post/image_pass.h"

namespace lt {

/// Steps 3 to 9 of the article's chain; LitScene has the first two. Exposures are factors here, not stops.
class PseudoHdr {
public:
    static constexpr int kSide = 64;

    PseudoHdr();

    /// Step 3, with the blended surfaces over it.
    void compose(const LitScene& scene, const Look& look, float exposure);
    /// Steps 4 to 7.
    void glow(const LitScene& scene, const Frame& frame, const RenderSettings& settings, float exposure);
    /// Step 8.
    void enlarge();
    /// Step 9. It adds `glow`, which may be of any size, times `factor`.
    void combine(const gl::Texture& picture, const gl::Texture& glow, vec3 factor, float exposure,
                 const gl::Texture& target) const;

    gl::Texture composite;  ///< alpha is the inverse depth, or kCharacterAlpha
    gl::Texture masked, reduced, mixed, stored, enlarged;

private:
    static constexpr int kFirstStep = 3;
    const ImagePass& step(int number) const { return steps_[number - kFirstStep]; }

    std::vector<ImagePass> steps_;
    gl::Framebuffer compositeTarget_;
    std::array<gl::Texture, 2> reducing_;
    bool hasHistory_ = false;
};

}  // namespace lt
