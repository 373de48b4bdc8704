#include "viewer/panels/panels.h"

namespace lt::viewer {

void drawSettingsPanel(Settings& settings) {
    ImGui::PushStyleColor(ImGuiCol_Header, ImGui::GetColorU32(ImGuiCol_Button));
    std::string group;
    bool open = false;
    for (const Setting& setting : describe(settings)) {
        const size_t dot = setting.key.find('.');
        if (std::exchange(group, setting.key.substr(0, dot)) != setting.key.substr(0, dot))
            open = ImGui::CollapsingHeader(group.c_str(), group == "bake" ? ImGuiTreeNodeFlags_DefaultOpen : 0);
        if (open) settingWidget(setting, setting.key.c_str() + dot + 1);
    }
    ImGui::PopStyleColor();
}

}  // namespace lt::viewer
