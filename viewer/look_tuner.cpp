#include "viewer/look_tuner.h"

#include <imgui.h>

#include "base/error.h"

namespace lt::viewer {

Look LookTuner::lookOf(const VolumeRef& box) const {
    if (preview_ && preview_->box == box) return preview_->look;
    const Scene& scene = bench_.live.ready()->scene();
    const std::optional<size_t> index = findVolume(scene, box);
    return index ? scene.sceneBoxes[*index].look : Look{};
}

void LookTuner::change(const VolumeRef& box, const Look& look) {
    if (preview_ && preview_->box != box) commit();
    preview_ = {box, look, preview_ && preview_->box == box ? preview_->committed : lookOf(box)};
    if (showsGeometry(viewport_.view)) viewport_.view = View::Final;
}

void LookTuner::commit() {
    if (!preview_) return;
    const Json before = keysOf(std::exchange(preview_->committed, preview_->look));
    Json keys = keysOf(preview_->look);
    for (const auto& [key, value] : before.items())
        if (keys[key] == value) keys.erase(key);
    if (keys.empty()) return;
    bench_.live.edit("change " + (keys.size() == 1 ? keys.begin().key() : "the look") + " of " + preview_->box.name,
                     [box = preview_->box, keys](VolumeEditor& editor) { editor.setKeys(box, keys); });
}

void LookTuner::update(bool settled) {
    if (settled) commit();
    if (settled && !bench_.live.isBehind() && viewport_.instance().ready == bench_.live.ready()) preview_.reset();
    if (!viewport_.isPlayingMove()) playing_.reset();
    viewport_.triedLook = preview_ ? std::optional{std::pair{preview_->box, preview_->look}} : std::nullopt;
}

std::optional<VolumeRef> LookTuner::boxInView() const {
    const ViewInstance& shown = viewport_.instance();
    if (playing_ || shown.player.activeBox() == SceneBoxes::kNone) return playing_;
    return refTo(shown.ready->scene(), VolumeKind::SceneBox, size_t(shown.player.activeBox()));
}

void LookTuner::play(const VolumeRef& box, bool walks) {
    const ViewInstance& shown = viewport_.instance();
    const std::optional<size_t> index = findVolume(shown.ready->scene(), box);
    if (!index) return;
    const Level& level = shown.ready->level();
    const SceneBoxes& boxes = shown.player.sceneBoxes();
    try {
        viewport_.play(walks ? walkInto(level, shown.ready->tracer(), boxes, int(*index), viewport_.camera().position)
                             : swingIn(level, shown.ready->tracer(), boxes, int(*index), lookOf(box)));
        viewport_.view = isBloomStep(viewport_.view) ? viewport_.view : View::Final;
        viewport_.cutHeight = kInfinity;
        playing_ = box;
    } catch (const InputError& error) {
        bench_.message = error.what();
    }
}

void LookTuner::copy(const VolumeRef& box) const {
    ImGui::SetClipboardText(keysOf(lookOf(box)).dump().c_str());
}

void LookTuner::paste(const VolumeRef& box) {
    const char* text = ImGui::GetClipboardText();
    try {
        change(box, parseLook(text ? text : ""));
    } catch (const InputError& error) {
        bench_.message = error.what();
    }
}

}  // namespace lt::viewer
