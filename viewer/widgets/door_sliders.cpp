#include <fmt/format.h>

#include <numeric>

#include "level/zoning/moving_rooms.h"
#include "viewer/panels/panels.h"

namespace lt::viewer {
namespace {

struct ListedDoor {
    std::string name;
    vec3 position;
    std::string explanation;
};

/// As Viewport::allDoors() has them.
std::vector<ListedDoor> listDoors(const Level& level, const Pose& pose) {
    std::vector<ListedDoor> doors;
    const AreaMap& map = *level.areas;
    for (const PortalId door : map.doors()) {
        const Portal& portal = map.portals()[door];
        doors.push_back({portal.name, portal.centre,
                         fmt::format("Between '{}' and '{}'. Its label in the picture swings it too.",
                                     map.name(portal.back), map.name(portal.front))});
    }
    for (const Ride& ride : ridesIn(level, pose)) {
        const AreaMap& own = *ride.room->level->areas;
        for (const PortalId door : own.doors())
            doors.push_back({ride.room->name + " " + own.portals()[door].name,
                             ride.worldFromRest * vec4{own.portals()[door].centre, 1},
                             fmt::format("It rides with '{}'.", ride.room->name)});
    }
    return doors;
}

}  // namespace

void drawDoorSliders(const Picture& picture) {
    constexpr size_t kMaxSliders = 8;
    Viewport& viewport = picture.viewport;
    const std::vector<float> fractions = viewport.allDoors();
    if (fractions.empty()) return;
    const std::vector<ListedDoor> listed = listDoors(picture.level(), *viewport.instance().player.frame().pose);
    std::vector<size_t> doors(std::min(fractions.size(), listed.size()));
    std::iota(doors.begin(), doors.end(), 0);
    std::ranges::sort(doors, {},
                      [&](size_t door) { return distance(listed[door].position, viewport.camera().position); });
    heading(doors.size() > kMaxSliders ? "The nearest doors" : "Doors");
    doors.resize(std::min(doors.size(), kMaxSliders));
    std::ranges::sort(doors);
    for (const size_t door : doors) {
        const std::string label = asLabel(listed[door].name);
        float percent = 100 * fractions[door];
        ImGui::PushID(int(door));
        if (ImGui::SliderFloat(label.c_str(), &percent, 0, 100, "%.0f%% open", ImGuiSliderFlags_AlwaysClamp))
            viewport.setDoor(door, percent / 100);
        explainField(label.c_str(), listed[door].explanation);
        ImGui::PopID();
    }
    if (button("Release the doors", "They follow their animations again, or go back to their first state.",
               viewport.hasChosenDoors()))
        viewport.releaseDoors();
}

}  // namespace lt::viewer
