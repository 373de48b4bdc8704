#include "render/post/veil.h"

#include "base/gl/pass_timer.h"
#include "render/lighting/lit_scene.h"

namespace lt {

Veil::Veil() {
    for (int stage = Excess; stage <= Sum; ++stage)
        stages_.emplace_back("render/post/veil.comp", ("#define STAGE " + std::to_string(stage + 1)).c_str());
}

void Veil::gather(const gl::Texture& composite, const Frame& frame, const RenderSettings& settings, float exposure) {
    // The same at any resolution, and with square texels, so that the veil is round and always as wide.
    constexpr int kHeight = 48;
    const gl::PassScope scope{"frame/veil"};
    const ivec2 size{composite.width(), composite.height()};
    const ivec2 finest{std::clamp(int(std::lround(kHeight * double(size.x) / size.y)), 1, 8 * kHeight), kHeight};
    fitImage(excess_, "what is brighter than white", GL_RGBA16F, (size + 3) / 4);
    fitImage(reduced_, "the veil's source", GL_RGBA32F, finest);
    stages_[Excess].program().set("exposure", exposure);
    stages_[Excess].run(excess_, {&composite});
    reduce_.run(reduced_, {&excess_});

    std::swap(history_, pyramid_[0]);
    for (int i = 0; i < kLevels; ++i) {
        fitImage(pyramid_[i], "the veil's pyramid", GL_RGBA32F, max(finest >> i, 1));
        fitImage(sums_[i], "the veil's sums", GL_RGBA32F, max(finest >> i, 1));
    }
    const bool hasHistory = history_.id() != 0;
    stages_[Mix].program().set("kept", hasHistory ? historyKept(frame, settings.timing) : 0);
    stages_[Mix].program().set("codesPerUnit", settings.history == HistoryPrecision::EightBit ? 255.0f : 0);
    stages_[Mix].run(pyramid_[0], {&reduced_, hasHistory ? &history_ : &reduced_});
}

// Each level holds the same share of the light, over four times the area of the one before. So the veil falls with the
// square of the angle, as the glare in an eye does.
void Veil::widen() {
    for (int i = 1; i < kLevels; ++i) reduce_.run(pyramid_[i], {&pyramid_[i - 1]});
    for (int i = kLevels - 2; i >= 0; --i) {
        stages_[Widen].program().set("share", 1.0f / float(kLevels - i));
        stages_[Widen].run(sums_[i], {&pyramid_[i], i == kLevels - 2 ? &pyramid_[i + 1] : &sums_[i + 1]});
    }
}

const gl::Texture& Veil::glowWith(const gl::Texture& mixed, const Look& look, float exposure, ivec2 size) {
    const gl::PassScope scope{"frame/glow"};
    const ivec2 bloomSize{mixed.width(), mixed.height()};
    fitImage(roundBloom_, "the rounded bloom", GL_RGBA32F, bloomSize);
    fitImage(glow_, "the glow", GL_RGBA32F, clamp(size / 4, bloomSize, 6 * bloomSize));
    if (look.bloom > 0) stages_[RoundBloom].run(roundBloom_, {&mixed});
    if (look.veil > 0) widen();
    const vec3 bloom = look.tint * look.bloom;
    stages_[Sum].program().setVec3("bloom", &bloom.x);
    stages_[Sum].program().set("veil", look.veil / exposure);
    stages_[Sum].run(glow_, {&roundBloom_, look.veil > 0 ? &sums_[0] : &roundBloom_});
    return glow_;
}

}  // namespace lt
