#include "render/post/pseudo_hdr.h"

#include "base/gl/pass_timer.h"

namespace lt {
namespace {

/// The exposed brightness at which the distant view stops adding to the bloom. The PS2's frame buffer saturated too,
/// and without this a strong glare would drown the near scene.
constexpr float kWhite = 4;

}  // namespace

PseudoHdr::PseudoHdr() {
    for (int number = kFirstStep; number <= 9; ++number)
        steps_.emplace_back("render/post/pseudo_hdr.comp", ("#define STEP " + std::to_string(number)).c_str());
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
        step(3).program().set("glare", std::exp2(look.glare));
        step(3).program().set("exposure", exposure);
        step(3).run(composite, {&scene.near, &scene.distant, &scene.depthAndBone});
    }
    scene.drawBlended(compositeTarget_, std::exp2(look.glare));
}

void PseudoHdr::glow(const LitScene& scene, const Frame& frame, const RenderSettings& settings, float exposure) {
    const ivec2 size{scene.near.width(), scene.near.height()};
    fitImage(masked, "the masked distant view", GL_RGBA16F, size);
    {
        const gl::PassScope scope{"frame/4 masked"};
        step(4).program().set("glare", std::exp2(frame.look.glare));
        step(4).program().set("white", std::min(kWhite / exposure, 60000.0f));
        step(4).run(masked, {&scene.distant});
    }
    {
        const gl::PassScope scope{"frame/5 reduced"};
        step(5).run(reducing_[0], {&masked});
        step(5).run(reducing_[1], {&reducing_[0]});
        step(5).run(reduced, {&reducing_[1]});
    }
    {
        const gl::PassScope scope{"frame/6 mixed"};
        const float kept = std::exchange(hasHistory_, true) ? historyKept(frame, settings.timing) : 0;
        step(6).program().set("kept", kept);
        step(6).run(mixed, {&reduced, &stored});
    }
    const gl::PassScope scope{"frame/7 stored"};
    step(7).program().set("codesPerUnit", settings.history == HistoryPrecision::EightBit ? 255 * exposure : 0);
    step(7).run(stored, {&mixed});
}

void PseudoHdr::enlarge() {
    fitImage(enlarged, "the enlarged image", GL_RGBA16F, {masked.width(), masked.height()});
    const gl::PassScope scope{"frame/8 enlarged"};
    step(8).run(enlarged, {&mixed});
}

void PseudoHdr::combine(const gl::Texture& picture, const gl::Texture& glow, vec3 factor, float exposure,
                        const gl::Texture& target) const {
    const gl::PassScope scope{"frame/9 combined"};
    step(9).program().setVec3("factor", &factor.x);
    step(9).program().set("exposure", exposure);
    step(9).run(target, {&picture, &glow});
}

}  // namespace lt
