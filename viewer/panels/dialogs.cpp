#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include "base/text.h"
#include "viewer/actions.h"
#include "viewer/panels/panels.h"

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
        const std::string ending = lowerCase(entry->path().extension().string());
        if (std::error_code broken; name.starts_with('.'))
            continue;
        else if (entry->is_directory(broken))
            names.push_back(name + "/");
        else if (ending == ".glb" || ending == ".gltf")
            names.push_back(name);
    }
    std::sort(names.begin() + 1, names.end(), [](const std::string& a, const std::string& b) {
        return std::pair{!a.ends_with('/'), lowerCase(a)} < std::pair{!b.ends_with('/'), lowerCase(b)};
    });
    return names;
}

/// Says whether a path has been chosen.
bool drawFileChooser(Ui& ui) {
    const bool exports = ui.dialog == Dialog::Export;
    const fs::path path{ui.dialogPath};
    const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
    bool chosen = false;
    ImGui::BeginChild("entries", {0, std::min(18 * ImGui::GetFontSize(), 0.45f * ImGui::GetIO().DisplaySize.y)}, true);
    const std::vector<std::string> names = entriesOf(folder);
    if (const int picked = listNames(path.filename().string(), names); picked >= 0) {
        const bool isFolder = names[picked].ends_with('/');
        chosen = !exports && !isFolder && names[picked] == path.filename();
        ui.dialogPath = (absolute(folder) / names[picked]).lexically_normal().string() +
                        (isFolder && exports ? path.filename().string() : "");
    }
    ImGui::EndChild();
    if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
    ImGui::SetNextItemWidth(-1);
    const bool entered = textField("##path", "a .glb or .gltf", ui.dialogPath, ImGuiInputTextFlags_EnterReturnsTrue);

    std::error_code missing;
    const bool replaces = exports && fs::is_regular_file(ui.dialogPath, missing);
    if (exports) {
        ImGui::Checkbox("New volumes as named objects", &ui.exportsNamed);
        tooltip("Meshes called VIS_x, PORTAL_x and SCENEBOX_x, which survive a trip through Blender.");
    }
    if (replaces) paragraph("There is such a file already.");
    chosen |= ImGui::Button(replaces ? "Replace it" : exports ? "Export" : "Open") || (entered && !replaces);
    if (chosen && fs::is_directory(ui.dialogPath, missing)) {
        ui.dialogPath = (fs::path{ui.dialogPath} / "").string();
        return false;
    }
    return chosen;
}

}  // namespace

void drawDialog(Ui& ui, const std::vector<KeyPress>& keys) {
    if (ui.dialog == Dialog::None) return;
    const Dialog dialog = ui.dialog;
    const char* title = dialog == Dialog::Open     ? "Open a scene"
                        : dialog == Dialog::Export ? "Export a tagged scene"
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
        paragraph("Save the edits to " + ui.bench.live.document().side().path.filename().string() + "?");
        closes = ImGui::Button("Save") || pressed(GLFW_KEY_ENTER);
        goesOn = closes && ui.bench.live.save();
        ImGui::SameLine();
        goesOn |= ImGui::Button("Discard");
    } else {
        goesOn = drawFileChooser(ui);
    }
    ImGui::SameLine();
    if (ImGui::Button("Cancel") || pressed(GLFW_KEY_ESCAPE) || closes || goesOn) {
        ImGui::CloseCurrentPopup();
        ui.dialog = Dialog::None;
    }
    ImGui::EndPopup();
    if (goesOn && dialog == Dialog::Open) openScene(ui, ui.dialogPath);
    if (goesOn && dialog == Dialog::Export) ui.bench.live.exportTo(ui.dialogPath, ui.exportsNamed);
    if (goesOn && dialog == Dialog::UnsavedEdits) ui.afterUnsavedEdits();
}

}  // namespace lt::viewer
