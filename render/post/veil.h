#pragma once

#include "render/frame.h"
#include "render/post/image_pass.h"

namespace lt {

/// A wide, soft glow from all that is brighter than white, as an eye or a lens scatters it. It is no part of the
/// article's nine steps. Exposures are factors here, not stops.
class Veil {
public:
    Veil();

    /// Takes a frame into the history.
    void gather(const gl::Texture& composite, const Frame& frame, const RenderSettings& settings, float exposure);
    /// All that the final picture gains, before its exposure: the veil, and the bloom from step 6's `mixed` image. It
    /// is smooth enough to be enlarged bilinearly to `size`.
    const gl::Texture& glowWith(const gl::Texture& mixed, const Look& look, float exposure, ivec2 size);

private:
    enum Stage { Excess, Mix, Widen, RoundBloom, Sum };
    static constexpr int kLevels = 5;

    void widen();

    std::vector<ImagePass> stages_;
    ImagePass reduce_{"render/post/pseudo_hdr.comp", "#define STEP 5"};
    gl::Texture excess_, reduced_, history_;
    std::array<gl::Texture, kLevels> pyramid_, sums_;  ///< the finest first
    gl::Texture roundBloom_, glow_;
};

}  // namespace lt
