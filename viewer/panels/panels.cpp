#include "viewer/panels/panels.h"
#include <fmt/core.h>
#include "base/text.h"
#include "viewer/actions.h"
#include "viewer/ui.h"

namespace lt::viewer {
namespace {

constexpr ImGuiWindowFlags kFixed = ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove |
                                    ImGuiWindowFlags_NoBringToFrontOnFocus | ImGuiWindowFlags_NoScrollbar;

void beginFixed(const char* name, vec2 corner, vec2 size) {
    ImGui::SetNextWindowPos(im(corner));
    ImGui::SetNextWindowSize(im(size));
    ImGui::Begin(name, nullptr, kFixed);
}

void drawTabs(Tab& chosen) {
    constexpr size_t kInARow = 4;
    const float gap = std::round(ImGui::GetFontSize() / 5);
    const float width = (ImGui::GetContentRegionAvail().x + gap) / kInARow - gap;
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {gap, gap});
    for (size_t tab = 0; tab < kTabNames.size(); ++tab) {
        if (tab % kInARow != 0) ImGui::SameLine();
        const bool isChosen = Tab(tab) == chosen;
        ImGui::PushStyleColor(ImGuiCol_Button, ImGui::GetColorU32(isChosen ? ImGuiCol_ButtonActive : ImGuiCol_Button));
        ImGui::PushStyleColor(ImGuiCol_ButtonHovered,
                              ImGui::GetColorU32(isChosen ? ImGuiCol_ButtonActive : ImGuiCol_ButtonHovered));
        if (ImGui::Button(kTabNames[tab], {width, 0})) chosen = Tab(tab);
        ImGui::PopStyleColor(2);
    }
    ImGui::PopStyleVar();
    ImGui::Spacing();
}

void drawChosenPanel(Ui& ui) {
    switch (ui.layout.tab) {
        case Tab::Light:
            return drawLightPanel(ui.bench, ui.hour);
        case Tab::View:
            return drawViewPanel(ui.picture, ui.layout, ui.cells);
        case Tab::Inspect:
            return drawInspectPanel(ui.inspector, ui.picture.level(), ui.bench.live.settings.validate);
        case Tab::Lists:
            return drawListsPanel(ui.inspector, ui.picture, ui.hoveredPair);
        case Tab::Edit:
            return drawEditPanel(ui.selection);
        case Tab::Leaks:
            return drawLeaksPanel(ui.bench, ui.picture, ui.triage, ui.selection, ui.layout.showsFindings);
        case Tab::Motion:
            return drawMotionPanel(ui.bench, ui.viewport);
        case Tab::Settings:
            return drawSettingsPanel(ui.bench.live.settings);
    }
}

void drawSidePanel(Ui& ui, vec2 corner, vec2 size) {
    beginFixed("panel", corner, size);
    drawTabs(ui.layout.tab);
    ImGui::BeginChild(kTabNames[size_t(ui.layout.tab)]);
    ImGui::PushItemWidth(ImGui::GetContentRegionAvail().x - 8.5f * ImGui::GetFontSize());
    drawChosenPanel(ui);
    ImGui::PopItemWidth();
    ImGui::EndChild();

    const float edge = ImGui::GetStyle().WindowPadding.x;
    ImGui::SetCursorScreenPos(im(corner + vec2{size.x - edge, 0}));
    ImGui::InvisibleButton("edge", {edge, size.y - 2 * edge});
    if (ImGui::IsItemHovered() || ImGui::IsItemActive()) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    if (ImGui::IsItemActive()) ui.layout.panelWidth = (pointer().x + edge / 2) / ImGui::GetFontSize();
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
        if (ImGui::Button("OK")) ui.bench.message.clear();
        ImGui::SameLine();
        ImGui::TextColored({1, 0.75f, 0.3f, 1}, "%s", printable(ui.bench.message).c_str());
        tooltip(ui.bench.message);
    }
    ImGui::End();
}

}  // namespace

void drawPanels(Ui& ui) {
    const vec2 display{ImGui::GetIO().DisplaySize.x, ImGui::GetIO().DisplaySize.y};
    const float statusHeight = ImGui::GetFrameHeight() + 2 * ImGui::GetStyle().WindowPadding.y;
    ui.layout.panelWidth = std::clamp(ui.layout.panelWidth, 19.0f, 45.0f);
    ui.picture.corner = {ui.layout.showsPanel ? std::round(ui.layout.panelWidth * ImGui::GetFontSize()) : 0,
                         drawMenuBar(ui)};
    const vec2 space = max(display - vec2{0, statusHeight} - ui.picture.corner, 2.0f);
    if (ui.picture.corner.x > 0)
        drawSidePanel(ui, {0, ui.picture.corner.y}, {ui.picture.corner.x, std::max(space.y, 3 * statusHeight)});
    drawStatusBar(ui, {0, display.y - statusHeight}, {display.x, statusHeight});
    ui.picture.size = floor(space / (ui.viewport.secondInstance() ? 2.0f : 1.0f));
}

void drawProgress(const Workbench& bench) {
    const vec2 display{ImGui::GetIO().DisplaySize.x, ImGui::GetIO().DisplaySize.y};
    beginFixed("loading", {0, 0}, display);
    ImGui::SetCursorPos(im(display * vec2{0.3f, 0.48f}));
    progressBar(bench, 0.4f * display.x);
    ImGui::End();
}

}  // namespace lt::viewer
