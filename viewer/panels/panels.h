#pragma once

#include "viewer/panels/widgets.h"
#include "viewer/ui.h"

namespace lt::viewer {

/// The menu bar, the side panel and the status bar. It gives the picture the space that is left.
void drawPanels(Ui& ui);
/// Alone in the window, while the first level loads.
void drawProgress(const Workbench& bench);
void drawDialog(Ui& ui, const std::vector<KeyPress>& keys);

void drawLightPanel(Ui& ui);
void drawViewPanel(Ui& ui);
void drawInspectPanel(Ui& ui);
void drawListsPanel(Ui& ui);
void drawEditPanel(Ui& ui);
void drawLeaksPanel(Ui& ui);
void drawMotionPanel(Ui& ui);
void drawSettingsPanel(Ui& ui);

}  // namespace lt::viewer
