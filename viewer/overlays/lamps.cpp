#include <fmt/core.h>

#include <glm/gtc/color_space.hpp>

#include "level/trace/sampling.h"
#include "viewer/overlays/dragging.h"
#include "viewer/overlays/overlays.h"

namespace lt::viewer {
namespace {

void drawCircle(vec3 centre, vec3 axis, float radius, ImU32 color, DebugDraw& draw) {
    constexpr int kSides = 32;
    const mat3 axes = frameAround(axis);
    const auto corner = [&](int i) {
        const float angle = 2 * kPi * float(i) / kSides;
        return centre + axes * vec3{std::cos(angle), std::sin(angle), 0} * radius;
    };
    for (int i = 0; i < kSides; ++i) draw.line(corner(i), corner(i + 1), color, 1.5f, false);
}

/// Its dot lies where the lamp's axis meets a surface, and is dragged over the surfaces.
void drawAim(LampTuner& lamps, const LampTuner::Shown& lamp, Picture& picture, DebugDraw& draw) {
    constexpr float kInAir = 2;
    constexpr float kConeLength = 0.6f;
    const std::optional<Pick> lit = pickSurface(picture.level(), picture.ready().tracer(),
                                                {lamp.position + lamp.direction * kLampRadius, lamp.direction}, {});
    const vec3 target = lit ? lit->point : lamp.position + lamp.direction * kInAir;
    const bool isHeld = picture.drag.kind == DragState::Kind::LampAim;
    if (isHeld && ImGui::IsMouseDragging(ImGuiMouseButton_Left)) {
        const Camera::Ray ray = picture.rayAt(pointer());
        const vec3 inAir = ray.from + ray.direction * distance(ray.from, picture.drag.anchor);
        lamps.aimAt(picture.pickAt(pointer()).value_or(Pick{inAir}).point);
    }
    const bool hovered = draw.isHovered(target, target, 9);
    if (hovered && draw.takesClick()) picture.drag = {.kind = DragState::Kind::LampAim, .anchor = target};
    draw.line(lamp.position, target, kChosenColor, 1.5f, false);
    draw.disc(target, hovered || isHeld ? IM_COL32_WHITE : kChosenColor, 6);
    noteHandle("lamp aim", target, draw);
    if (lamp.values.kind != Lamp::Kind::Spot) return;
    const vec2 rim = kConeLength * vec2{std::sin(lamp.values.cone.y), std::cos(lamp.values.cone.y)};
    const mat3 axes = frameAround(lamp.direction);
    drawCircle(lamp.position + lamp.direction * rim.y, lamp.direction, rim.x, kChosenColor, draw);
    for (const vec3 out : {axes[0], -axes[0], axes[1], -axes[1]})
        draw.line(lamp.position, lamp.position + lamp.direction * rim.y + out * rim.x, kChosenColor, 1, false);
}

void drawArrows(LampTuner& lamps, const LampTuner::Shown& lamp, Picture& picture, DebugDraw& draw) {
    DragState& drag = picture.drag;
    for (int axis = 0; axis < 3; ++axis) {
        const vec3 direction = mat3{1}[axis];
        const bool isHeld = drag.kind == DragState::Kind::LampArrow && drag.axis == axis;
        if (isHeld && ImGui::IsMouseDragging(ImGuiMouseButton_Left, 1))
            lamps.moveTo(drag.from.centre + direction * inSteps(pointerAlong(picture, drag.anchor, direction)));
        const std::optional<Segment> arrow = arrowFrom(lamp.position, direction, draw);
        if (!arrow) continue;
        const bool hovered = draw.isHovered(arrow->from, arrow->to, 9);
        if (hovered && draw.takesClick())
            drag = {DragState::Kind::LampArrow,
                    axis,
                    1,
                    arrow->to + direction * pointerAlong(picture, arrow->to, direction),
                    {.centre = lamp.position}};
        drawArrow(lamp.position, arrow->to, hovered || isHeld ? IM_COL32_WHITE : kAxisColors[axis], picture, draw);
        noteHandle(fmt::format("lamp arrow {}", "xyz"[axis]), arrow->to, draw);
    }
}

/// A fitting does not hide its own lamp.
bool isInSight(const LampTuner::Shown& lamp, const Picture& picture, const DebugDraw& draw) {
    constexpr float kFitting = 0.3f;
    const vec3 eye = picture.viewport.camera().position;
    const float away = distance(eye, lamp.position);
    const vec2 at = (draw.onScreen(lamp.position) - picture.corner) / picture.size;
    return draw.depthOf(lamp.position) > 0 && at == clamp(at, 0.0f, 1.0f) &&
           draw.isNear({lamp.position, lamp.position}) &&
           (away < kFitting || !draw.isHidden(mix(lamp.position, eye, kFitting / away)));
}

}  // namespace

void drawLamps(LampTuner& lamps, Preferences& layout, Picture& picture, DebugDraw& draw) {
    const bool edits = layout.shows(Tab::Lamps) || layout.shows(Tab::Outliner);
    const std::optional<LampTuner::Shown> selected = lamps.shownSelected();
    if (selected && (edits || layout.shows(Tab::Leaks))) {
        drawArrows(lamps, *selected, picture, draw);
        if (selected->values.kind != Lamp::Kind::Point) drawAim(lamps, *selected, picture, draw);
        if (selected->values.radius > 0)
            drawCircle(selected->position, picture.viewport.camera().forward(), selected->values.radius, kChosenColor,
                       draw);
        draw.ring(selected->position, kChosenColor, 11);
        draw.label(selected->position, selected->name, kChosenColor, 28);
    }
    if (!edits && !layout.showsLamps) return;
    for (const LampTuner::Shown& lamp : lamps.shown()) {
        if (lamp.name != lamps.selected() && !isInSight(lamp, picture, draw)) continue;
        const bool hovered = draw.isHovered(lamp.position, lamp.position, 10);
        const bool isOn = lamps.factorOf(lamp.values.group) > 0;
        draw.disc(lamp.position, isOn ? colorOf(convertLinearToSRGB(lamp.values.color)) : IM_COL32(50, 52, 60, 255), 5);
        draw.ring(lamp.position, IM_COL32_WHITE, hovered ? 10 : 7);
        noteHandle("lamp icon " + lamp.name, lamp.position, draw);
        if (hovered) draw.label(lamp.position, lamp.name, IM_COL32_WHITE, 28);
        if (!hovered || !draw.takesClick()) continue;
        lamps.select(lamp.name);
        if (!edits) layout.goTo(Tab::Lamps);
    }
}

void frameLamp(const LampTuner& lamps, const Picture& picture) {
    constexpr int kTries = 24;
    constexpr float kDistance = 3;
    constexpr float kFitting = 0.3f;
    const std::optional<LampTuner::Shown> lamp = lamps.shownSelected();
    if (!lamp) return;
    // From the side with the most room, and of those the nearest to where the camera is.
    const vec3 toCamera = picture.viewport.camera().position - lamp->position;
    vec3 eye{0};
    float best = -kInfinity;
    for (int i = 0; i < kTries; ++i) {
        const float angle = 2 * kPi * float(i) / kTries;
        const vec3 out = normalize(vec3{std::cos(angle), -0.1f, std::sin(angle)});
        const Hit hit = picture.ready().tracer().trace(lamp->position + out * kFitting, out);
        const float away = hit.hasPlace() ? std::min(kFitting + 0.8f * hit.distance, kDistance) : kFitting;
        const float score = away + 0.3f * dot(out, toCamera) / (length(toCamera) + 1e-3f);
        if (score > best) std::tie(best, eye) = std::pair{score, lamp->position + out * away};
    }
    picture.viewport.flyTo(Viewpoint{eye, lamp->position});
}

}  // namespace lt::viewer
