#pragma once

#include "viewer/ui.h"

namespace lt::viewer {

/// The keys, the fly, orbit and walk cameras, and a click on a surface. Overlays have had the pointer first.
void applyControls(Ui& ui, Window& window, float seconds);
/// The cameras alone.
void applyPreviewControls(Ui& ui, Window& window, float seconds);

}  // namespace lt::viewer
