#pragma once

#include "viewer/viewport.h"
#include "viewer/window.h"

namespace lt::viewer {

/// What the panels and overlays keep between frames.
struct Ui {
    Workbench& bench;
    Viewport& viewport;
    bool showsPanel = true;
    bool showsHelp = false;
    bool showsAreas = false;
    bool showsPortals = false;
    bool showsSceneBoxes = false;
    bool showsFindings = true;
    bool goesToLeaks = false;
    std::string selectedFinding;  ///< an ID
    std::array<char, 256> reason{};
    float flySpeed = 3;

    const Level& level() const { return bench.tracer->level(); }
};

void drawLightPanel(Ui& ui);
void drawMotionPanel(Ui& ui);
void drawLeaksPanel(Ui& ui);
void drawSettingsPanel(Ui& ui);

/// Over the picture, which lies from `corner` for `size`.
void drawOverlays(Ui& ui, vec2 corner, vec2 size);

/// A setting's widget, under `label`, with its help as a tooltip.
void settingWidget(const Setting& setting, const char* label);
void settingWidget(Settings& settings, std::string_view key, const char* label);

ImU32 findingColor(const Finding& finding);

void tooltip(std::string_view text);
/// Wrapped. Text from a scene goes through here, and never into a format or a label.
void paragraph(std::string_view text, bool quiet = false);
void heading(const char* text);

/// A combo box of names that may hold any characters. Gives the index that was picked, or -1.
int pickName(const char* label, const std::string& shown, const std::vector<std::string>& names);

}  // namespace lt::viewer
