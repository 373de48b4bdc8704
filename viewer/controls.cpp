#include "viewer/controls.h"
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include "viewer/actions.h"
#include "viewer/ui.h"

namespace lt::viewer {
namespace {

constexpr float kRadiansAPixel = 0.003f;

Camera turned(const Camera& camera, vec2 turn) {
    const float yaw = std::atan2(-camera.right().z, camera.right().x) - turn.x;
    const float pitch = std::clamp(std::asin(std::clamp(camera.forward().y, -1.0f, 1.0f)) - turn.y, -1.55f, 1.55f);
    return {camera.position, angleAxis(yaw, vec3{0, 1, 0}) * angleAxis(pitch, vec3{1, 0, 0}), camera.yFov};
}

/// What the pointer is on; against the sky, a point as far off as the level's middle.
vec3 pointUnderPointer(const Ui& ui) {
    const Camera::Ray ray = ui.picture.rayAt(pointer());
    const std::optional<Pick> pick =
        pickSurface(ui.picture.level(), ui.picture.ready().tracer(), ray, ui.viewport.cutaway());
    return pick ? pick->point
                : ray.from + ray.direction * std::max(distance(ray.from, ui.picture.level().bounds.centre()), 1.0f);
}

/// The panels that are open say what a click means.
void chooseSurface(Ui& ui, const std::optional<Pick>& pick) {
    const Level& level = ui.picture.level();
    const bool adds = ImGui::GetIO().KeyCtrl;
    ui.inspector.choose(pick);
    ui.lamps.select({});
    if (ui.layout.shows(Tab::Outliner))
        selectNode(ui.outliner, pick ? std::optional{level.scene->instances[pick->instance].node} : std::nullopt, adds);
    else if (ui.layout.shows(Tab::Edit))
        selectRoom(ui.selection, pick ? level.areas->placeBefore(pick->point, pick->normal).area : AreaId::Exterior,
                   adds);
    else if (!ui.layout.shows(Tab::Lists) && !ui.layout.shows(Tab::Lamps))
        ui.layout.goTo(Tab::Inspect);
}

void orbitAndInspect(Ui& ui) {
    const ImGuiIO& io = ImGui::GetIO();
    const Camera now = ui.viewport.instance().player.steeredCamera();
    const vec2 drag{io.MouseDelta.x, io.MouseDelta.y};
    const bool isFree = !io.WantCaptureMouse && ui.picture.drag.kind == DragState::Kind::None;
    if (isFree && (ImGui::IsMouseClicked(ImGuiMouseButton_Left) || ImGui::IsMouseClicked(ImGuiMouseButton_Middle))) {
        ui.picture.drag = {.kind = DragState::Kind::Picture, .anchor = pointUnderPointer(ui)};
        return;
    }
    if (isFree && io.MouseWheel != 0 && !ui.viewport.isWalking() && !ImGui::IsMouseDown(ImGuiMouseButton_Right)) {
        const float step = 0.15f * std::max(distance(now.position, pointUnderPointer(ui)), 1.5f);
        ui.viewport.moveCamera(
            {now.position + ui.picture.rayAt(pointer()).direction * (step * std::clamp(io.MouseWheel, -4.0f, 4.0f)),
             now.rotation, now.yFov});
    }
    if (ui.picture.drag.kind == DragState::Kind::Picture &&
        (ImGui::IsMouseDragging(ImGuiMouseButton_Left) || ImGui::IsMouseDown(ImGuiMouseButton_Middle)))
        ui.picture.drag.kind = DragState::Kind::Orbit;
    if (ui.picture.drag.kind == DragState::Kind::Picture && !ImGui::IsMouseDown(ImGuiMouseButton_Left) &&
        !ui.bench.live.preview()) {
        const ImVec2 pressed = io.MouseClickedPos[ImGuiMouseButton_Left];
        chooseSurface(ui, ui.picture.pickAt({pressed.x, pressed.y}));
    }
    if (ui.picture.drag.kind != DragState::Kind::Orbit || drag == vec2{0} || ui.viewport.isWalking()) return;
    const vec3 arm = now.position - ui.picture.drag.anchor;
    Camera next = turned(now, ImGui::IsMouseDown(ImGuiMouseButton_Middle) ? vec2{0} : drag * (2 * kRadiansAPixel));
    next.position = ui.picture.drag.anchor + next.rotation * (inverse(now.rotation) * arm);
    if (ImGui::IsMouseDown(ImGuiMouseButton_Middle))
        next.position += (now.up() * drag.y - now.right() * drag.x) *
                         (-dot(arm, now.forward()) * 2 * std::tan(now.yFov / 2) / ui.picture.size.y);
    ui.viewport.moveCamera(next);
}

/// On foot, a drag with any button turns the head.
void walk(Ui& ui, vec3 push, vec2 turn, bool runs, float seconds) {
    constexpr float kWalkingSpeed = 1.8f;
    constexpr float kRunningSpeed = 5;
    const ImVec2 drag = ImGui::GetIO().MouseDelta;
    if (ui.picture.drag.kind == DragState::Kind::Orbit) turn += vec2{drag.x, drag.y} * kRadiansAPixel;
    const Camera now = ui.viewport.instance().player.steeredCamera();
    const Camera next = turn == vec2{0} ? now : turned(now, turn);
    const vec3 ahead = cross(vec3{0, 1, 0}, next.right());
    const vec3 way = cross(ahead, vec3{0, 1, 0}) * push.x + ahead * push.z;
    const vec3 velocity = way == vec3{0} ? way : normalize(way) * (runs ? kRunningSpeed : kWalkingSpeed);
    ui.viewport.walk(velocity, next.rotation, std::min(seconds, 0.25f));
}

vec3 pushOfKeys(const Window& window) {
    const auto axis = [&](int plus, int minus) { return float(window.isHeld(plus)) - float(window.isHeld(minus)); };
    return {axis(GLFW_KEY_D, GLFW_KEY_A), axis(GLFW_KEY_E, GLFW_KEY_Q), axis(GLFW_KEY_W, GLFW_KEY_S)};
}

/// With `takesOver`, a scene's camera becomes the user's even if it is not moved.
void steer(Ui& ui, Window& window, vec3 push, bool takesOver, float seconds) {
    const ImGuiIO& io = ImGui::GetIO();
    const bool looks = ImGui::IsMouseDown(ImGuiMouseButton_Right) && !io.WantCaptureMouse;
    window.capturePointer(looks);
    if (looks) ui.flySpeed = std::clamp(ui.flySpeed * std::pow(1.25f, io.MouseWheel), 0.1f, 300.0f);
    orbitAndInspect(ui);
    if (!ImGui::IsMouseDown(ImGuiMouseButton_Left) && !ImGui::IsMouseDown(ImGuiMouseButton_Middle))
        ui.picture.drag = {};

    const vec2 turn = window.pointerMotion * kRadiansAPixel;
    if (ui.viewport.isWalking()) return walk(ui, push, turn, window.isHeld(GLFW_KEY_LEFT_SHIFT), seconds);
    if (ui.viewport.instance().player.follower() && !takesOver && push == vec3{0})
        return ui.viewport.turnFollower({-turn.x, turn.y});
    if (!takesOver && push == vec3{0} && turn == vec2{0}) return;
    const Camera now = ui.viewport.instance().player.steeredCamera();
    const float speed = ui.flySpeed * (window.isHeld(GLFW_KEY_LEFT_SHIFT) ? 5.0f : 1.0f) * std::min(seconds, 0.25f);
    Camera next = turned(now, turn);
    next.position += (now.right() * push.x + vec3{0, push.y, 0} + now.forward() * push.z) * speed;
    ui.viewport.moveCamera(next);
}

}  // namespace

void applyControls(Ui& ui, Window& window, float seconds) {
    const vec3 push = pushOfKeys(window);
    const bool types = ImGui::GetIO().WantTextInput || ui.dialogs.shown != Dialog::None;
    // The S of Ctrl+S is no step back, even if Ctrl is let go first.
    ui.holdsChord =
        types || std::ranges::any_of(window.pressedKeys, &KeyPress::control) || (ui.holdsChord && push != vec3{0});
    const bool takesOver = !types && applyShortcuts(ui, window.pressedKeys);
    steer(ui, window, ui.holdsChord ? vec3{0} : push, takesOver, seconds);
}

void applyPreviewControls(Ui& ui, Window& window, float seconds) {
    steer(ui, window, pushOfKeys(window), false, seconds);
}

}  // namespace lt::viewer
