#include "viewer/controls.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <fmt/core.h>

namespace lt::viewer {
namespace {

void saveScreenshot(Ui& ui) {
    std::filesystem::path path;
    for (int number = 1; path.empty() || exists(path); ++number) path = fmt::format("lighttight-{}.png", number);
    try {
        writePng(path, ui.viewport.lane().renderer.readPicture());
        ui.bench.message = "Saved " + absolute(path).string();
    } catch (const std::runtime_error& error) {
        ui.bench.message = error.what();
    }
}

/// Says whether the key is a shortcut that leaves the camera as it is.
bool applyShortcut(Ui& ui, int key) {
    Player& player = ui.viewport.lane().player;
    if (key >= GLFW_KEY_1 && key <= GLFW_KEY_3) {
        ui.bench.setStage(Stage(key - GLFW_KEY_1));
    } else if (key == GLFW_KEY_C) {
        const std::vector<std::string> names = player.cameraNames();
        const size_t now = std::ranges::find(names, player.cameraName()) - names.begin();
        ui.viewport.chooseCamera(names[now + 1 < names.size() ? now + 1 : 0]);
    } else if (key == GLFW_KEY_L) {
        ui.bench.checkLeaks();
        ui.goesToLeaks = ui.showsPanel = true;
    } else if (key == GLFW_KEY_V) {
        ui.viewport.view = ui.viewport.view >= View::Error ? View::Final : View(int(ui.viewport.view) + 1);
    } else if (key == GLFW_KEY_O) {
        ui.showsAreas = ui.showsPortals = !ui.showsAreas;
    } else if (key == GLFW_KEY_SPACE) {
        ui.viewport.setPaused(!player.paused);
    } else if (key == GLFW_KEY_TAB) {
        ui.showsPanel = !ui.showsPanel;
    } else if (key == GLFW_KEY_F1) {
        ui.showsHelp = !ui.showsHelp;
    } else if (key == GLFW_KEY_F12) {
        saveScreenshot(ui);
    } else {
        return key >= GLFW_KEY_LEFT_SHIFT;  // a modifier alone, as on the way to another window
    }
    return true;
}

}  // namespace

void applyControls(Ui& ui, Window& window, float seconds) {
    constexpr float kRadiansAPixel = 0.003f;
    const ImGuiIO& io = ImGui::GetIO();
    const bool looks = ImGui::IsMouseDown(ImGuiMouseButton_Right) && !io.WantCaptureMouse;
    window.capturePointer(looks);
    if (!io.WantCaptureMouse) ui.flySpeed = std::clamp(ui.flySpeed * std::pow(1.25f, io.MouseWheel), 0.1f, 300.0f);

    bool takesOver = false;
    vec3 push{0};
    if (!io.WantTextInput) {
        for (const int key : window.pressedKeys) takesOver |= !applyShortcut(ui, key);
        const auto axis = [&](int plus, int minus) { return float(window.isHeld(plus)) - float(window.isHeld(minus)); };
        push = {axis(GLFW_KEY_D, GLFW_KEY_A), axis(GLFW_KEY_E, GLFW_KEY_Q), axis(GLFW_KEY_W, GLFW_KEY_S)};
    }
    const vec2 turn = window.pointerMotion * kRadiansAPixel;
    if (ui.viewport.lane().player.follower() && !takesOver && push == vec3{0})
        return ui.viewport.orbit({-turn.x, turn.y});
    if (!takesOver && push == vec3{0} && turn == vec2{0}) return;

    const Camera now = ui.viewport.lane().player.steeredCamera();
    const vec3 ahead = now.forward();
    const float yaw = std::atan2(-now.right().z, now.right().x) - turn.x;
    const float pitch = std::clamp(std::asin(std::clamp(ahead.y, -1.0f, 1.0f)) - turn.y, -1.55f, 1.55f);
    const float speed = ui.flySpeed * (window.isHeld(GLFW_KEY_LEFT_SHIFT) ? 5.0f : 1.0f) * std::min(seconds, 0.25f);
    ui.viewport.moveCamera({now.position + (now.right() * push.x + vec3{0, push.y, 0} + ahead * push.z) * speed,
                            angleAxis(yaw, vec3{0, 1, 0}) * angleAxis(pitch, vec3{1, 0, 0}), now.yFov});
}

void drawHelp(Ui& ui) {
    constexpr std::array<std::array<const char*, 2>, 13> kKeys{{
        {"Right button", "hold to look"},
        {"W A S D, Q E", "move; Shift is faster"},
        {"Wheel", "set the speed"},
        {"1 2 3", "plain cells, normal push, VisAreas"},
        {"V", "next view"},
        {"O", "areas and portals"},
        {"L", "check for leaks"},
        {"C", "next camera"},
        {"Space", "pause the animation"},
        {"Tab", "hide the panel"},
        {"F12", "save the picture"},
        {"Drop a file", "open it"},
        {"F1", "close this"},
    }};
    const ImVec2 display = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({display.x / 2, display.y / 2}, ImGuiCond_Always, {0.5f, 0.5f});
    ImGui::Begin("help", &ui.showsHelp,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoMove);
    heading("Keys");
    for (const auto& [key, meaning] : kKeys) {
        ImGui::TextUnformatted(key);
        ImGui::SameLine(8 * ImGui::GetFontSize());
        ImGui::TextDisabled("%s", meaning);
    }
    ImGui::End();
}

}  // namespace lt::viewer
