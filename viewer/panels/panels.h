#pragma once

#include "viewer/overlays/overlays.h"
#include "viewer/panels/widgets.h"
#include "viewer/preferences.h"
#include "viewer/selection.h"

namespace lt::viewer {

/// Alone in the window, while the first level loads.
void drawProgress(const Workbench& bench);

enum class Dialog { None, Open, Export, UnsavedEdits };
struct Dialogs {
    Dialog shown = Dialog::None;
    std::string path;
    bool exportsNamed = false;
    std::function<void()> afterUnsavedEdits;
};
void drawDialog(Dialogs& dialogs, LiveLevel& live, const std::vector<KeyPress>& keys);
/// Each asks first if there are unsaved edits.
void unlessUnsaved(Dialogs& dialogs, const LiveLevel& live, std::function<void()> step);
void openScene(Dialogs& dialogs, LiveLevel& live, const std::filesystem::path& path);

/// Where the user is among the findings.
struct Triage {
    std::string selectedFinding;  ///< an ID
    std::string reason;           ///< being typed, to accept it with
};

void drawLightPanel(Workbench& bench, float& hour);
void drawViewPanel(const Picture& picture, Preferences& layout, CellOverlay& overlay);
void drawInspectPanel(const Inspector& inspector, const Level& level, const ValidateSettings& settings);
void drawListsPanel(Inspector& inspector, const Picture& picture, std::optional<size_t>& hoveredPair);
void drawEditPanel(Selection& selection);
void drawLeaksPanel(Workbench& bench, const Picture& picture, Triage& triage, Selection& selection, bool& showsMarks);
void drawMotionPanel(Workbench& bench, Viewport& viewport);
void drawSettingsPanel(Settings& settings);

}  // namespace lt::viewer
