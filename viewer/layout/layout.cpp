// Shares the window out among the menu bar, the panels, the timeline, the status bar and the picture.
#include <fmt/core.h>
#include "base/text.h"
#include "viewer/actions.h"
#include "viewer/ui.h"

namespace lt::viewer {
namespace {

constexpr ImGuiWindowFlags kFixed = ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove |
                                    ImGuiWindowFlags_NoBringToFrontOnFocus | ImGuiWindowFlags_NoScrollbar |
                                    ImGuiWindowFlags_NoScrollWithMouse;

void beginFixed(const char* name, vec2 corner, vec2 size) {
    ImGui::SetNextWindowPos(im(corner));
    ImGui::SetNextWindowSize(im(size));
    ImGui::Begin(name, nullptr, kFixed);
}

struct TabButton {
    Tab tab;
    const char* help;
};

/// The first few are those that a newcomer needs, and the rest are folded away.
constexpr size_t kFirstTabs = 4;
constexpr std::array<TabButton, 13> kTabButtons{
    {{Tab::Light, "The bake, the sun and the sky."},
     {Tab::Lamps, "Lamps and their groups."},
     {Tab::Look, "Exposure, glare and bloom where the camera is."},
     {Tab::Leaks, "The findings."},
     {Tab::Edit, "Areas, portals and scene boxes."},
     {Tab::Outliner, "The scene's nodes and lamps, to find, hide and isolate."},
     {Tab::Plan, "A floor plan of each storey, with the findings on it."},
     {Tab::Inspect, "Why a surface is as bright as it is."},
     {Tab::Lists, "What the bake meets along one line."},
     {Tab::Cameras, "The scene's cameras, and your bookmarks."},
     {Tab::View, "Debug views and overlays."},
     {Tab::Motion, "Blur, and what the frame rate changes."},
     {Tab::Settings, "Every setting."}}};

void drawTabs(Preferences& layout, bool isSecond) {
    constexpr size_t kInARow = kFirstTabs + 1;
    const float gap = std::round(ImGui::GetFontSize() / 5);
    const float width = (ImGui::GetContentRegionAvail().x + gap) / kInARow - gap;
    const Tab open = isSecond ? layout.secondTab : layout.tab;
    const bool isFolded = !layout.showsAllTabs;
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {gap, gap});
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, ImGui::GetStyle().FramePadding.y});
    size_t drawn = 0;
    for (size_t i = 0; i < kTabButtons.size(); ++i) {
        if (i == kFirstTabs) {
            ImGui::SameLine();
            if (button(isFolded ? "More" : "Fewer", "The other panels.", true, width)) layout.showsAllTabs = isFolded;
            ++drawn;
        }
        const auto [tab, help] = kTabButtons[i];
        if (isFolded && i >= kFirstTabs && tab != open) continue;
        const std::string name = kTabNames[size_t(tab)];
        if (drawn++ % kInARow != 0) ImGui::SameLine();
        const bool isPressed = toggleButton(
            name, tab == open, fmt::format("{}{}", help, isSecond ? "" : " A right click opens it as a second panel."),
            width);
        noteWidget((isSecond ? "second tab " : "tab ") + name);
        if (isPressed || ImGui::IsItemClicked(ImGuiMouseButton_Right)) layout.choose(tab, isSecond || !isPressed);
    }
    ImGui::PopStyleVar(2);
    ImGui::Spacing();
}

/// A card in the picture's corner, until the user has opened a level.
void drawInvitation(Ui& ui) {
    const float em = ImGui::GetFontSize();
    ImGui::SetNextWindowPos(im(ui.picture.corner + vec2{ui.picture.size.x - em, em}), ImGuiCond_Always, {1, 0});
    ImGui::SetNextWindowBgAlpha(0.8f);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, em / 3);
    ImGui::Begin("invitation", nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_AlwaysAutoResize |
                     ImGuiWindowFlags_NoFocusOnAppearing);
    ImGui::AlignTextToFramePadding();
    ImGui::TextColored(ImGui::GetStyleColorVec4(ImGuiCol_CheckMark), "Drop your level here");
    ImGui::SameLine();
    ImGui::TextDisabled("a .glb or .gltf, or");
    ImGui::SameLine();
    if (button("Open...", "It needs no tags: Lighttight finds its rooms, and lights it.")) {
        ui.dialogs.shown = Dialog::Open;
        ui.dialogs.path = (std::filesystem::current_path() / "").string();
    }
    ImGui::SameLine();
    if (button("Later", "Dropping a file always opens it.")) ui.showsInvitation = false;
    ImGui::End();
    ImGui::PopStyleVar();
}

void drawPanel(Ui& ui, Tab tab) {
    switch (tab) {
        case Tab::Light:
            return drawLightPanel(ui.bench, ui.picture);
        case Tab::Lamps:
            return drawLampsPanel(ui.lamps, ui.picture, ui.lampGroupName);
        case Tab::View:
            return drawViewPanel(ui.picture, ui.layout, ui.cells);
        case Tab::Inspect:
            return drawInspectPanel(ui.inspector, ui.picture.level(), ui.bench.live.settings.validate);
        case Tab::Lists:
            return drawListsPanel(ui.inspector, ui.picture, ui.hoveredPair);
        case Tab::Edit:
            return drawEditPanel(ui.selection, ui.looks);
        case Tab::Leaks:
            return drawLeaksPanel(ui.bench, ui.picture, ui.triage, ui.selection, ui.dialogs, ui.layout.showsFindings);
        case Tab::Motion:
            return drawMotionPanel(ui.bench, ui.viewport);
        case Tab::Settings:
            return drawSettingsPanel(ui.bench.live.settings);
        case Tab::Look:
            return drawLookPanel(ui.bench, ui.picture, ui.looks);
        case Tab::Outliner:
            return drawOutlinerPanel(ui.outliner, ui.lamps, ui.picture);
        case Tab::Plan:
            return drawPlanPanel(ui.plan, ui.triage, ui.selection);
        case Tab::Cameras:
            return drawCamerasPanel(ui.bench.live, ui.viewport, ui.bookmarkName);
    }
}

void drawSidePanel(Ui& ui, bool isSecond, vec2 corner, vec2 size) {
    const float em = ImGui::GetFontSize();
    beginFixed(isSecond ? "second panel" : "panel", corner, size);
    drawTabs(ui.layout, isSecond);
    const Tab tab = isSecond ? ui.layout.secondTab : ui.layout.tab;
    ImGui::BeginChild(kTabNames[size_t(tab)], {0, isSecond ? -ImGui::GetFrameHeightWithSpacing() : 0});
    ImGui::PushItemWidth(ImGui::GetContentRegionAvail().x - 8.5f * em);
    drawPanel(ui, tab);
    ImGui::PopItemWidth();
    ImGui::EndChild();
    if (isSecond && button("Close this panel", "The key 0 brings it back.", true, -1))
        ui.layout.showsSecondPanel = false;

    // The edge towards the picture resizes it.
    const float edge = ImGui::GetStyle().WindowPadding.x;
    const vec2 grip = corner + vec2{isSecond ? 0 : size.x - edge, 0};
    ImGui::PushClipRect(im(corner), im(corner + size), false);
    ImGui::SetCursorScreenPos(im(grip));
    ImGui::InvisibleButton("edge", {edge, size.y - 2 * edge});
    noteWidget(isSecond ? "second edge" : "edge");
    const bool isLive = ImGui::IsItemHovered() || ImGui::IsItemActive();
    if (isLive) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    ImGui::GetWindowDrawList()->AddLine(im(grip + vec2{edge / 2, size.y / 2 - em}),
                                        im(grip + vec2{edge / 2, size.y / 2 + em}), isLive ? kChosenColor : kQuietColor,
                                        em / 8);
    if (ImGui::IsItemActive()) {
        if (isSecond)
            ui.layout.secondPanelWidth = (corner.x + size.x - pointer().x + edge / 2) / em;
        else
            ui.layout.panelWidth = (pointer().x + edge / 2) / em;
    }
    ImGui::PopClipRect();
    ImGui::End();
}

bool progressBar(const Workbench& bench, float width) {
    const auto [stage, fraction] = bench.progress();
    if (!stage.empty())
        ImGui::ProgressBar(fraction, {width, 0}, fmt::format("{} {:.0f}%", stage, 100 * fraction).c_str());
    return !stage.empty();
}

void drawStatusBar(Ui& ui, vec2 corner, vec2 size) {
    beginFixed("status", corner, size);
    if (progressBar(ui.bench, 16 * ImGui::GetFontSize())) ImGui::SameLine();
    ImGui::AlignTextToFramePadding();
    if (ui.bench.message.empty()) {
        const AreaMap& map = *ui.picture.level().areas;
        const vec3 eye = ui.viewport.camera().position;
        const dvec3 at = dvec3{eye} + ui.picture.level().scene->origin;
        ImGui::TextUnformatted(
            printable(fmt::format("{}   {:.1f}, {:.1f}, {:.1f}", map.name(map.placeAt(eye).area), at.x, at.y, at.z))
                .c_str());
        ImGui::SameLine();
        ImGui::TextDisabled("   %s   F1 is help.",
                            ui.viewport.isWalking()
                                ? "W A S D to walk, Shift to run, drag to look, R to fly again."
                                : "Click to inspect, drag to orbit, right button and W A S D to fly, R to walk.");
    } else {
        if (button("OK", {})) ui.bench.message.clear();
        ImGui::SameLine();
        ImGui::TextColored({1, 0.75f, 0.3f, 1}, "%s", printable(ui.bench.message).c_str());
        tooltip(ui.bench.message);
    }
    ImGui::End();
}

}  // namespace

void drawPanels(Ui& ui) {
    const vec2 display{ImGui::GetIO().DisplaySize.x, ImGui::GetIO().DisplaySize.y};
    const float em = ImGui::GetFontSize();
    const float barHeight = ImGui::GetFrameHeight() + 2 * ImGui::GetStyle().WindowPadding.y;
    Preferences& layout = ui.layout;
    const float top = drawMenuBar(ui);
    const bool hasSecond = layout.showsPanel && layout.showsSecondPanel;
    const auto widthOf = [&](float& ems) {
        ems = std::clamp(ems, 20.0f, 70.0f);
        return std::round(std::min(ems * em, (hasSecond ? 0.42f : 0.7f) * display.x));
    };
    const float left = layout.showsPanel ? widthOf(layout.panelWidth) : 0;
    const float right = hasSecond ? widthOf(layout.secondPanelWidth) : 0;
    ui.picture.corner = {left, top};
    vec2 space = max(display - vec2{right, barHeight} - ui.picture.corner, 2.0f);
    const float panelHeight = std::max(space.y, 3 * barHeight);
    if (left > 0) drawSidePanel(ui, false, {0, top}, {left, panelHeight});
    if (right > 0) drawSidePanel(ui, true, {display.x - right, top}, {right, panelHeight});
    drawStatusBar(ui, {0, display.y - barHeight}, {display.x, barHeight});
    if (layout.showsTimeline && layout.showsPanel && animationSeconds(ui.picture.ready().scene()) > 0) {
        space.y = std::max(space.y - barHeight, 2.0f);
        beginFixed("timeline", ui.picture.corner + vec2{0, space.y}, {space.x, barHeight});
        drawTimeline(ui.timeline, ui.viewport);
        ImGui::End();
    }
    ui.picture.size = floor(space / (ui.viewport.secondInstance() ? 2.0f : 1.0f));
    noteWidget("picture", ui.picture.corner, ui.picture.corner + ui.picture.size);
    if (ui.showsInvitation && layout.showsPanel) drawInvitation(ui);
}

void drawPreviewBar(Ui& ui) {
    const vec2 display{ImGui::GetIO().DisplaySize.x, ImGui::GetIO().DisplaySize.y};
    const float height = ImGui::GetFrameHeight() + 2 * ImGui::GetStyle().WindowPadding.y;
    ui.picture.corner = {0, 0};
    ui.picture.size = floor(max(display - vec2{0, height}, 2.0f));
    noteWidget("preview", ui.picture.corner, ui.picture.size);
    beginFixed("status", {0, display.y - height}, {display.x, height});
    if (progressBar(ui.bench, 16 * ImGui::GetFontSize())) ImGui::SameLine();
    ImGui::AlignTextToFramePadding();
    ImGui::TextUnformatted("The rooms and the light are on their way.");
    ImGui::SameLine();
    ImGui::TextDisabled("   Drag to orbit, right button and W A S D to fly.");
    if (ui.bench.live.ready()) {
        ImGui::SameLine();
        if (button("Cancel", "Goes back to the level that was open.")) ui.bench.live.cancelOpening();
    }
    ImGui::End();
}

void drawProgress(const Workbench& bench) {
    const vec2 display{ImGui::GetIO().DisplaySize.x, ImGui::GetIO().DisplaySize.y};
    beginFixed("loading", {0, 0}, display);
    ImGui::SetCursorPos(im(display * vec2{0.3f, 0.48f}));
    progressBar(bench, 0.4f * display.x);
    ImGui::End();
}

}  // namespace lt::viewer
