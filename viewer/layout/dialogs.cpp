#include "viewer/layout/dialogs.h"
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include "base/text.h"
#include "viewer/widgets/widgets.h"

namespace lt::viewer {
namespace {

namespace fs = std::filesystem;

/// Its folders, with a slash after each, and then its scenes.
std::vector<std::string> entriesOf(const fs::path& folder) {
    std::vector<std::string> names{"../"};
    std::error_code unreadable;
    for (fs::directory_iterator entry{folder, unreadable}; !unreadable && entry != fs::directory_iterator{};
         entry.increment(unreadable)) {
        const std::string name = entry->path().filename().string();
        const std::string extension = lowerCase(entry->path().extension().string());
        if (std::error_code broken; name.starts_with('.'))
            continue;
        else if (entry->is_directory(broken))
            names.push_back(name + "/");
        else if (extension == ".glb" || extension == ".gltf")
            names.push_back(name);
    }
    std::sort(names.begin() + 1, names.end(), [](const std::string& a, const std::string& b) {
        return std::pair{!a.ends_with('/'), lowerCase(a)} < std::pair{!b.ends_with('/'), lowerCase(b)};
    });
    return names;
}

/// Says whether a path has been chosen.
bool drawFileChooser(Dialogs& dialogs) {
    const bool exports = dialogs.shown != Dialog::Open;
    const fs::path path{dialogs.path};
    const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
    bool chosen = false;
    ImGui::BeginChild("entries", {0, std::min(18 * ImGui::GetFontSize(), 0.45f * ImGui::GetIO().DisplaySize.y)}, true);
    const std::vector<std::string> names = entriesOf(folder);
    if (const int picked = listNames(path.filename().string(), names); picked >= 0) {
        const bool isFolder = names[picked].ends_with('/');
        chosen = !exports && !isFolder && names[picked] == path.filename();
        dialogs.path = (absolute(folder) / names[picked]).lexically_normal().string() +
                       (isFolder && exports ? path.filename().string() : "");
    }
    ImGui::EndChild();
    if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
    ImGui::SetNextItemWidth(-1);
    const bool entered =
        ImGui::InputTextWithHint("##path", "a .glb or .gltf", &dialogs.path, ImGuiInputTextFlags_EnterReturnsTrue);

    std::error_code missing;
    const bool replaces = exports && fs::is_regular_file(dialogs.path, missing);
    if (dialogs.shown == Dialog::Plug)
        paragraph("The level is written there with the plug, opened and checked again.", true);
    if (dialogs.shown == Dialog::Export)
        checkbox("Volumes as named objects, which Blender keeps", dialogs.exportsNamed,
                 "Meshes called VIS_x, PORTAL_x and SCENEBOX_x. Without this they are glTF extensions, which no other "
                 "viewer draws, and which Blender strips.");
    if (replaces) paragraph("There is such a file already.");
    chosen |= button(replaces ? "Replace it" : exports ? "Export" : "Open", {}) || (entered && !replaces);
    if (chosen && fs::is_directory(dialogs.path, missing)) {
        dialogs.path = (fs::path{dialogs.path} / "").string();
        return false;
    }
    return chosen;
}

/// Says whether an engine and a folder have been chosen.
bool drawEngineChooser(Dialogs& dialogs) {
    if (toggleButton("Godot", dialogs.engine == Engine::Godot)) dialogs.engine = Engine::Godot;
    ImGui::SameLine();
    if (toggleButton("three.js", dialogs.engine == Engine::Three)) dialogs.engine = Engine::Three;
    textField("the project's folder", dialogs.path, "A new folder, or that of a project of yours.");
    paragraph("It gets the level, its bake and our add-on. Your own files there stay as they are.", true);
    return button("Export", {}, !dialogs.path.empty());
}

}  // namespace

void askToPlug(Dialogs& dialogs, const fs::path& scene, std::string crackId) {
    const std::string stem = scene.stem().string();
    const std::string base =
        (absolute(scene).lexically_normal().parent_path() / stem.substr(0, stem.rfind("-plugged"))).string();
    dialogs.path = base + "-plugged.glb";
    std::error_code unreadable;
    for (int number = 2; fs::exists(dialogs.path, unreadable); ++number)
        dialogs.path = base + "-plugged-" + std::to_string(number) + ".glb";
    dialogs.shown = Dialog::Plug;
    dialogs.crackId = std::move(crackId);
}

void unlessUnsaved(Dialogs& dialogs, const LiveLevel& live, std::function<void()> step) {
    if (!live.hasUnsavedEdits()) return step();
    dialogs.shown = Dialog::UnsavedEdits;
    dialogs.afterUnsavedEdits = std::move(step);
}

void openScene(Dialogs& dialogs, LiveLevel& live, const std::filesystem::path& path) {
    unlessUnsaved(dialogs, live, [&live, path] { live.open(path); });
}

void drawDialog(Dialogs& dialogs, Workbench& bench, const std::vector<KeyPress>& keys) {
    if (dialogs.shown == Dialog::None) return;
    LiveLevel& live = bench.live;
    const Dialog dialog = dialogs.shown;
    const char* title = dialog == Dialog::Open           ? "Open a scene"
                        : dialog == Dialog::Export       ? "Export a tagged scene"
                        : dialog == Dialog::EngineExport ? "Export for an engine"
                        : dialog == Dialog::Plug         ? "Plug the crack"
                                                         : "Unsaved edits";
    const auto pressed = [&](int key) { return std::ranges::count(keys, key, &KeyPress::key) > 0; };
    const ImVec2 display = ImGui::GetIO().DisplaySize;
    if (!ImGui::IsPopupOpen(title)) ImGui::OpenPopup(title);
    ImGui::SetNextWindowPos({display.x / 2, display.y / 2}, ImGuiCond_Always, {0.5f, 0.5f});
    ImGui::SetNextWindowSize({std::min(36 * ImGui::GetFontSize(), display.x), 0});
    if (!ImGui::BeginPopupModal(title, nullptr, ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove)) return;

    bool goesOn = false;
    bool closes = false;
    if (dialog == Dialog::UnsavedEdits) {
        paragraph("Save the edits to " + live.document().side().path.filename().string() + "?");
        closes = button("Save", {}) || pressed(GLFW_KEY_ENTER);
        if (closes) live.save(dialogs.afterUnsavedEdits);
        ImGui::SameLine();
        goesOn = button("Discard", {});
    } else {
        goesOn = dialog == Dialog::EngineExport ? drawEngineChooser(dialogs) : drawFileChooser(dialogs);
    }
    ImGui::SameLine();
    if (button("Cancel", {}) || pressed(GLFW_KEY_ESCAPE) || closes || goesOn) {
        ImGui::CloseCurrentPopup();
        dialogs.shown = Dialog::None;
    }
    ImGui::EndPopup();
    if (goesOn && dialog == Dialog::Open) openScene(dialogs, live, dialogs.path);
    if (goesOn && dialog == Dialog::Export) live.exportTo(dialogs.path, dialogs.exportsNamed);
    if (goesOn && dialog == Dialog::EngineExport) bench.exportFor({dialogs.engine, dialogs.path});
    if (goesOn && dialog == Dialog::Plug)
        unlessUnsaved(dialogs, live, [&bench, id = dialogs.crackId, path = dialogs.path] { bench.plug(id, path); });
    if (goesOn && dialog == Dialog::UnsavedEdits) dialogs.afterUnsavedEdits();
}

}  // namespace lt::viewer
