#pragma once

#include "viewer/ui.h"

namespace lt::viewer {

/// Carries out the shortcuts that were pressed. Says whether some other key was, which takes the camera over.
bool applyShortcuts(Ui& ui, const std::vector<KeyPress>& keys);
/// Gives its height.
float drawMenuBar(Ui& ui);
void drawHelp(Ui& ui);

/// It asks first if there are unsaved edits.
void quit(Ui& ui);

}  // namespace lt::viewer
