#pragma once

#include <imgui.h>
#include <imgui_stdlib.h>
#include "base/settings.h"
#include "validation/finding.h"
#include "viewer/widgets/widget_map.h"
#include "viewer/window.h"

namespace lt::viewer {

/// A setting's widget, under `label`, with its help as a tooltip.
void settingWidget(const Setting& setting, const char* label);
void settingWidget(Settings& settings, std::string_view key, const char* label);

/// Each has its tooltip, and its place in the widget map under its label.
bool button(const std::string& label, std::string_view help, bool isEnabled = true, float width = 0);
bool checkbox(const char* label, bool& flag, std::string_view help);
/// A button that stays down while `isOn`.
bool toggleButton(const std::string& label, bool isOn, std::string_view help = {}, float width = 0);
/// With the hint in it while it is empty. It fills the line but for `spare`, in heights of the font.
bool textField(const char* hint, std::string& text, std::string_view help, float spare = 0);
/// Gives the same to the slider, drag or combo that was drawn last.
void explainField(const char* label, std::string_view help);
/// Stays on the line if a button with that label fits there.
void sameLineIfFits(const std::string& label);

void tooltip(std::string_view text);
/// Wrapped. Text from a scene goes through here or asLabel, and never into a format.
void paragraph(std::string_view text, bool quiet = false);
/// Text that ImGui shows whole as a label.
std::string asLabel(std::string_view text);
void heading(const char* text);
/// A name on the left and its value on the right.
void fact(const char* name, std::string_view value, std::string_view help = {});
/// Each gives the index that was picked, or -1. The names may hold any characters.
int listNames(const std::string& shown, const std::vector<std::string>& names);
int pickName(const char* label, const std::string& shown, const std::vector<std::string>& names, std::string_view help);

ImU32 findingColor(const Finding& finding);
inline ImU32 colorOf(vec3 srgb, float alpha = 1) {
    return ImGui::ColorConvertFloat4ToU32({srgb.x, srgb.y, srgb.z, alpha});
}
constexpr ImU32 kAcceptedColor = IM_COL32(110, 220, 120, 255);
constexpr ImU32 kRefusedColor = IM_COL32(255, 105, 90, 255);
constexpr ImU32 kQuietColor = IM_COL32(160, 165, 175, 255);
constexpr ImU32 kPortalColor = IM_COL32(90, 225, 255, 255);
constexpr ImU32 kGapColor = IM_COL32(255, 61, 139, 255);
constexpr ImU32 kChosenColor = IM_COL32(255, 210, 70, 255);

}  // namespace lt::viewer
