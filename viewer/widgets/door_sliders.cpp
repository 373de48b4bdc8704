#include <fmt/format.h>

#include <numeric>

#include "viewer/panels/panels.h"

namespace lt::viewer {

void drawDoorSliders(const Picture& picture) {
    constexpr size_t kMaxSliders = 8;
    Viewport& viewport = picture.viewport;
    const AreaMap& map = *picture.level().areas;
    std::vector<size_t> doors(viewport.doors().size());
    if (doors.empty()) return;
    std::iota(doors.begin(), doors.end(), 0);
    std::ranges::sort(doors, {},
                      [&](size_t door) { return distance(map.portalOf(door).centre, viewport.camera().position); });
    heading(doors.size() > kMaxSliders ? "The nearest doors" : "Doors");
    doors.resize(std::min(doors.size(), kMaxSliders));
    std::ranges::sort(doors);
    for (const size_t door : doors) {
        const Portal& portal = map.portalOf(door);
        const std::string label = asLabel(portal.name);
        float percent = 100 * viewport.doors()[door];
        ImGui::PushID(int(door));
        if (ImGui::SliderFloat(label.c_str(), &percent, 0, 100, "%.0f%% open", ImGuiSliderFlags_AlwaysClamp))
            viewport.setDoor(door, percent / 100);
        explainField(label.c_str(), fmt::format("Between '{}' and '{}'. Its label in the picture swings it too.",
                                                map.name(portal.back), map.name(portal.front)));
        ImGui::PopID();
    }
    if (button("Release the doors", "They follow their animations again, or go back to their first state.",
               viewport.hasChosenDoors()))
        viewport.releaseDoors();
}

}  // namespace lt::viewer
