#pragma once

#include <filesystem>
#include <vector>
#include "geometry/geometry.h"

namespace lt::viewer {

enum class Tab { Light, View, Inspect, Lists, Edit, Leaks, Motion, Settings };
constexpr std::array<const char*, 8> kTabNames{"Light", "View",  "Inspect", "Lists",
                                               "Edit",  "Leaks", "Motion",  "Settings"};

/// What the viewer remembers from one run to the next.
struct Preferences {
    std::vector<std::string> recentFiles;  ///< the newest first
    std::array<int, 2> windowSize{1280, 720};
    float panelWidth = 23;  ///< in heights of the font
    Tab tab = Tab::Light;
    bool showsPanel = true;
    bool showsAreas = false;
    bool showsPortals = false;
    bool showsSceneBoxes = false;
    bool showsGraph = false;
    bool showsFindings = true;

    bool shows(Tab which) const { return showsPanel && tab == which; }
    void goTo(Tab which) {
        tab = which;
        showsPanel = true;
    }
    void remember(const std::filesystem::path& scene);
};

/// From lighttight/viewer.json in the user's config folder; the defaults if there is none. Throws InputError.
Preferences readPreferences();
/// Throws InputError or MachineError.
void writePreferences(const Preferences& preferences);

}  // namespace lt::viewer
