#pragma once

#include "editor/workbench.h"
#include "viewer/window.h"

namespace lt::viewer {

enum class Dialog { None, Open, Export, EngineExport, Plug, UnsavedEdits };
struct Dialogs {
    Dialog shown = Dialog::None;
    std::string path;
    bool exportsNamed = true;
    Engine engine = Engine::Godot;
    std::string crackId;  ///< that is to be plugged
    std::function<void()> afterUnsavedEdits;
};
void drawDialog(Dialogs& dialogs, Workbench& bench, const std::vector<KeyPress>& keys);
/// Asks where to write the scene with that crack plugged.
void askToPlug(Dialogs& dialogs, const std::filesystem::path& scene, std::string crackId);
/// Each asks first if there are unsaved edits.
void unlessUnsaved(Dialogs& dialogs, const LiveLevel& live, std::function<void()> step);
void openScene(Dialogs& dialogs, LiveLevel& live, const std::filesystem::path& path);

}  // namespace lt::viewer
