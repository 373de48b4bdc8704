#pragma once

#include "editor/inspector.h"
#include "editor/viewport.h"
#include "viewer/preferences.h"
#include "viewer/window.h"

namespace lt::viewer {

/// The selected volume as its widgets and handles show it. It runs ahead of the level while an edit is on its way.
struct Draft {
    std::string name;
    Placement placement;
    bool open = true;
    float cellSize = 0;  ///< 0 is bake.cellSize
    float priority = 0;
    Look look;
};

enum class CellOverlay { None, Area, Slice };
enum class Dialog { None, Open, Export, UnsavedEdits };

/// What the panels and overlays keep between frames.
struct Ui {
    Workbench& bench;
    Viewport& viewport;
    Preferences& layout;
    Inspector inspector{bench};

    vec2 corner{0}, size{1};  ///< of the picture
    bool showsHelp = false;
    bool quits = false;
    float flySpeed = 3;
    bool holdsChord = false;
    float hour = 10.5f;
    float wipe = 0.5f;
    CellOverlay cells = CellOverlay::None;
    std::string cellArea;  ///< empty for the camera's
    float sliceHeight = 0;

    std::string selectedFinding;  ///< an ID
    std::string reason;
    std::optional<size_t> hoveredPair;  ///< of the list

    std::optional<VolumeRef> selected;
    std::optional<Draft> draft;
    std::shared_ptr<const ReadyLevel> draftedFrom;
    std::string filter;

    /// What the left button has taken hold of.
    struct Grip {
        enum class Kind { None, Picture, Orbit, Overlay, Wipe, Arrow, Face };
        Kind kind = Kind::None;
        int axis = 0;
        float side = 1;
        vec3 anchor{0};  ///< where a handle was taken, or what an orbit turns about
        Placement from;
    } grip;

    Dialog dialog = Dialog::None;
    std::string dialogPath;
    bool exportsNamed = false;
    std::function<void()> afterUnsavedEdits;

    Settings& settings() const { return bench.live.settings; }
    /// The one in the picture.
    const ReadyLevel& ready() const { return *viewport.lane().ready; }
    const Level& level() const { return ready().level(); }
    bool shows(Tab tab) const { return layout.showsPanel && layout.tab == tab; }
    void goTo(Tab tab) const {
        layout.tab = tab;
        layout.showsPanel = true;
    }
    Camera::Ray rayAt(vec2 pointer) const { return viewport.camera().rayThrough(pointer - corner, size); }
    std::optional<Pick> pickAt(vec2 pointer) const {
        return pickSurface(ready().tracer, rayAt(pointer), viewport.cutHeight,
                           viewport.lane().player.frame().pose.get());
    }
    vec2 middle() const { return corner + size / 2.0f; }
};

inline vec2 pointer() {
    return {ImGui::GetIO().MousePos.x, ImGui::GetIO().MousePos.y};
}

}  // namespace lt::viewer
