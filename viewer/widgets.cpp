#include <cstring>

#include "base/text.h"
#include "viewer/panels.h"

namespace lt::viewer {
namespace {

void edit(const char* label, const Setting::Number& number) {
    const bool wide = number.min >= 0 && number.max >= 30 * std::max(number.min, 1.0f);
    const bool spansDecades = number.min > 0 && number.max > 20 * number.min;
    ImGui::SliderFloat(label, number.value, number.min, number.max, "%.4g",
                       ImGuiSliderFlags_AlwaysClamp | (wide || spansDecades ? ImGuiSliderFlags_Logarithmic : 0));
}

void edit(const char* label, const Setting::Whole& whole) {
    const int least = whole.min - int(whole.allowsAuto);  // the slider's lowest stop stands for auto
    int value = *whole.value == kAuto ? least : *whole.value;
    if (ImGui::SliderInt(label, &value, least, whole.max, *whole.value == kAuto ? "auto" : "%d",
                         ImGuiSliderFlags_AlwaysClamp | (whole.max > 100 ? ImGuiSliderFlags_Logarithmic : 0)))
        *whole.value = value < whole.min ? kAuto : value;
}

void edit(const char* label, const Setting::Choice& choice) {
    if (const int picked = pickName(label, choice.names[choice.index()], choice.names); picked >= 0)
        choice.choose(picked);
}

void edit(const char* label, bool* flag) {
    ImGui::Checkbox(label, flag);
}

void edit(const char* label, std::string* text) {
    std::string buffer = *text;
    buffer.resize(text->size() + 256);
    if (ImGui::InputText(label, buffer.data(), buffer.size())) text->assign(buffer.c_str());
}

}  // namespace

void settingWidget(const Setting& setting, const char* label) {
    ImGui::PushID(setting.key.c_str());
    std::visit([&](const auto& binding) { edit(label, binding); }, setting.binding);
    tooltip(setting.key + ": " + setting.help);
    ImGui::PopID();
}

void settingWidget(Settings& settings, std::string_view key, const char* label) {
    for (const Setting& setting : describe(settings))
        if (setting.key == key) settingWidget(setting, label);
}

void tooltip(std::string_view text) {
    if (!ImGui::IsItemHovered() || ImGui::IsItemActive()) return;
    ImGui::BeginTooltip();
    ImGui::PushTextWrapPos(24 * ImGui::GetFontSize());
    ImGui::TextUnformatted(text.data(), text.data() + text.size());
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
}

void paragraph(std::string_view text, bool quiet) {
    ImGui::PushStyleColor(ImGuiCol_Text, ImGui::GetStyleColorVec4(quiet ? ImGuiCol_TextDisabled : ImGuiCol_Text));
    ImGui::TextWrapped("%s", printable(text).c_str());
    ImGui::PopStyleColor();
}

void heading(const char* text) {
    ImGui::Spacing();
    ImGui::TextColored(ImGui::GetStyleColorVec4(ImGuiCol_CheckMark), "%s", text);
    ImGui::Separator();
}

int pickName(const char* label, const std::string& shown, const std::vector<std::string>& names) {
    if (!ImGui::BeginCombo(label, printable(shown).c_str(), ImGuiComboFlags_HeightLarge)) return -1;
    int picked = -1;
    for (int i = 0; i < int(names.size()); ++i) {
        ImGui::PushID(i);
        if (ImGui::Selectable("##name", names[i] == shown)) picked = i;
        ImGui::SameLine(ImGui::GetStyle().FramePadding.x);
        ImGui::TextUnformatted(printable(names[i]).c_str());
        ImGui::PopID();
    }
    ImGui::EndCombo();
    return picked;
}

}  // namespace lt::viewer
