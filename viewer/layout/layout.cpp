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

/// A row for each job: finding leaks, editing, and looking.
constexpr std::array<TabButton, 12> kTabButtons{{{Tab::Leaks, "The findings."},
                                                 {Tab::Plan, "A floor plan of each storey, with the findings on it."},
                                                 {Tab::Inspect, "Why a surface is as bright as it is."},
                                                 {Tab::Lists, "What the bake meets along one line."},
                                                 {Tab::Edit, "Areas, portals and scene boxes."},
                                                 {Tab::Look, "Exposure, glare and bloom where the camera is."},
                                                 {Tab::Outliner, "The scene's nodes, to find, hide and isolate."},
                                                 {Tab::Cameras, "The scene's cameras, and your bookmarks."},
                                                 {Tab::Light, "The bake, the sun and the sky."},
                                                 {Tab::View, "Debug views and overlays."},
                                                 {Tab::Motion, "Blur, and what the frame rate changes."},
                                                 {Tab::Settings, "Every setting."}}};

void drawTabs(Preferences& layout, bool isSecond) {
    constexpr size_t kInARow = 4;
    const float gap = std::round(ImGui::GetFontSize() / 5);
    const float width = (ImGui::GetContentRegionAvail().x + gap) / kInARow - gap;
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {gap, gap});
    for (size_t i = 0; i < kTabButtons.size(); ++i) {
        const auto [tab, help] = kTabButtons[i];
        const std::string name = kTabNames[size_t(tab)];
        if (i % kInARow != 0) ImGui::SameLine();
        const bool isPressed = toggleButton(
            name, tab == (isSecond ? layout.secondTab : layout.tab),
            fmt::format("{}{}", help, isSecond ? "" : " A right click opens it as a second panel."), width);
        noteWidget((isSecond ? "second tab " : "tab ") + name);
        if (isPressed || ImGui::IsItemClicked(ImGuiMouseButton_Right)) layout.choose(tab, isSecond || !isPressed);
    }
    ImGui::PopStyleVar();
    ImGui::Spacing();
}

void drawPanel(Ui& ui, Tab tab) {
    switch (tab) {
        case Tab::Light:
            return drawLightPanel(ui.bench, ui.picture, ui.hour);
        case Tab::View:
            return drawViewPanel(ui.picture, ui.layout, ui.cells);
        case Tab::Inspect:
            return drawInspectPanel(ui.inspector, ui.picture.level(), ui.bench.live.settings.validate);
        case Tab::Lists:
            return drawListsPanel(ui.inspector, ui.picture, ui.hoveredPair);
        case Tab::Edit:
            return drawEditPanel(ui.selection, ui.looks);
        case Tab::Leaks:
            return drawLeaksPanel(ui.bench, ui.picture, ui.triage, ui.selection, ui.layout.showsFindings);
        case Tab::Motion:
            return drawMotionPanel(ui.bench, ui.viewport);
        case Tab::Settings:
            return drawSettingsPanel(ui.bench.live.settings);
        case Tab::Look:
            return drawLookPanel(ui.bench, ui.picture, ui.looks);
        case Tab::Outliner:
            return drawOutlinerPanel(ui.outliner);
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
        ImGui::TextDisabled("   Click to inspect, drag to orbit, right button and W A S D to fly.   F1 is help.");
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
}

void drawProgress(const Workbench& bench) {
    const vec2 display{ImGui::GetIO().DisplaySize.x, ImGui::GetIO().DisplaySize.y};
    beginFixed("loading", {0, 0}, display);
    ImGui::SetCursorPos(im(display * vec2{0.3f, 0.48f}));
    progressBar(bench, 0.4f * display.x);
    ImGui::End();
}

}  // namespace lt::viewer
