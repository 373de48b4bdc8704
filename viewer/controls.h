#pragma once

#include "viewer/panels.h"

namespace lt::viewer {

/// The fly camera and the shortcut keys.
void applyControls(Ui& ui, Window& window, float seconds);

void drawHelp(Ui& ui);

}  // namespace lt::viewer
