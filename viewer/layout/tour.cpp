#include "viewer/layout/tour.h"

#include "base/text.h"
#include "viewer/widgets/widgets.h"

namespace lt::viewer {

void Tour::update() {
    Viewport& viewport = picture_.viewport;
    const Player& player = viewport.instance().player;
    const Scene& scene = picture_.ready().scene();
    const auto camera = std::ranges::find(scene.cameras, player.cameraName(), &SceneCamera::name);
    isPlaying_ = camera != scene.cameras.end() && !camera->captions.empty() && viewport.view == View::Final;
    caption_.reset();
    std::shared_ptr<const Bake> plain;
    if (isPlaying_) {
        const float duration = animationSeconds(scene);
        time_ = float(duration > 0 ? std::fmod(player.animationTime(), duration) : player.animationTime());
        for (const Caption& caption : camera->captions)
            if (time_ >= caption.from && time_ < caption.to) caption_ = caption;
        // It is asked for from the start, so that it is there in time.
        if (std::ranges::any_of(camera->captions, &Caption::wipes) && bench_.live.settings.bake.visAreas &&
            bench_.shown.ready == bench_.live.ready())
            plain = bench_.plainBake();
    }
    wipe(caption_ && caption_->wipes ? plain : nullptr);
    if (caption_ && caption_->wipes && !isWiping_) caption_.reset();
}

void Tour::wipe(const std::shared_ptr<const Bake>& plain) {
    Viewport& viewport = picture_.viewport;
    isWiping_ &= viewport.pinned().has_value();
    if (!plain || !caption_) {
        if (!std::exchange(isWiping_, false)) return;
        viewport.setPinned(false);
        picture_.wipe = 0.5f;
        return;
    }
    if (!isWiping_ && !viewport.pinned() && !viewport.secondInstance()) {
        ViewState leaky = viewport.state();
        leaky.lit.bake = plain;
        leaky.settings.bake.visAreas = false;
        viewport.pin(std::move(leaky));
        isWiping_ = true;
    }
    // While the tour is paused, the line is the user's to drag.
    const float done = (time_ - caption_->from) / (caption_->to - caption_->from);
    if (isWiping_ && !viewport.instance().player.paused) picture_.wipe = 1 - glm::smoothstep(0.1f, 0.95f, done);
}

void Tour::drawCaption() const {
    constexpr float kFadeSeconds = 0.4f;
    if (!caption_) return;
    const float em = ImGui::GetFontSize();
    const float size = 1.15f * em;
    const bool isPaused = picture_.viewport.instance().player.paused;
    const float alpha =
        isPaused ? 1 : std::min(std::min(time_ - caption_->from, caption_->to - time_) / kFadeSeconds, 1.0f);
    const std::string text = printable(caption_->text);
    const float width = std::clamp(picture_.size.x - 4 * em, 4 * em, 40 * em);
    const ImVec2 measured = ImGui::GetFont()->CalcTextSizeA(size, FLT_MAX, width, text.c_str());
    const vec2 extent{measured.x, measured.y};
    const vec2 corner =
        round(picture_.corner + vec2{(picture_.size.x - extent.x) / 2, picture_.size.y - extent.y - 2 * em});
    const vec2 margin = vec2{0.8f, 0.5f} * em;
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    list.AddRectFilled(im(corner - margin), im(corner + extent + margin), colorOf(vec3{0.05f}, 0.72f * alpha), em / 3);
    list.AddText(nullptr, size, im(corner), colorOf(vec3{1}, alpha), text.c_str(), nullptr, width);
    noteWidget("caption", corner, corner + extent);
}

}  // namespace lt::viewer
