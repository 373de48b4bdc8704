#pragma once

#include <filesystem>
#include <map>
#include <vector>
#include "geometry/geometry.h"

namespace lt::viewer {

/// The preferences hold these numbers, so new ones go at the end.
enum class Tab { Light, View, Inspect, Lists, Edit, Leaks, Motion, Settings, Look, Outliner, Plan, Cameras, Lamps };
constexpr std::array<const char*, 13> kTabNames{"Light",    "View", "Inspect",  "Lists", "Edit",    "Leaks", "Motion",
                                                "Settings", "Look", "Outliner", "Plan",  "Cameras", "Lamps"};

/// What the viewer remembers from one run to the next.
struct Preferences {
    std::vector<std::string> recentFiles;  ///< the newest first
    /// By recent file, where its camera was left: the eye, a point that it looks at, and its angle. A scene's own
    /// camera has no entry.
    std::map<std::string, std::array<double, 7>> views;
    std::array<int, 2> windowSize{1280, 720};
    float panelWidth = 23;  ///< in heights of the font
    Tab tab = Tab::Light;
    bool showsPanel = true;
    bool showsAllTabs = false;
    float secondPanelWidth = 21;
    Tab secondTab = Tab::Plan;
    bool showsSecondPanel = false;
    bool showsTimeline = true;
    bool showsAreas = false;
    bool showsPortals = false;
    bool showsSceneBoxes = false;
    bool showsLamps = false;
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
    /// As `recentFiles` and `views` have it.
    static std::string keyOf(const std::filesystem::path& scene) { return absolute(scene).lexically_normal().string(); }
};

/// From lighttight/viewer.json in the user's config folder; the defaults if there is none. Throws InputError.
Preferences readPreferences();
/// Throws InputError or MachineError.
void writePreferences(const Preferences& preferences);

}  // namespace lt::viewer
