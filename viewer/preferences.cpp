#include "viewer/preferences.h"
#include <nlohmann/json.hpp>
#include "base/error.h"
#include "base/files.h"
#include "base/json.h"
#include "base/platform/file_system.h"

namespace lt::viewer {
namespace {

std::filesystem::path preferencesFile() {
    return platform::preferencesFolder() / "viewer.json";
}

void forEachField(auto& p, const auto& visit) {
    visit("recentFiles", p.recentFiles);
    visit("views", p.views);
    visit("showsAllTabs", p.showsAllTabs);
    visit("showsLamps", p.showsLamps);
    visit("windowSize", p.windowSize);
    visit("panelWidth", p.panelWidth);
    visit("tab", p.tab);
    visit("showsPanel", p.showsPanel);
    visit("secondPanelWidth", p.secondPanelWidth);
    visit("secondTab", p.secondTab);
    visit("showsSecondPanel", p.showsSecondPanel);
    visit("showsTimeline", p.showsTimeline);
    visit("showsAreas", p.showsAreas);
    visit("showsPortals", p.showsPortals);
    visit("showsSceneBoxes", p.showsSceneBoxes);
    visit("showsGraph", p.showsGraph);
    visit("showsFindings", p.showsFindings);
}

}  // namespace

void Preferences::remember(const std::filesystem::path& scene) {
    constexpr size_t kMaxFiles = 10;
    const std::string path = keyOf(scene);
    std::erase(recentFiles, path);
    recentFiles.insert(recentFiles.begin(), path);
    recentFiles.resize(std::min(recentFiles.size(), kMaxFiles));
    std::erase_if(views, [&](const auto& view) { return std::ranges::count(recentFiles, view.first) == 0; });
}

Preferences readPreferences() {
    Preferences preferences;
    if (std::error_code unreadable; !exists(preferencesFile(), unreadable)) return preferences;
    const Json stored = readJsonFile(preferencesFile());
    try {
        forEachField(preferences, [&](const char* key, auto& field) { field = stored.value(key, field); });
    } catch (const Json::exception& error) {
        throw InputError{preferencesFile(), error.what()};
    }
    for (int& side : preferences.windowSize) side = std::clamp(side, 240, 8192);
    if (size_t(preferences.tab) >= kTabNames.size()) preferences.tab = Tab::Light;
    if (size_t(preferences.secondTab) >= kTabNames.size() || preferences.secondTab == preferences.tab)
        preferences.secondTab = preferences.tab == Tab::Plan ? Tab::Leaks : Tab::Plan;
    return preferences;
}

void writePreferences(const Preferences& preferences) {
    Json stored;
    forEachField(preferences, [&](const char* key, const auto& field) { stored[key] = field; });
    writeFileAtomically(preferencesFile(), formatJson(stored));
}

}  // namespace lt::viewer
