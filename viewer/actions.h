#pragma once

#include "viewer/ui.h"

namespace lt::viewer {

/// Carries out the shortcuts that were pressed. Says whether some other key was, which takes the camera over.
bool applyShortcuts(Ui& ui, const std::vector<KeyPress>& keys);
/// Gives its height.
float drawMenuBar(Ui& ui);
void drawHelp(Ui& ui);

/// Each asks first if there are unsaved edits.
void openScene(Ui& ui, const std::filesystem::path& path);
void quit(Ui& ui);
/// Lifts the roof off the room nearest to the middle of the picture, or puts it back.
void toggleCutAway(Ui& ui);

}  // namespace lt::viewer
