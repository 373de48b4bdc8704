#include "viewer/actions.h"
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <fmt/core.h>
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "viewer/selection.h"
#include "viewer/ui.h"
#include "viewer/widgets/widgets.h"

namespace lt::viewer {
namespace {

/// One entry of a menu, its shortcut and its line of the help.
struct Action {
    std::string_view menu;
    std::string name;
    std::string_view keys;
    std::function<void()> run;
    bool isEnabled = true;
    bool isOn = false;
};

void saveScreenshot(Ui& ui) {
    std::filesystem::path path;
    for (int number = 1; path.empty() || exists(path); ++number) path = fmt::format("lighttight-{}.png", number);
    try {
        writePng(path, ui.viewport.instance().renderer.readPicture());
        ui.bench.message = "Saved " + absolute(path).string();
    } catch (const std::runtime_error& error) {
        ui.bench.message = error.what();
    }
}

void chooseNextCamera(Viewport& viewport) {
    const std::vector<std::string> names = viewport.instance().player.cameraNames();
    const size_t now = std::ranges::find(names, viewport.instance().player.cameraName()) - names.begin();
    viewport.chooseCamera(names[now + 1 < names.size() ? now + 1 : 0]);
}

void askForPath(Ui& ui, Dialog dialog) {
    const std::filesystem::path scene = absolute(ui.picture.ready().scene().path).lexically_normal();
    ui.dialogs.shown = dialog;
    const std::string name = scene.stem().string() + (dialog == Dialog::Export ? "-tagged.glb" : "-project");
    ui.dialogs.path = (scene.parent_path() / (dialog == Dialog::Open ? "" : name)).string();
}

/// Whether the selected lamp has its handles, and no volume has.
bool isAboutLamp(const Ui& ui) {
    const bool showsLamp = ui.layout.shows(Tab::Lamps) || ui.layout.shows(Tab::Outliner) || ui.layout.shows(Tab::Leaks);
    return showsLamp && ui.lamps.values() && !(ui.layout.shows(Tab::Edit) && ui.selection.draft);
}

void deleteSelection(Ui& ui) {
    if (isAboutLamp(ui))
        ui.lamps.remove();
    else
        deleteSelected(ui.selection);
}

void toggleWalk(Ui& ui) try {
    if (ui.viewport.isWalking())
        ui.viewport.endWalk();
    else
        ui.viewport.startWalk();
} catch (const InputError& error) {
    ui.bench.message = error.what();
}

/// Flies to the selected volume, lamp, node or finding, or to the inspected point, whichever a panel is about; else to
/// the level.
void frameSelection(Ui& ui) {
    if (ui.layout.shows(Tab::Edit) && ui.selection.draft) return frameSelected(ui.selection);
    if (isAboutLamp(ui) && !ui.triage.selected()) return frameLamp(ui.lamps, ui.picture);
    if (const Box& box = ui.outliner.bounds; ui.layout.shows(Tab::Outliner) && !box.empty())
        return ui.viewport.frame(box.centre(), length(box.size()) / 2);
    if (const Finding* finding = ui.triage.selected()) return ui.triage.goTo(*finding, ui.triage.place());
    if ((ui.layout.shows(Tab::Inspect) || ui.layout.shows(Tab::Lists)) && ui.inspector.explanation)
        return ui.viewport.frame(ui.inspector.explanation->point, 1);
    Box rooms;
    for (const AreaPart& part : ui.picture.level().areas->parts()) rooms.add(part.shape.bounds());
    ui.viewport.flyTo(overviewOf(rooms.empty() ? ui.picture.level().bounds : rooms));
}

void stepFindings(Ui& ui, int direction) {
    ui.triage.step(direction);
    ui.layout.goTo(Tab::Leaks);
}

std::vector<Action> actionsOf(Ui& ui) {
    LiveLevel& live = ui.bench.live;
    Viewport& viewport = ui.viewport;
    Preferences& layout = ui.layout;
    const std::string undo = live.document().undoLabel();
    const std::string redo = live.document().redoLabel();
    const bool hasNodes = !ui.outliner.selected.empty();
    const auto toggle = [](const char* name, const char* keys, bool& flag) {
        return Action{"View", name, keys, [&flag] { flag = !flag; }, true, flag};
    };
    const auto stage = [&](const char* name, const char* keys, Stage which) {
        return Action{"Light", name, keys, [&ui, which] { ui.bench.setStage(which); }, true, ui.bench.stage() == which};
    };
    return {
        {"File", "Open...", "Ctrl+O", [&] { askForPath(ui, Dialog::Open); }},
        {"File", "Save", "Ctrl+S", [&] { live.save(); }},
        {"File", "Export...", "Ctrl+E", [&] { askForPath(ui, Dialog::Export); }},
        {"File", "Export for an engine...", "Ctrl+G", [&] { askForPath(ui, Dialog::EngineExport); }},
        {"File", "Save the picture", "F12", [&] { saveScreenshot(ui); }},
        {"File", "Quit", "Ctrl+Q", [&] { quit(ui); }},
        {"Edit", "Undo " + undo, "Ctrl+Z", [&] { live.undo(); }, !undo.empty() || live.isBehind()},
        {"Edit", "Redo " + redo, "Ctrl+Y", [&] { live.redo(); }, !redo.empty()},
        {"Edit", "Delete the selection", "Delete", [&] { deleteSelection(ui); },
         (ui.layout.shows(Tab::Edit) && ui.selection.draft) || isAboutLamp(ui)},
        {"Edit", "Select nothing", "Escape",
         [&] {
             select(ui.selection, {});
             ui.lamps.select({});
             ui.inspector.choose({});
             ui.triage.leave();
             selectNodes(ui.outliner, {});
             ui.showsHelp = false;
         }},
        stage("Plain cells", "1", Stage::PlainCells),
        stage("Normal push", "2", Stage::NormalPush),
        stage("Areas and portals", "3", Stage::VisAreas),
        stage("Cells stop at walls", "4", Stage::SplitAtWalls),
        {"Light", "Check for leaks", "L",
         [&] {
             ui.bench.checkLeaks();
             ui.layout.goTo(Tab::Leaks);
         }},
        {"Light", "Next finding", "N", [&] { stepFindings(ui, 1); }, ui.bench.findings.has_value()},
        {"Light", "Previous finding", "P", [&] { stepFindings(ui, -1); }, ui.bench.findings.has_value()},
        {"Light", "Work light", "K",
         [&] { viewport.view = viewport.view == View::WorkLight ? View::Final : View::WorkLight; }, true,
         viewport.view == View::WorkLight},
        {"View", "Next view", "V",
         [&] { viewport.view = viewport.view >= View::BackFaces ? View::Final : View(int(viewport.view) + 1); }},
        {"View", "Next camera", "C", [&] { chooseNextCamera(viewport); }},
        {"View", "Walk", "R", [&] { toggleWalk(ui); }, true, viewport.isWalking()},
        {"View", "Frame the selection", "F", [&] { frameSelection(ui); }},
        {"View", "Hide the nodes", "H", [&] { viewport.visibility.setHidden(ui.outliner.selected, true); }, hasNodes},
        {"View", "Isolate the nodes", "I", [&] { viewport.visibility.isolate(ui.outliner.selected); }, hasNodes},
        {"View", "Show all nodes", "U", [&] { viewport.visibility.showAll(); }},
        {"View", "Outline the areas", "O", [&] { layout.showsAreas = layout.showsPortals = !layout.showsAreas; }, true,
         layout.showsAreas},
        toggle("Graph of areas", "G", layout.showsGraph),
        {"View", "Cut-away", "X", [&] { toggleCutAway(ui.picture); }, true, viewport.cutHeight < kInfinity},
        {"View", "A/B wipe", "B", [&] { viewport.setPinned(!viewport.pinned()); }, true, viewport.pinned().has_value()},
        {"View", "Pause", "Space", [&] { viewport.setPaused(!viewport.instance().player.paused); }, true,
         viewport.instance().player.paused},
        toggle("Panels", "Tab", layout.showsPanel),
        toggle("Second panel", "0", layout.showsSecondPanel),
        toggle("Timeline", "T", layout.showsTimeline),
        {"Help", "Keys and the mouse", "F1", [&] { ui.showsHelp = !ui.showsHelp; }},
    };
}

/// As a menu shows it. A letter alone goes by its position, as W A S D do.
std::string nameOf(const KeyPress& press) {
    if (press.control && press.shift && press.letter == 'z') return "Ctrl+Y";
    if (press.control) return press.letter != 0 ? fmt::format("Ctrl+{}", char(press.letter - 'a' + 'A')) : "";
    for (const auto& [key, name] : {std::pair{GLFW_KEY_SPACE, "Space"},
                                    {GLFW_KEY_TAB, "Tab"},
                                    {GLFW_KEY_DELETE, "Delete"},
                                    {GLFW_KEY_ESCAPE, "Escape"},
                                    {GLFW_KEY_F1, "F1"},
                                    {GLFW_KEY_F12, "F12"}})
        if (press.key == key) return name;
    return press.key > 0 && press.key <= GLFW_KEY_Z ? std::string{char(press.key)} : "";
}

void drawSceneMenus(Ui& ui) {
    if (ImGui::BeginMenu("Recent files", !ui.layout.recentFiles.empty())) {
        if (const int picked = listNames("", ui.layout.recentFiles); picked >= 0)
            openScene(ui.dialogs, ui.bench.live, ui.layout.recentFiles[picked]);
        ImGui::EndMenu();
    }
    if (ImGui::BeginMenu("Demos")) {
        for (const char* name : {"shrine", "townhouse", "leaky-house"})
            if (ImGui::MenuItem(name))
                openScene(ui.dialogs, ui.bench.live, assetPath(fmt::format("{0}/{0}.glb", name)));
        ImGui::EndMenu();
    }
    ImGui::Separator();
}

}  // namespace

void quit(Ui& ui) {
    unlessUnsaved(ui.dialogs, ui.bench.live, [&ui] { ui.quits = true; });
}

bool applyShortcuts(Ui& ui, const std::vector<KeyPress>& keys) {
    bool takesOver = false;
    for (const KeyPress& press : keys) {
        const std::vector<Action> actions = actionsOf(ui);
        const auto action = std::ranges::find(actions, nameOf(press), &Action::keys);
        // A modifier alone may be on the way to another window.
        if (action == actions.end())
            takesOver |= !press.control && press.key < GLFW_KEY_LEFT_SHIFT;
        else if (action->isEnabled)
            action->run();
    }
    return takesOver;
}

float drawMenuBar(Ui& ui) {
    if (!ImGui::BeginMainMenuBar()) return 0;
    for (const char* menu : {"File", "Edit", "Light", "View", "Help"}) {
        if (!ImGui::BeginMenu(menu)) continue;
        for (const Action& action : actionsOf(ui)) {
            if (action.menu != menu) continue;
            if (ImGui::MenuItem(asLabel(action.name).c_str(), std::string{action.keys}.c_str(), action.isOn,
                                action.isEnabled))
                action.run();
            if (action.keys == "Ctrl+O") drawSceneMenus(ui);
        }
        ImGui::EndMenu();
    }
    const float height = ImGui::GetWindowHeight();
    ImGui::EndMainMenuBar();
    return height;
}

void drawHelp(Ui& ui) {
    constexpr std::array<std::array<const char*, 2>, 11> kMouse{{
        {"Click", "inspect, or select"},
        {"Ctrl + click", "select several"},
        {"Drag", "orbit; move a handle"},
        {"Middle drag", "pan"},
        {"Wheel", "go nearer or farther"},
        {"Right button", "hold to look"},
        {"W A S D, Q E", "fly or walk; Shift is faster"},
        {"Right + wheel", "set the flying speed"},
        {"Ctrl + handle", "move in steps of 10 cm"},
        {"Ctrl + slider", "type a value"},
        {"Drop a file", "open it, or make an .hdr or .exr the sky"},
    }};
    const float em = ImGui::GetFontSize();
    const auto row = [](std::string_view keys, std::string_view meaning) {
        ImGui::TableNextColumn();
        ImGui::TextUnformatted(std::string{keys}.c_str());
        ImGui::TableNextColumn();
        ImGui::TextDisabled("%s", printable(meaning).c_str());
    };
    const ImVec2 display = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({display.x / 2, display.y / 2}, ImGuiCond_Always, {0.5f, 0.5f});
    ImGui::SetNextWindowSize({std::min(44 * em, display.x), 0});
    ImGui::Begin("help", nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove);
    for (const bool isMouse : {true, false}) {
        heading(isMouse ? "Getting about" : "Shortcuts");
        if (!ImGui::BeginTable(isMouse ? "mouse" : "keys", 4, ImGuiTableFlags_SizingStretchProp)) continue;
        for (const float fraction : {1.0f, 2.3f, 1.0f, 1.7f}) ImGui::TableSetupColumn("", 0, fraction);
        if (isMouse)
            for (const auto& [keys, meaning] : kMouse) row(keys, meaning);
        else
            for (const Action& action : actionsOf(ui)) row(action.keys, action.name);
        ImGui::EndTable();
    }
    ImGui::End();
}

}  // namespace lt::viewer
