#include <fmt/core.h>

#include "base/text.h"
#include "editor/tools/look_presets.h"
#include "viewer/panels/panels.h"

namespace lt::viewer {
namespace {

/// The picker shows the colour as a screen does. A tint's strength over 1 is kept.
bool drawTint(vec3& tint) {
    constexpr float kGamma = 2.2f;
    const float strength = std::max(maxOf(tint), 1.0f);
    vec3 shown = pow(tint / strength, vec3{1 / kGamma});
    const float width = ImGui::CalcItemWidth();
    if (ImGui::ColorButton("tint", {shown.x, shown.y, shown.z, 1}, ImGuiColorEditFlags_NoTooltip, {width, 0}))
        ImGui::OpenPopup("picker");
    explainField("Tint", fmt::format("The bloom's colour. As linear factors it is {:.2f}, {:.2f}, {:.2f}.", tint.x,
                                     tint.y, tint.z));
    ImGui::SameLine(0, ImGui::GetStyle().ItemInnerSpacing.x);
    ImGui::AlignTextToFramePadding();
    ImGui::TextUnformatted("Tint");
    if (!ImGui::BeginPopup("picker")) return false;
    ImGui::SetNextItemWidth(15 * ImGui::GetFontSize());
    const bool isChanged =
        ImGui::ColorPicker3("##tint", &shown.x, ImGuiColorEditFlags_NoSidePreview | ImGuiColorEditFlags_NoSmallPreview);
    noteWidget("colour picker");
    ImGui::EndPopup();
    if (isChanged) tint = pow(max(shown, 0.0f), vec3{kGamma}) * strength;
    return isChanged;
}

void drawWithoutBox(Workbench& bench, const Picture& picture) {
    const AreaMap& map = *picture.level().areas;
    const Player& player = picture.viewport.instance().player;
    const vec3 eye = picture.viewport.camera().position;
    const AreaId area = map.placeAt(eye).area;
    heading("The camera is in no scene box");
    if (area == AreaId::Exterior)
        return paragraph("Go into a room to give it a look of its own, or add a scene box in the Edit panel.", true);
    const bool isByArea = bench.live.settings.render.areaLooks && player.areaLooks != nullptr;
    const Look look = isByArea ? player.areaLooks->at(area, eye, player.frame().doors) : Look{};
    paragraph(isByArea ? fmt::format("'{}' is exposed by the light round the camera, at {:+.1f} stops.", map.name(area),
                                     look.exposure)
                       : fmt::format("'{}' has the default look.", map.name(area)),
              true);
    if (button("Give this room a scene box", "In the shape of the room, and with the look that it has now.",
               !bench.live.isBehind(), -1))
        bench.live.edit("add a scene box", [area, look](LevelEditor& editor) { editor.addSceneBox(area, look); });
}

void drawOtherBoxes(Workbench& bench, const Picture& picture) {
    const Scene& scene = picture.ready().scene();
    if (scene.sceneBoxes.empty()) return;
    std::vector<std::string> names;
    names.reserve(scene.sceneBoxes.size());
    for (const SceneBox& box : scene.sceneBoxes) names.push_back(box.volume.name);
    if (const int picked = pickName("Go to", "a scene box", names, "Flies into it."); picked >= 0)
        goTo(bench, picture.viewport, refTo(scene, VolumeKind::SceneBox, size_t(picked)));
}

}  // namespace

void drawLookValues(LookTuner& looks, const VolumeRef& box) {
    Look look = looks.lookOf(box);
    bool isChanged = false;
    for (const LookKey& key : kLookKeys) {
        isChanged |= ImGui::SliderFloat(
            key.label, &(look.*key.value), key.sliderRange.x, key.sliderRange.y, key.format,
            ImGuiSliderFlags_AlwaysClamp | (key.sliderRange.y >= 1000 ? ImGuiSliderFlags_Logarithmic : 0));
        explainField(key.label, key.help);
    }
    isChanged |= drawTint(look.tint);
    if (isChanged) looks.change(box, look);
}

void drawLookPanel(Workbench& bench, const Picture& picture, LookTuner& looks) {
    drawOtherBoxes(bench, picture);
    const std::optional<VolumeRef> box = looks.boxInView();
    if (!box) return drawWithoutBox(bench, picture);
    heading(("The look of " + printable(box->name)).c_str());
    drawLookValues(looks, *box);
    // A camera that moves by itself would leave the box under the user's hand.
    if (ImGui::IsWindowHovered(ImGuiHoveredFlags_AllowWhenBlockedByActiveItem) && ImGui::IsAnyItemActive() &&
        !picture.viewport.instance().player.cameraName().empty() && !picture.viewport.instance().player.follower())
        picture.viewport.moveCamera(picture.viewport.camera());
    if (button("Copy", "To the clipboard, as the keys of a tag.")) looks.copy(*box);
    ImGui::SameLine();
    if (button("Paste", "The look that was copied, from this level or another.")) looks.paste(*box);

    heading("Presets");
    for (const LookPreset& preset : kLookPresets) {
        if (&preset != kLookPresets.data()) sameLineIfFits(preset.name);
        if (button(preset.name, fmt::format("{} The exposure and the far distance stay.", preset.help)))
            looks.change(*box, preset.appliedTo(looks.lookOf(*box)));
    }

    heading("Try it");
    if (button("Play the swing",
               "Faces the distant view, and swings away at 180 degrees a second, to show the afterglow."))
        looks.playSwing(*box);
    ImGui::SameLine();
    if (button("Play the walk", "Walks in through the nearest door, to show the transition.")) looks.playWalk(*box);
    if (const Look look = looks.lookOf(*box); look.bloom + look.veil <= 0 || look.afterglow <= 0)
        paragraph("An afterglow shows only if Afterglow is above 0, and Bloom or Veil too.", true);
    ImGui::ProgressBar(picture.viewport.instance().player.blendProgress(), {-1, 0.3f * ImGui::GetFontSize()}, "");
    tooltip("How far the transition has got.");
}

}  // namespace lt::viewer
