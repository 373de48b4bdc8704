#pragma once

#include "render/player.h"
#include "render/views.h"
#include "viewer/workbench.h"

namespace lt::viewer {

struct Opening {
    std::shared_ptr<const Tracer> level;
    Settings settings;
    Workbench::SettingsFor settingsFor;
    std::function<void(Player&)> aim;
    View view = View::Final;
    ivec2 size{1280, 720};
};

/// Opens the window, and returns when it is closed. Throws MachineError if there can be none.
void show(const Opening& opening);

}  // namespace lt::viewer
