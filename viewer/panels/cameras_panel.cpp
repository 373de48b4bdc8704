#include <fmt/core.h>

#include "viewer/panels/panels.h"

namespace lt::viewer {
namespace {

void keepBookmark(LiveLevel& live, Viewport& viewport, const std::string& name) {
    const Bookmark bookmark = bookmarkOf(viewport.camera(), viewport.instance().ready->scene().origin);
    live.annotate("bookmark " + name, [&](SideFile& side) { setBookmark(side, name, bookmark); });
}

void drawBookmarks(LiveLevel& live, Viewport& viewport) {
    const SideFile side{.bookmarks = live.document().side().bookmarks};  // a copy, as a button may change them
    for (const auto& [name, value] : side.bookmarks.items()) {
        ImGui::PushID(name.c_str());
        if (const std::optional<Bookmark> bookmark = bookmarkOf(side, name);
            button(name, "Flies there.", true, -9 * ImGui::GetFontSize()) && bookmark)
            viewport.flyTo(cameraAt(*bookmark, viewport.instance().ready->scene().origin));
        ImGui::SameLine();
        if (button("Update", "Makes it the camera as it is now.")) keepBookmark(live, viewport, name);
        ImGui::SameLine();
        if (button("Remove", {}))
            live.annotate("remove " + name, [&, own = name](SideFile& edited) { edited.bookmarks.erase(own); });
        ImGui::PopID();
    }
}

}  // namespace

void drawCamerasPanel(LiveLevel& live, Viewport& viewport, std::string& newName) {
    Player& player = viewport.instance().player;
    const std::vector<std::string> names = player.cameraNames();
    const auto isTaken = [&](const std::string& name) {
        return live.document().side().bookmarks.contains(name) || std::ranges::count(names, name) > 0;
    };
    heading("Bookmarks");
    textField("a name for this view", newName, "By default, the room's.", 7.5f);
    ImGui::SameLine();
    if (button("Add bookmark", "It is saved with the level, and `render --camera NAME` draws from it.")) {
        const AreaMap& map = *viewport.instance().ready->level().areas;
        const std::string stem = newName.empty() ? map.name(map.placeAt(viewport.camera().position).area) : newName;
        std::string name = stem;
        for (int number = 2; isTaken(name); ++number) name = fmt::format("{} {}", stem, number);
        keepBookmark(live, viewport, name);
        newName.clear();
    }
    drawBookmarks(live, viewport);

    heading("The scene's cameras");
    if (const int picked = listNames(player.cameraName(), names); picked >= 0) viewport.chooseCamera(names[picked]);
    if (player.follower()) settingWidget(live.settings, "render.cameraGuard", "Camera guard");
}

}  // namespace lt::viewer
