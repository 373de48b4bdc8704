#include "viewer/widgets/widgets.h"

#include <fmt/core.h>

#include <cstring>

#include "base/color_text.h"
#include "base/text.h"

namespace lt::viewer {
namespace {

void edit(const char* label, const Setting::Number& number) {
    const bool wide = number.min >= 0 && number.max >= 30 * std::max(number.min, 1.0f);
    const bool spansDecades = number.min > 0 && number.max > 20 * number.min;
    const float belowMin = number.min > 0 ? 0.8f * number.min : number.min - 0.002f * (number.max - number.min);
    const float least = number.allowsAuto ? belowMin : number.min;  // the slider's low end stands for auto
    const bool isAuto = number.allowsAuto && *number.value == number.autoValue;
    float value = isAuto ? least : *number.value;
    if (ImGui::SliderFloat(label, &value, least, number.max, isAuto ? "auto" : "%.4g",
                           ImGuiSliderFlags_AlwaysClamp | (wide || spansDecades ? ImGuiSliderFlags_Logarithmic : 0)))
        *number.value = value < number.min ? number.autoValue : value;
}

void edit(const char* label, const Setting::Integer& integer) {
    const int least = integer.min - int(integer.allowsAuto);  // the slider's lowest stop stands for auto
    int value = *integer.value == kAuto ? least : *integer.value;
    if (ImGui::SliderInt(label, &value, least, integer.max, *integer.value == kAuto ? "auto" : "%d",
                         ImGuiSliderFlags_AlwaysClamp | (integer.max > 100 ? ImGuiSliderFlags_Logarithmic : 0)))
        *integer.value = value < integer.min ? kAuto : value;
}

void edit(const char* label, const Setting::Choice& choice) {
    if (const int picked = pickName(label, choice.names[choice.index()], choice.names, {}); picked >= 0)
        choice.choose(picked);
}

void edit(const char* label, bool* flag) {
    ImGui::Checkbox(label, flag);
}

void edit(const char* label, std::string* text) {
    ImGui::InputTextWithHint(label, "", text);
}

void editColor(const char* label, std::string& text) {
    bool isChosen = !text.empty();
    if (ImGui::Checkbox("##own", &isChosen)) text = isChosen ? "1, 1, 1" : "";
    noteWidget(fmt::format("own {}", label));
    ImGui::SameLine();
    std::array color = parseColor(text).value_or(std::array{1.0f, 1.0f, 1.0f});
    // The picker shows sRGB.
    constexpr float kGamma = 2.2f;
    for (float& channel : color) channel = std::pow(channel, 1 / kGamma);
    if (!ImGui::ColorEdit3(label, color.data(), ImGuiColorEditFlags_NoInputs)) return;
    for (float& channel : color) channel = std::pow(channel, kGamma);
    text = fmt::format("{:.3g}, {:.3g}, {:.3g}", color[0], color[1], color[2]);
}

}  // namespace

void settingWidget(const Setting& setting, const char* label) {
    ImGui::PushID(setting.key.c_str());
    if (setting.form == Setting::Form::Color)
        editColor(label, *std::get<std::string*>(setting.binding));
    else
        std::visit([&](const auto& binding) { edit(label, binding); }, setting.binding);
    const std::string help = fmt::format("{}\n{}: {}", setting.help, setting.key, setting.range());
    if (std::holds_alternative<bool*>(setting.binding)) {
        noteWidget(label);
        tooltip(help);
    } else {
        explainField(label, help);
    }
    ImGui::PopID();
}

void settingWidget(Settings& settings, std::string_view key, const char* label) {
    for (const Setting& setting : describe(settings))
        if (setting.key == key) settingWidget(setting, label);
}

bool button(const std::string& label, std::string_view help, bool isEnabled, float width) {
    ImGui::BeginDisabled(!isEnabled);
    const bool isPressed = ImGui::Button(asLabel(label).c_str(), {width, 0});
    ImGui::EndDisabled();
    if (isEnabled) noteWidget(label);
    tooltip(help);
    return isPressed;
}

bool checkbox(const char* label, bool& flag, std::string_view help) {
    const bool isChanged = ImGui::Checkbox(label, &flag);
    noteWidget(label);
    tooltip(help);
    return isChanged;
}

bool toggleButton(const std::string& label, bool isOn, std::string_view help, float width) {
    ImGui::PushStyleColor(ImGuiCol_Button, ImGui::GetColorU32(isOn ? ImGuiCol_ButtonActive : ImGuiCol_Button));
    ImGui::PushStyleColor(ImGuiCol_ButtonHovered,
                          ImGui::GetColorU32(isOn ? ImGuiCol_ButtonActive : ImGuiCol_ButtonHovered));
    const bool isPressed = button(label, help, true, width);
    ImGui::PopStyleColor(2);
    return isPressed;
}

bool textField(const char* hint, std::string& text, std::string_view help, float spare) {
    ImGui::SetNextItemWidth(-1 - spare * ImGui::GetFontSize());
    const bool isChanged = ImGui::InputTextWithHint(fmt::format("##{}", hint).c_str(), hint, &text);
    noteWidget(hint);
    tooltip(help);
    return isChanged;
}

void explainField(const char* label, std::string_view help) {
    const std::string_view name{label};
    noteWidget(name.substr(name.starts_with("##") ? 2 : 0),
               std::min(ImGui::CalcItemWidth(), ImGui::GetItemRectSize().x));
    tooltip(help);
}

void sameLineIfFits(const std::string& label) {
    ImGui::SameLine();
    if (ImGui::GetContentRegionAvail().x < ImGui::CalcTextSize(label.c_str()).x + 2 * ImGui::GetStyle().FramePadding.x)
        ImGui::NewLine();
}

void tooltip(std::string_view text) {
    if (text.empty() || !ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled) || ImGui::IsItemActive()) return;
    ImGui::BeginTooltip();
    ImGui::PushTextWrapPos(24 * ImGui::GetFontSize());
    ImGui::TextUnformatted(text.data(), text.data() + text.size());
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
}

void paragraph(std::string_view text, bool quiet) {
    ImGui::PushStyleColor(ImGuiCol_Text, ImGui::GetStyleColorVec4(quiet ? ImGuiCol_TextDisabled : ImGuiCol_Text));
    // ImGui breaks a line after any full stop, so a decimal point is drawn as a dot that looks the same.
    std::string shown = printable(text);
    for (size_t at = 1; at + 1 < shown.size(); ++at)
        if (shown[at] == '.' && shown[at + 1] >= '0' && shown[at + 1] <= '9') shown.replace(at, 1, "\u2024");
    ImGui::TextWrapped("%s", shown.c_str());
    ImGui::PopStyleColor();
}

void heading(const char* text) {
    ImGui::Spacing();
    ImGui::TextColored(ImGui::GetStyleColorVec4(ImGuiCol_CheckMark), "%s", text);
    ImGui::Separator();
}

// ImGui hides what follows two number signs.
std::string asLabel(std::string_view text) {
    std::string label = printable(text);
    for (size_t at = label.find("##"); at != std::string::npos; at = label.find("##", at))
        label.insert(at + 1, "\u200a");
    return label;
}

void fact(const char* name, std::string_view value, std::string_view help) {
    ImGui::TextDisabled("%s", name);
    if (!help.empty()) tooltip(help);
    ImGui::SameLine(9 * ImGui::GetFontSize());
    paragraph(value);
}

int listNames(const std::string& shown, const std::vector<std::string>& names) {
    int picked = -1;
    for (int i = 0; i < int(names.size()); ++i) {
        ImGui::PushID(i);
        if (ImGui::Selectable(asLabel(names[i]).c_str(), names[i] == shown)) picked = i;
        noteWidget("choice " + names[i]);
        ImGui::PopID();
    }
    return picked;
}

int pickName(const char* label, const std::string& shown, const std::vector<std::string>& names,
             std::string_view help) {
    if (!ImGui::BeginCombo(label, asLabel(shown).c_str(), ImGuiComboFlags_HeightLarge)) {
        explainField(label, help);
        return -1;
    }
    const int picked = listNames(shown, names);
    ImGui::EndCombo();
    return picked;
}

ImU32 findingColor(const Finding& finding) {
    return finding.known.accepted ? kQuietColor : finding.isError ? kRefusedColor : IM_COL32(245, 195, 80, 255);
}

}  // namespace lt::viewer
