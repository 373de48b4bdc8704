#pragma once

#include "editor/tools/inspector.h"
#include "editor/viewport.h"
#include "viewer/window.h"

namespace lt::viewer {

/// What the left button has taken hold of.
struct DragState {
    enum class Kind { None, Picture, Orbit, Overlay, Wipe, Arrow, Face, Corner, LampArrow, LampAim };
    Kind kind = Kind::None;
    int axis = 0;    ///< or the corner's index
    float side = 1;  ///< or how far along its way a plane was taken
    vec3 anchor{0};  ///< where a handle was taken, or what an orbit turns about
    Placement from;
};

/// The part of the window that shows the viewport, and what the pointer does there.
struct Picture {
    Viewport& viewport;
    vec2 corner{0}, size{1};
    float wipe = 0.5f;
    DragState drag;

    const ReadyLevel& ready() const { return *viewport.instance().ready; }
    const Level& level() const { return ready().level(); }
    Camera::Ray rayAt(vec2 pointer) const { return viewport.camera().rayThrough(pointer - corner, size); }
    std::optional<Pick> pickAt(vec2 pointer) const {
        return pickSurface(level(), ready().tracer(), rayAt(pointer), viewport.cutaway(),
                           viewport.instance().player.frame().pose.get());
    }
    vec2 middle() const { return corner + size / 2.0f; }
};

/// Lifts the roof off the room nearest to the middle of the picture, or puts it back.
void toggleCutAway(const Picture& picture);

inline vec2 pointer() {
    return {ImGui::GetIO().MousePos.x, ImGui::GetIO().MousePos.y};
}

}  // namespace lt::viewer
