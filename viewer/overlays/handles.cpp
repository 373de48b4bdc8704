#include "viewer/overlays/overlays.h"
#include "viewer/selection.h"

namespace lt::viewer {
namespace {

constexpr std::array<ImU32, 3> kAxisColors{IM_COL32(245, 85, 85, 255), IM_COL32(120, 220, 90, 255),
                                           IM_COL32(90, 150, 255, 255)};

/// How far along the line from `point` the pointer's ray passes nearest to it; 0 if the two run together.
float pointerAlong(const Picture& picture, vec3 point, vec3 axis) {
    const Camera::Ray ray = picture.rayAt(pointer());
    const float slant = dot(axis, ray.direction);
    const vec3 toEye = ray.from - point;
    return std::abs(slant) > 0.999f ? 0 : (dot(toEye, axis) - slant * dot(toEye, ray.direction)) / (1 - slant * slant);
}

void applyDrag(Selection& selection, Picture& picture, Placement& placement) {
    const DragState& drag = picture.drag;
    const vec3 direction = drag.from.axes[drag.axis] * drag.side;
    const float step = ImGui::GetIO().KeyCtrl ? 0.1f : 0.01f;
    const float moved = std::round(pointerAlong(picture, drag.anchor, direction) / step) * step;
    placement = drag.from;
    if (drag.kind == DragState::Kind::Arrow) {
        placement.centre += direction * moved;
    } else {
        const float grown = std::max(moved, std::min(0.02f - drag.from.size[drag.axis], 0.0f));
        placement.size[drag.axis] += grown;
        placement.centre += direction * (grown / 2);
    }
    if (!ImGui::IsMouseDown(ImGuiMouseButton_Left) && placement != drag.from) placeSelected(selection);
}

}  // namespace

void drawHandles(Selection& selection, Picture& picture, DebugDraw& draw) {
    if (!selection.draft) return;
    Placement& box = selection.draft->placement;
    if (picture.drag.kind >= DragState::Kind::Arrow) applyDrag(selection, picture, box);
    for (int corner = 0; corner < 8; ++corner)
        for (const int bit : {1, 2, 4})
            if ((corner & bit) == 0) draw.line(box.corner(corner), box.corner(corner | bit), kChosenColor, 2.5f);

    /// Gives the handle's colour.
    const auto offer = [&](DragState::Kind kind, int axis, float side, vec3 from, vec3 to) {
        const bool hovered = draw.isHovered(from, to, 9);
        const vec3 direction = box.axes[axis] * side;
        if (hovered && draw.takesClick())
            picture.drag = {kind, axis, side, to + direction * pointerAlong(picture, to, direction), box};
        return hovered || (picture.drag.kind == kind && picture.drag.axis == axis && picture.drag.side == side)
                   ? IM_COL32_WHITE
                   : kAxisColors[axis];
    };
    for (int face = 0; face < 6; ++face) {
        const float side = face % 2 == 0 ? 1 : -1;
        const vec3 middle = box.centre + box.axes[face / 2] * (side * box.size[face / 2] / 2);
        draw.disc(middle, offer(DragState::Kind::Face, face / 2, side, middle, middle), 6);
    }
    const float pixel = draw.metresAPixel(box.centre);
    for (int axis = 0; axis < 3 && pixel > 0; ++axis) {
        const vec3 direction = box.axes[axis] * pixel;
        const vec3 tip = box.centre + direction * 85.0f;
        const ImU32 color = offer(DragState::Kind::Arrow, axis, 1, box.centre + direction * 15.0f, tip);
        const vec3 barb = cross(direction, picture.viewport.camera().forward()) * 7.0f;
        for (const vec3 from : {box.centre, tip - direction * 14.0f + barb, tip - direction * 14.0f - barb})
            draw.line(from, tip, color, 3, false);
    }
}

}  // namespace lt::viewer
