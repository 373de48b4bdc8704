#include "render/post/pseudo_hdr.h"

#include "base/gl/pass_timer.h"

namespace lt {
namespace {

/// The exposed brightness at which the distant view stops adding to the bloom. The PS2's frame buffer saturated too,
/// and without this a strong glare would drown the near scene.
constexpr float kWhite = 4;

constexpr int kFirstStep = 3;

}  // namespace

PseudoHdr::PseudoHdr() {
    for (int step = kFirstStep; step <= 9; ++step)
        steps_.emplace_back("render/post/pseudo_hdr.comp", ("#define STEP " + std::to_string(step)).c_str());
    // The same sizes at any resolution, so that the bloom is as wide at any.
    fitImage(reducing_[0], "a quarter reduced", GL_RGBA32F, ivec2{4 * kSide});
    fitImage(reducing_[1], "half reduced", GL_RGBA32F, ivec2{2 * kSide});
    fitImage(reduced, "the reduced image", GL_RGBA32F, ivec2{kSide});
    fitImage(mixed, "the mixed image", GL_RGBA32F, ivec2{kSide});
    fitImage(stored, "the stored image", GL_RGBA32F, ivec2{kSide});
}

void PseudoHdr::compose(const LitScene& scene, const Look& look, float exposure) {
    const ivec2 size{scene.near.width(), scene.near.height()};
    const GLuint before = composite.id();
    fitImage(composite, "the composite", GL_RGBA16F, size);
    if (composite.id() != before) compositeTarget_ = {"the composite", {&composite}, nullptr};
    {
        const gl::PassScope scope{"frame/3 composite"};
        steps_[3 - kFirstStep].run(composite, {&scene.near, &scene.distant, &scene.depthAndBone},
                                   vec4{std::exp2(look.glare), exposure, 0, 0});
    }
    scene.drawBlended(compositeTarget_, std::exp2(look.glare));
}

void PseudoHdr::glow(const LitScene& scene, const Frame& frame, const RenderSettings& settings, float exposure) {
    const ivec2 size{scene.near.width(), scene.near.height()};
    fitImage(masked, "the masked distant view", GL_RGBA16F, size);
    fitImage(enlarged, "the enlarged image", GL_RGBA16F, size);
    {
        const gl::PassScope scope{"frame/4 masked"};
        steps_[4 - kFirstStep].run(masked, {&scene.distant},
                                   vec4{std::exp2(frame.look.glare), std::min(kWhite / exposure, 60000.0f), 0, 0});
    }
    {
        const gl::PassScope scope{"frame/5 reduced"};
        steps_[5 - kFirstStep].run(reducing_[0], {&masked});
        steps_[5 - kFirstStep].run(reducing_[1], {&reducing_[0]});
        steps_[5 - kFirstStep].run(reduced, {&reducing_[1]});
    }
    {
        const gl::PassScope scope{"frame/6 mixed"};
        const float kept = std::exchange(hasHistory_, true) ? historyKept(frame, settings.timing) : 0;
        steps_[6 - kFirstStep].run(mixed, {&reduced, &stored}, vec4{kept});
    }
    {
        const gl::PassScope scope{"frame/7 stored"};
        steps_[7 - kFirstStep].run(stored, {&mixed},
                                   vec4{settings.history == HistoryPrecision::EightBit ? 255 * exposure : 0});
    }
    const gl::PassScope scope{"frame/8 enlarged"};
    steps_[8 - kFirstStep].run(enlarged, {&mixed});
}

void PseudoHdr::combine(const gl::Texture& picture, const Look& look, float exposure, const gl::Texture& target) const {
    const gl::PassScope scope{"frame/9 combined"};
    steps_[9 - kFirstStep].run(target, {&picture, look.bloom > 0 ? &enlarged : &picture},
                               vec4{look.tint * look.bloom, exposure});
}

}  // namespace lt
