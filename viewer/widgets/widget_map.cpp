#include "viewer/widgets/widget_map.h"

#include <fmt/core.h>
#include <imgui.h>

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/json.h"

namespace lt::viewer {
namespace {

struct WidgetMap {
    const char* file = std::getenv("LIGHTTIGHT_WIDGETS");
    Json widgets = Json::object();
    uint64_t frame = 0;
};

/// One for the program, as ImGui's context is.
WidgetMap& widgetMap() {
    static WidgetMap map;
    return map;
}

}  // namespace

void noteWidget(std::string_view name, vec2 min, vec2 max) {
    if (widgetMap().file == nullptr) return;
    const ivec4 box{min, max - min};
    Json& widgets = widgetMap().widgets;
    std::string key{name};
    for (int number = 2; widgets.contains(key); ++number) key = fmt::format("{} #{}", name, number);
    widgets[key] = {{"x", box.x}, {"y", box.y}, {"width", box.z}, {"height", box.w}};
}

void noteWidget(std::string_view name, float width) {
    const vec2 min{ImGui::GetItemRectMin().x, ImGui::GetItemRectMin().y};
    const vec2 max{width > 0 ? min.x + width : ImGui::GetItemRectMax().x, ImGui::GetItemRectMax().y};
    const ImVec2 middle{(min.x + max.x) / 2, (min.y + max.y) / 2};
    if (ImGui::IsRectVisible(middle, middle)) noteWidget(name, min, max);
}

void writeWidgetMap() {
    WidgetMap& map = widgetMap();
    if (map.file == nullptr) return;
    writeFileAtomically(map.file,
                        formatJson({{"frame", ++map.frame}, {"widgets", std::exchange(map.widgets, Json::object())}}));
}

}  // namespace lt::viewer
