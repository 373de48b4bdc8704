#pragma once

#include <imgui.h>
#include <imgui_stdlib.h>
#include "base/settings.h"
#include "validation/finding.h"
#include "viewer/window.h"

namespace lt::viewer {

/// A setting's widget, under `label`, with its help as a tooltip.
void settingWidget(const Setting& setting, const char* label);
void settingWidget(Settings& settings, std::string_view key, const char* label);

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
int pickName(const char* label, const std::string& shown, const std::vector<std::string>& names);

ImU32 findingColor(const Finding& finding);
inline ImU32 colorOf(vec3 srgb, float alpha = 1) {
    return ImGui::ColorConvertFloat4ToU32({srgb.x, srgb.y, srgb.z, alpha});
}
constexpr ImU32 kAcceptedColor = IM_COL32(110, 220, 120, 255);
constexpr ImU32 kRefusedColor = IM_COL32(255, 105, 90, 255);
constexpr ImU32 kQuietColor = IM_COL32(160, 165, 175, 255);
constexpr ImU32 kPortalColor = IM_COL32(90, 225, 255, 255);
constexpr ImU32 kChosenColor = IM_COL32(255, 210, 70, 255);

}  // namespace lt::viewer
