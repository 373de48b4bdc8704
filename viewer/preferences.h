#pragma once

#include <filesystem>
#include <vector>
#include "geometry/geometry.h"

namespace lt::viewer {

/// The preferences hold these numbers, so new ones go at the end.
enum class Tab { Light, View, Inspect, Lists, Edit, Leaks, Motion, Settings, Look, Outliner, Plan, Cameras };
constexpr std::array<const char*, 12> kTabNames{"Light",  "View",     "Inspect", "Lists",    "Edit", "Leaks",
                                                "Motion", "Settings", "Look",    "Outliner", "Plan", "Cameras"};

/// What the viewer remembers from one run to the next.
struct Preferences {
    std::vector<std::string> recentFiles;  ///< the newest first
    std::array<int, 2> windowSize{1280, 720};
    float panelWidth = 23;  ///< in heights of the font
    Tab tab = Tab::Light;
    bool showsPanel = true;
    float secondPanelWidth = 21;
    Tab secondTab = Tab::Plan;
    bool showsSecondPanel = false;
    bool showsTimeline = true;
    bool showsAreas = false;
    bool showsPortals = false;
    bool showsSceneBoxes = false;
    bool showsGraph = false;
    bool showsFindings = true;

    bool shows(Tab which) const { return showsPanel && (tab == which || (showsSecondPanel && secondTab == which)); }
    /// Opens it on the left, unless it is open on the right.
    void goTo(Tab which) {
        showsPanel = true;
        if (!shows(which)) tab = which;
    }
    /// If the other side has that tab, the two change places.
    void choose(Tab which, bool isSecond) {
        if ((isSecond ? tab : secondTab) == which) std::swap(tab, secondTab);
        if (isSecond)
            secondTab = which;
        else
            tab = which;
        showsSecondPanel |= isSecond;
    }
    void remember(const std::filesystem::path& scene);
};

/// From lighttight/viewer.json in the user's config folder; the defaults if there is none. Throws InputError.
Preferences readPreferences();
/// Throws InputError or MachineError.
void writePreferences(const Preferences& preferences);

}  // namespace lt::viewer
