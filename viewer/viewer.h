#pragma once

#include "editor/live_level.h"
#include "render/playback/player.h"
#include "render/views.h"

namespace lt::viewer {

struct Opening {
    std::filesystem::path path;
    std::shared_ptr<const SceneFile> file;
    std::shared_ptr<const Bake> bake;  ///< if the user gave one
    std::filesystem::path shots;       ///< a folder of another engine's pictures, to check at once
    LiveLevel::SettingsFor settingsFor;
    std::function<void(const Scene&, Player&)> aimCamera;  ///< before the first picture
    std::function<void(const ReadyLevel&)> onOpened;
    std::function<void(const std::string&)> warn;  ///< for what must outlast the window
    bool isDefault = false;                        ///< the user has named no scene
    View view = View::Final;
    std::optional<ivec2> size;  ///< by default, as it was left
};

/// Opens the window, and returns when it is closed. Throws MachineError if there can be none, and InputError if the
/// first level does not open.
void show(Opening opening);

}  // namespace lt::viewer
