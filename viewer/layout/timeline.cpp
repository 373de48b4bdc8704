#include "viewer/layout/timeline.h"

#include <fmt/core.h>

#include "base/text.h"
#include "render/post/colors.h"
#include "viewer/picture.h"
#include "viewer/widgets/widgets.h"

namespace lt::viewer {
namespace {

void followCamera(Timeline& timeline, const ViewInstance& shown, float duration) {
    constexpr int kSteps = 240;
    if (timeline.ready == shown.ready && timeline.camera == shown.player.cameraName()) return;
    timeline = {shown.ready, shown.player.cameraName()};
    for (int step = 0; step < kSteps && !timeline.camera.empty(); ++step)
        timeline.boxes.push_back(shown.player.boxAt(duration * (step + 0.5) / kSteps));
}

void drawBoxBands(const Timeline& timeline, vec2 corner, vec2 size) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const auto xOf = [&](auto step) {
        return corner.x + size.x * float(step - timeline.boxes.begin()) / float(timeline.boxes.size());
    };
    for (auto first = timeline.boxes.begin(), last = first; first != timeline.boxes.end(); first = last) {
        last = std::find_if(first, timeline.boxes.end(), [&](int box) { return box != *first; });
        if (*first == SceneBoxes::kNone) continue;
        const ImVec4 band{xOf(first), corner.y, xOf(last), corner.y + size.y};
        list.AddRectFilled({band.x, band.y}, {band.z, band.w}, colorOf(areaColor(uint(*first) + 1), 0.3f));
        list.AddText(nullptr, 0, {band.x + size.y / 4, band.y}, IM_COL32_WHITE,
                     printable(timeline.ready->scene().sceneBoxes[*first].volume.name).c_str(), nullptr, 0, &band);
    }
}

void drawTicks(float duration, vec2 corner, vec2 size) {
    const float wanted = duration * 2 * ImGui::GetFontSize() / size.x;
    float step = std::pow(10.0f, std::ceil(std::log10(wanted)));
    step /= step > 2 * wanted ? 2 : 1;
    for (int tick = 0; float(tick) * step < duration; ++tick) {
        const vec2 foot = corner + size * vec2{float(tick) * step / duration, 1};
        ImGui::GetWindowDrawList()->AddLine(im(foot), im(foot - vec2{0, size.y / 5}), kQuietColor);
    }
}

}  // namespace

void drawTimeline(Timeline& timeline, Viewport& viewport) {
    const ViewInstance& shown = viewport.instance();
    const float duration = animationSeconds(shown.ready->scene());
    const float em = ImGui::GetFontSize();
    followCamera(timeline, shown, duration);
    if (button(shown.player.paused ? "Play" : "Pause", "The animations. Space does it too.", true, 3.5f * em))
        viewport.setPaused(!shown.player.paused);
    const float time = std::fmod(float(shown.player.animationTime()), duration);
    ImGui::SameLine();
    ImGui::Text("%.1f s", double(time));
    ImGui::SameLine(8.2f * em);

    const vec2 corner{ImGui::GetCursorScreenPos().x, ImGui::GetCursorScreenPos().y};
    const vec2 size{std::max(ImGui::GetContentRegionAvail().x, em), ImGui::GetFrameHeight()};
    const float pointed = duration * std::clamp((pointer().x - corner.x) / size.x, 0.0f, 0.9999f);
    ImGui::InvisibleButton("timeline", im(size));
    noteWidget("timeline");
    tooltip(fmt::format("{:.1f} of {:.1f} s. Drag to scrub. The bands are the scene boxes that the camera passes.",
                        pointed, duration));
    if (ImGui::IsItemActive() && pointed != time) viewport.seek(pointed);

    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(im(corner), im(corner + size), ImGui::GetColorU32(ImGuiCol_FrameBg));
    drawBoxBands(timeline, corner, size);
    drawTicks(duration, corner, size);
    const vec2 now = corner + vec2{size.x * time / duration, 0};
    list.AddLine(im(now), im(now + vec2{0, size.y}), kChosenColor, em / 6);
}

}  // namespace lt::viewer
